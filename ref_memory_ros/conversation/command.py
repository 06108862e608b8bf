"""A command that can still be corrected or answered, and which objects remain in the running."""

from dataclasses import dataclass, field

from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.grounding.scores.vocabulary import is_literal
from ref_memory_ros.grounding.types import Answer
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.language.references.relations import parse_description
from ref_memory_ros.session import Session

_OFFERED = 4
_ALIKE = 0.035  # In cosines: as good a fit to the words as the best, give or take.


@dataclass
class Command:
    reply: Reply
    answer: Answer
    time_s: float
    object_id: int | None
    """What it is taken to mean now."""
    rejected: set[int] = field(default_factory=set)

    def in_the_running(self, session: Session) -> list[int]:
        """The objects in view that it may well have meant, likeliest first."""
        in_view = {each.id for each in session.in_view} - self.rejected
        ranking = [(each, chance) for each, chance in self.answer.ranking if each in in_view]
        if not ranking or self.answer.status == "not_found":
            return []
        looks = {each: why.visual for each, why in self.answer.evidence.items()}
        return [
            each
            for each, chance in ranking
            if chance >= self.answer.ranking[0][1] / 10
            or (not self.answer.doubts_identity and looks[each] >= max(looks.values()) - _ALIKE)
        ]

    def offered(self, session: Session) -> list[int]:
        """Those that a question names: the likely ones or, once they are out, the next best."""
        chances = dict(self.answer.ranking)
        running = [each for each in self.in_the_running(session) if each != self.object_id]
        return [each for each in running if chances[each] >= chances[running[0]] / 10][:_OFFERED]

    def narrow(self, session: Session, text: str, speaker: str) -> int | None:
        """Which object a follow-up such as "the blue one" or "the left one" means, if it is clear.

        A place is read among the objects in the running first. Looks are read among all first, so
        that "the red ball" is not forced onto one of two mugs.
        """
        in_view, running = [each.id for each in session.in_view], self.in_the_running(session)
        mention = parse_mention(text)
        if parse_description(mention.phrase).is_plain:
            out = {*self.rejected, self.object_id}
            pools = [[each for each in pool if each not in out] for pool in (in_view, running)]
            pools.append([self.object_id] if self.object_id and is_literal(mention) else [])
        else:
            pools = [running if len(running) > 1 else [], in_view]
        answers = (session.ground(text, speaker, pool, learn=False) for pool in pools if pool)
        return next((answer.object_id for answer in answers if answer.object_id), None)
