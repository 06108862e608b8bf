"""Follows a dialogue: puts what the words, the pictures and the memory say into the belief."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.dialogue.belief import NOBODY, Belief
from ref_memory_ros.grounding.dialogue.link_network import shipped_links
from ref_memory_ros.grounding.dialogue.mention_pairs import Moment, Remark, make_remark
from ref_memory_ros.grounding.dialogue.message_log import Entry
from ref_memory_ros.grounding.scores.within_kind import contrast
from ref_memory_ros.grounding.taught_names import name_overrides
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Request, Scores
from ref_memory_ros.language.references.cues import describing_words, read_cues
from ref_memory_ros.language.transcript import Excerpt

ANY_KIND = "one"
# Vision that was wrong about some words is as wrong when they are said again.
_REPEAT_DISCOUNT = 0.5
_SAME_MEANING = 0.6  # A cosine of two sentence embeddings.


class BeliefUpdater:
    """Keeps the belief in step with a dialogue, and prepares the remarks and evidence for it.

    Args:
        timeout_s: After how many seconds an earlier mention no longer counts as recent.

    Attributes:
        belief: Which object each mention so far meant.
    """

    def __init__(self, timeout_s: float) -> None:
        self.belief = Belief(shipped_links(), timeout_s)
        self._moment = Moment()

    def move_to(self, entry: Entry, ids: Sequence[int]) -> None:
        """Advance to a message and its candidates' IDs, and tell the belief of any that have left.

        Call this first for each mention that has a span.
        """
        self._moment = replace(self._moment, line=entry.number, time_s=entry.time_s)
        for gone in self._moment.departures(ids):
            self.belief.note_departure(Remark(self._moment), gone)
        self._moment = self._moment.among(ids)

    def remark(self, excerpt: Excerpt, encoders: Sequence[TextVectors]) -> Remark:
        """The excerpt's mention as a remark made now, embedded by the two text encoders."""
        return make_remark(excerpt, self._moment, encoders)

    def command(self, entry: Entry, ids: Sequence[int]) -> Remark:
        """Advance to a whole command and its candidates' IDs, and give it as a remark.

        The remark has no terms or embeddings, so that no model runs for it.
        """
        self._moment = replace(self._moment.among(ids), line=entry.number, time_s=entry.time_s)
        text = entry.line.text
        cues = read_cues(text, (0, len(text))).as_row()
        return Remark(self._moment, entry.line.speaker, text, cues, is_command=True)

    def evidence(
        self, request: Request, scores: Scores, kind: str, captions: TextVectors
    ) -> Floats:
        """A log likelihood for each candidate, from all but the dialogue's words.

        Args:
            request: The mention and its candidates.
            scores: The ranker's. They count when it knows something that the dialogue does not: a
                name from before, a correction, where things stand, or things of different kinds.
            kind: The noun that fits all candidates, or `ANY_KIND`.
            captions: The caption encoder, which otherwise compares the candidates within their
                kind.
        """
        mention, candidates = request.mention, request.candidates
        terms = describing_words(mention.text) - {kind}
        if not describing_words(mention.text) and mention.owner is None:
            return np.zeros(len(candidates))
        overrides = name_overrides(mention, candidates)
        if (
            kind == ANY_KIND
            or mention.owner is not None
            or overrides.taught.any()
            or overrides.denied.any()
            or self._recalls_older_name(terms, scores)
            or scores.is_placed
        ):
            return np.asarray(np.log(scores.probabilities + 1e-12))
        if not terms:
            return np.zeros(len(candidates))
        repeated = max((len(terms & old.terms) for old in self.belief.guessed), default=0)
        weight = 1 - _REPEAT_DISCOUNT * repeated / len(terms)
        return weight * contrast(mention.phrase, kind, candidates, captions)

    def mentioned_since(self, time_s: float) -> list[int]:
        """The likeliest object ID of each mention since `time_s`, newest first."""
        return [
            object_id
            for remark, object_id in reversed(self.belief.likeliest())
            if object_id != NOBODY and remark.moment.time_s >= time_s
        ]

    def _recalls_older_name(self, terms: frozenset[str], scores: Scores) -> bool:
        held = {remark.text for remark in self.belief.remarks if not remark.is_command}
        return any(
            each.memory > _SAME_MEANING or terms & describing_words(each.recalled)
            for each in scores.evidence
            if each.recalled and each.recalled not in held
        )
