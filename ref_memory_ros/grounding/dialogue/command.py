"""A command that can still be corrected or answered, and which objects remain in the running."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ref_memory_ros.grounding.types import Answer
from ref_memory_ros.language.intent import Intent

_MAX_OFFERED = 4
_ALIKE = 0.035  # In cosines: as good a fit to the words as the best, give or take.


@dataclass
class Command:
    """A request for an object, as it was said and answered.

    Attributes:
        text: The whole utterance.
        speaker: Who said it.
        intent: What it asks for.
        answer: How its mention was first grounded.
        time_s: When it was said, by the session's clock.
        object_id: The object that it is taken to mean now; None while that is open.
        rejected: The IDs of the objects that someone has said it does not mean.
        choices: The object IDs that the last question about it named, in that order.
        carried_id: If the command is about a destination, the object that is to go there.
        lesson: An earlier command whose words, the robot has asked, may mean this one's object.
    """

    text: str
    speaker: str
    intent: Intent
    answer: Answer
    time_s: float
    object_id: int | None
    rejected: set[int] = field(default_factory=set)
    choices: Sequence[int] = ()
    carried_id: int | None = None
    lesson: "Command | None" = None

    @property
    def words(self) -> str:
        """The speaker's own words for the object."""
        return self.intent.destination if self.carried_id else self.intent.mention

    def in_the_running(self, in_view: Collection[int]) -> list[int]:
        """Those of the object IDs `in_view` that it may well have meant, likeliest first."""
        left = set(in_view) - self.rejected
        ranking = [(each, chance) for each, chance in self.answer.ranking if each in left]
        if not ranking or self.answer.status == "not_found":
            return []
        looks = {each: why.visual for each, why in self.answer.evidence.items()}
        alike = {each for each, own in looks.items() if own >= max(looks.values()) - _ALIKE}
        return [
            each
            for each, chance in ranking
            if chance >= self.answer.ranking[0][1] / 10
            or each in self.answer.by_side.values()
            or (each in alike and not self.answer.doubts_identity)
        ]

    def offered(self, in_view: Collection[int]) -> list[int]:
        """The IDs, at most four of `in_view`, that a question about it names, likeliest first.

        They are the likely objects or, once those are rejected, the next best. The object that it
        is now taken to mean is not among them.
        """
        chances = dict(self.answer.ranking)
        running = [each for each in self.in_the_running(in_view) if each != self.object_id]
        return [each for each in running if chances[each] >= chances[running[0]] / 10][
            :_MAX_OFFERED
        ]
