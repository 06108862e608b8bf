"""The record of a dialogue, and the numbers that compare a mention with each earlier one."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.language.references.cues import CUES, describing_words, read_cues, with_kind
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.language.transcript import Excerpt

OWN_FEATURES = CUES + 3
PAIR_FEATURES = 22 + CUES


@dataclass(frozen=True)
class Moment:
    """The point in a dialogue at which something was said.

    Attributes:
        line: The number of the message.
        scene: How often the candidates have changed.
        arrivals: How many of those changes added some.
        candidates: The IDs of the candidates.
        time_s: The time by the session's clock.
    """

    line: int = 0
    scene: int = 0
    arrivals: int = 0
    candidates: frozenset[int] = frozenset()
    time_s: float = 0.0

    def among(self, candidates: Collection[int]) -> "Moment":
        """The same moment with these candidates, and with any change to them counted."""
        now = frozenset(candidates)
        return replace(
            self,
            scene=self.scene + (now != self.candidates),
            arrivals=self.arrivals + bool(now - self.candidates),
            candidates=now,
        )

    def departures(self, candidates: Collection[int]) -> list[int]:
        """The one or two candidates that are missing from `candidates`, if that is the only change.

        A larger change is a new view of the table, and says nothing.
        """
        gone = self.candidates.difference(candidates)
        return sorted(gone) if len(gone) <= 2 and self.candidates.issuperset(candidates) else []


@dataclass(frozen=True, eq=False)
class Remark:
    """One mention in a dialogue. With no cues, it is the event that a candidate has left.

    Attributes:
        moment: When it was made.
        speaker: Who made it.
        text: The mention's words.
        cues: Its `Cues`, as a row of numbers.
        terms: Its describing words and its owner, without the noun that all candidates share.
        letters: The letter trigrams of `terms`, which survive misspelling.
        vectors: Its embeddings by the caption and the sentence encoder; none if it describes
            nothing.
        comment: The describing words that follow it in its sentence: "[that] is a teapot".
        is_command: Whether it came without a span, so that its words were left to the ranker.
    """

    moment: Moment
    speaker: str | None = None
    text: str = ""
    cues: tuple[float, ...] = ()
    terms: frozenset[str] = frozenset()
    letters: frozenset[str] = frozenset()
    vectors: tuple[Floats, ...] = field(default=(), repr=False)
    comment: frozenset[str] = frozenset()
    is_command: bool = False


def make_remark(excerpt: Excerpt, moment: Moment, encoders: Sequence[TextVectors]) -> Remark:
    """The excerpt's mention as a remark. `encoders` are the caption and the sentence encoder."""
    mention = parse_mention(excerpt.mention, excerpt.line.speaker)
    terms = describing_words(excerpt.mention) - {excerpt.kind}
    terms |= {mention.owner} if mention.owner and terms else set()
    phrase = with_kind(mention.phrase, excerpt.kind)
    return Remark(
        moment,
        excerpt.line.speaker,
        mention.text,
        read_cues(excerpt.line.text, excerpt.span).as_row(),
        terms,
        frozenset(f" {word} "[at : at + 3] for word in terms for at in range(len(word))),
        tuple(encoder.of(phrase) for encoder in encoders) if terms else (),
        describing_words(re.split(r"[.!?]", excerpt.line.text[excerpt.span[1] :])[0]),
    )


def compare(new: Remark, earlier: Sequence[Remark], timeout_s: float) -> tuple[Floats, Floats]:
    """Compute the link network's input for a new remark.

    Args:
        new: The remark to resolve.
        earlier: Those before it, oldest first.
        timeout_s: After how many seconds one of those no longer counts as recent.

    Returns:
        The `OWN_FEATURES` of `new` itself, and a row of `PAIR_FEATURES` for each earlier remark.
    """
    last = earlier[-1].moment if earlier else Moment(-1, -1)
    own = [
        *(new.cues or [0.0] * CUES),
        not new.cues,
        last.line == new.moment.line,
        last.scene == new.moment.scene,
    ]
    if not earlier:
        return np.array(own, float), np.zeros((0, PAIR_FEATURES))
    blocks = (
        _similarity(new, earlier),
        _recency(new, earlier, timeout_s),
        [r.cues for r in earlier],
    )
    return np.array(own, float), np.hstack(blocks)


def _similarity(new: Remark, earlier: Sequence[Remark]) -> Floats:
    uses = Counter(term for old in earlier for term in old.terms)
    rarity = {term: (1 + uses[term]) ** -0.5 for term in new.terms}
    rows = np.zeros((len(earlier), 12))
    described = np.array([bool(new.terms and old.terms) for old in earlier])
    for index in np.flatnonzero(described).tolist():
        old = earlier[index]
        shared, letters = new.terms & old.terms, len(new.letters & old.letters)
        rows[index, :8] = (
            4 * (new.vectors[0] @ old.vectors[0] - 0.75),
            2 * (new.vectors[1] @ old.vectors[1] - 0.5),
            sum(rarity[term] for term in shared) / sum(rarity.values()),
            len(shared) / len(old.terms),
            letters / len(new.letters),
            letters / len(old.letters),
            new.terms == old.terms,
            max((rarity[term] for term in shared), default=0),
        )
    if described.any():
        # Cosines run higher in some topics than in others; the gap to the best carries over.
        cosines = rows[described, :2]
        rows[described, 8:10] = np.exp(4 * (cosines - cosines.max(0)))
    rows[:, 10] = [len(new.terms & old.comment) / max(len(new.terms), 1) for old in earlier]
    rows[:, 11] = [len(new.comment & old.terms) / max(len(old.terms), 1) for old in earlier]
    return rows


def _recency(new: Remark, earlier: Sequence[Remark], timeout_s: float) -> Floats:
    now, then = new.moment, [old.moment for old in earlier]
    steps = np.arange(len(earlier))[::-1]
    lines = np.array([now.line - each.line for each in then])
    recent = np.array([now.time_s - each.time_s <= timeout_s for each in then])
    fading = [
        steps == 0,
        steps == 1,
        np.exp(-steps / 4),
        lines == 0,
        lines == 1,
        np.exp(-lines / 4),
        [each.scene == now.scene for each in then],
        [each.arrivals == now.arrivals for each in then],
    ]
    same_speaker = np.array([old.speaker == new.speaker for old in earlier])
    return np.column_stack(
        [np.column_stack(fading) * recent[:, None], same_speaker, np.exp(-steps / 40)]
    )
