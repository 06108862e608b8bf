"""Resolves mentions in the light of the dialogue around them.

A marked span is resolved by the belief. A whole command goes to the ranker first, and to the belief
only if that leaves it open and there has been talk since the last, so most wait for no more models.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ref_memory_ros.core.settings.session import GroundingSettings
from ref_memory_ros.core.text import clean
from ref_memory_ros.grounding.dialogue.belief import NOBODY, marginal
from ref_memory_ros.grounding.dialogue.belief_update import ANY_KIND, BeliefUpdater
from ref_memory_ros.grounding.dialogue.mention_pairs import Remark
from ref_memory_ros.grounding.dialogue.message_log import Entry, MessageLog
from ref_memory_ros.grounding.dialogue.plural_references import Reference, members
from ref_memory_ros.grounding.policy import decide
from ref_memory_ros.grounding.scores.within_kind import shared_kind
from ref_memory_ros.grounding.taught_names import name_overrides
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Answer, Focus, Ranker, Request, Scores
from ref_memory_ros.grounding.weights import shipped_weights
from ref_memory_ros.language.references.cues import needs_context, points_back, read_cues, warns_off
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.language.references.plurals import parse_plural
from ref_memory_ros.language.transcript import DialogueModels, Excerpt, Line, Span

_HEARD_MESSAGES, _HEARD_MENTIONS = 3, 4  # They bound the wait of one "it".


@dataclass(frozen=True)
class _Ranked:
    """A mention between `rank` and `settle`."""

    entry: Entry
    remark: Remark | None = None
    group: tuple[int, ...] = ()


class Discourse:
    """Follows a dialogue, and ranks each mention in its light. A long silence starts a new one.

    Args:
        settings: Gives the timeout, the describer's window and the threshold for acting.
        models: Gives the models that find and describe mentions.
        ranker: Gives the ranker. It is called only when needed, so that hearing loads nothing.
        encoders: Gives the caption and the sentence encoder, likewise.
        clock: Gives the time in seconds.
    """

    def __init__(
        self,
        settings: GroundingSettings,
        models: DialogueModels,
        ranker: Callable[[], Ranker],
        encoders: Callable[[], Sequence[TextVectors]],
        clock: Callable[[], float],
    ) -> None:
        self._settings, self._models, self._clock = settings, models, clock
        self._ranker, self._encoders = ranker, encoders
        self._ranked: _Ranked | None = None
        self._group: tuple[int, ...] = ()
        self.reset()

    def hear(self, text: str, speaker: str) -> None:
        """Log a message that asks for nothing. It is read only if a later mention needs it."""
        now_s = self._now()
        self._log.hear(Line(speaker, text), now_s)

    def find(self, text: str) -> list[Span]:
        """The start and end of each mention in a message, in characters and in order."""
        return self._models.finder().find(text) if clean(text) else []

    def rank(self, request: Request, text: str, span: Span | None) -> Scores:
        """Score the candidates for a mention. Follow it with `settle`.

        Args:
            request: The mention and its candidates.
            text: The message that holds it.
            span: Its start and end in `text`, in characters. None if the message is a whole
                command.
        """
        now_s = self._now()
        span = None if span is None else (span[0], span[1])
        entry = self._log.mark(Line(request.speaker, text), span, now_s)
        unread = self._log.take_unread(now_s)
        if span is None:
            return self._rank_command(request, entry, unread)
        return self._rank_span(request, entry, span, unread)

    def settle(self, answer: Answer) -> None:
        """Record the answer to the mention that was ranked last, or to one with no candidates."""
        now_s = self._now()
        ranked = self._ranked or _Ranked(self._log.mark(Line("", answer.text), None, now_s))
        single = () if answer.object_id is None else (answer.object_id,)
        self._ranked = None
        self._group = ranked.group if ranked.group and answer.status == "ambiguous" else single
        self._log.note(ranked.entry, answer.id, self._group)
        if ranked.remark:
            belief = self._updater.belief
            if ranked.remark not in belief.remarks:
                belief.add_settled(ranked.remark, single[0] if single else NOBODY)
            self._remarks[answer.id] = ranked.remark
            if len(self._remarks) > len(belief.remarks):
                del self._remarks[next(iter(self._remarks))]

    def reference(self, span: Span, answer: Answer) -> Reference:
        """The answer that was settled last, with its `span` and all the objects that it means."""
        return Reference(span, answer, self._group)

    def correct(self, answer_id: int, object_id: int) -> None:
        """Note that an answer's mention meant `object_id`, which is now under discussion."""
        now_s = self._now()
        self._log.revise(answer_id, object_id, now_s)
        if remark := self._remarks.get(answer_id):
            self._updater.belief.correct(remark, object_id)

    def deny(self, answer_id: int, object_id: int) -> None:
        """Note that an answer's mention did not mean `object_id`, so its object is unclear."""
        now_s = self._now()
        self._log.revise(answer_id, None, now_s)
        if remark := self._remarks.get(answer_id):
            self._updater.belief.deny(remark, object_id)

    def chains(self) -> dict[int, list[Remark]]:
        """The mentions that are now believed to have meant each object, oldest first, by its ID."""
        self._now()
        chains: dict[int, list[Remark]] = {}
        for remark, object_id in self._updater.belief.likeliest():
            if object_id != NOBODY:
                chains.setdefault(object_id, []).append(remark)
        return chains

    def reset(self) -> None:
        """Forget the dialogue so far."""
        self._log = MessageLog(self._settings.context_timeout_s)
        self._updater = BeliefUpdater(self._settings.context_timeout_s)
        self._remarks: dict[int, Remark] = {}

    def _now(self) -> float:
        """Give the time in seconds, and first reset the dialogue if there was a long silence."""
        now_s = self._clock()
        if self._log.has_lapsed(now_s):
            self.reset()
        return now_s

    def _rank_command(self, request: Request, entry: Entry, unread: Sequence[Entry]) -> Scores:
        is_clear = True
        if request.mention.is_pronoun:
            before, topic = (
                self._log.under_discussion(entry.time_s),
                self._overhear(unread, request),
            )
            topic |= before if len(before) > 1 else set()
            topic |= {request.focus.object_id} if request.focus else set()
            is_clear = len(topic) <= 1
            if not request.focus and is_clear and (only := next(iter(topic), None)) is not None:
                request = replace(request, focus=Focus(only, entry.time_s))
        scores = self._ranker().rank(request)
        ids = [each.id for each in request.candidates]
        if unread and self._talk_may_settle(request, scores):
            return self._rank_after_talk(request, entry, scores, self._overhear(unread, request))
        self._ranked = _Ranked(entry, self._updater.command(entry, ids))
        return scores if is_clear else replace(scores, must_ask=True)

    def _talk_may_settle(self, request: Request, scores: Scores) -> bool:
        """Whether a description of things that a camera sees fits several of them."""
        is_seen = all(each.colours is not None for each in request.candidates)
        is_open = scores.probabilities.max() < self._settings.act_probability <= scores.presence
        return is_seen and bool(is_open) and not (request.mention.is_pronoun or scores.by_side)

    def _rank_after_talk(
        self, request: Request, entry: Entry, scores: Scores, talked_of: set[int | None]
    ) -> Scores:
        """The belief's scores. Only words such as "the blue one" may act on them, unasked."""
        ids, text = [each.id for each in request.candidates], entry.line.text
        self._updater.move_to(entry, ids)
        remark = self._updater.remark(Excerpt((), entry.line, (0, len(text))), self._encoders())
        weights = self._updater.belief.weigh(remark, ids, np.log(scores.probabilities + 1e-12))
        self._ranked, chances = _Ranked(entry, remark), marginal(weights)
        is_clear = needs_context(text) and talked_of == {ids[int(np.argmax(chances))]}
        return replace(scores, probabilities=chances, must_ask=scores.must_ask or not is_clear)

    def _rank_span(
        self, request: Request, entry: Entry, span: Span, unread: Sequence[Entry]
    ) -> Scores:
        said, ids = request.mention.text, [each.id for each in request.candidates]
        topic = self._log.under_discussion(entry.time_s)
        topic |= self._overhear(unread, request) if points_back(said) else set()
        kind = shared_kind(request.candidates, shipped_weights().vocabulary) or ANY_KIND
        excerpt = self._log.excerpt(entry, span, self._settings.describer_window, kind)
        group = self._members(request, topic, entry.time_s)
        # The belief stands in for the ranker's focus.
        request = replace(self._described(request, excerpt), focus=None)
        scores = self._ranker().rank(request)
        self._updater.move_to(entry, ids)
        remark, belief = self._updater.remark(excerpt, self._encoders()), self._updater.belief
        evidence = self._updater.evidence(request, scores, kind, self._encoders()[0])
        weights = belief.weigh(remark, ids, evidence)
        scores = replace(scores, probabilities=marginal(weights))
        self._ranked = _Ranked(entry, remark, group or ())
        if group is not None:
            return replace(scores, must_ask=True, presence=1.0 if group else scores.presence)
        belief.add(remark, ids, weights)
        if not points_back(said):
            return scores
        best = ids[int(np.argmax(scores.probabilities))]
        if read_cues(entry.line.text, span).says_other:
            is_clear = bool(topic) and topic.isdisjoint({best, None})
        else:
            is_clear = topic == {best}
        return replace(scores, presence=1.0, must_ask=not is_clear)

    def _described(self, request: Request, excerpt: Excerpt) -> Request:
        """The request with a generated description, if that is asked for and of any use."""
        has_context = excerpt.earlier or excerpt.mention.strip() != excerpt.line.text.strip()
        if not has_context or not needs_context(excerpt.mention) or self._is_name(request):
            return request
        if (describer := self._models.describer()) is None:
            return request
        return replace(request, mention=parse_mention(describer.describe(excerpt), request.speaker))

    def _is_name(self, request: Request) -> bool:
        return bool(name_overrides(request.mention, request.candidates).taught.any())

    def _members(
        self, request: Request, topic: set[int | None], now_s: float
    ) -> tuple[int, ...] | None:
        """The objects of a plural; None for a mention of one object, which "the keys" may be."""
        plural = parse_plural(request.mention.text)
        if plural is None or self._is_name(request):
            return None
        recent = self._updater.mentioned_since(now_s - self._settings.context_timeout_s)
        mentioned = [*sorted(each for each in topic if each is not None), *recent]
        group = members(plural, request.candidates, self._encoders()[0], mentioned, topic)
        may_be_one = plural.source == "described" and plural.count is None
        return None if may_be_one and len(group) == 1 else group

    def _overhear(self, unread: Sequence[Entry], request: Request) -> set[int | None]:
        """The candidates that were described in messages which asked for nothing."""
        found = [
            (entry, span)
            for entry in unread[-_HEARD_MESSAGES:]
            for span in self.find(entry.line.text)
            if not points_back(entry.line.text[span[0] : span[1]])
        ]
        meant: set[int | None] = set()
        for entry, span in found[-_HEARD_MENTIONS:]:
            excerpt = Excerpt((), entry.line, span)
            mention = parse_mention(excerpt.mention, entry.line.speaker)
            heard = Request(mention, entry.line.speaker, request.candidates)
            blank = Answer(0, mention.text, "not_found", [])
            answer = decide(blank, heard, self._ranker().rank(heard), self._settings)
            is_unclear = parse_plural(mention.text) or warns_off(entry.line.text)
            object_id = None if is_unclear else answer.object_id
            if answer.status != "not_found":
                meant.add(object_id)
            if object_id is not None:
                self._updater.move_to(entry, [each.id for each in request.candidates])
                remark = self._updater.remark(excerpt, self._encoders())
                self._updater.belief.add_settled(remark, object_id)
        return meant
