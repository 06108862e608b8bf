"""A command that can still be corrected or answered, and which objects remain in the running."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ref_memory_ros.core.types import Floats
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
        placement: The request to place of which it is a part, if any.
        is_destination: Whether it is about where the thing is to go, and not about the thing.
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
    placement: "Placement | None" = None
    is_destination: bool = False
    lesson: "Command | None" = None

    @property
    def words(self) -> str:
        """The speaker's own words for the object."""
        return self.intent.destination if self.is_destination else self.intent.mention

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


@dataclass(eq=False)
class Placement:
    """A request to place. Its thing and its destination are corrected each on its own.

    Attributes:
        thing: The command about the object to move.
        intent: Says where that is to go, as last corrected.
        destination: The command about the object that it is to go on, in or by, if there is one.
        point_m: Where a click has shown that it is to go, in the frame of the positions.
        undecided: A correction, or a clicked object's ID, that may be about either part.
    """

    thing: Command
    intent: Intent
    destination: Command | None = None
    point_m: Floats | None = None
    undecided: Intent | int | None = None

    @property
    def parts(self) -> list[Command]:
        """The thing's command, and the destination's if there is one."""
        return [self.thing, self.destination] if self.destination else [self.thing]

    @property
    def awaits_click(self) -> bool:
        """Whether the thing is to go "there", and nobody has shown where that is."""
        return self.intent.spot == "at" and self.point_m is None and self.destination is None

    def adopt(self, command: Command) -> None:
        """Let a command stand for the part that it is about."""
        command.placement = self
        if command.is_destination:
            self.destination = command
        else:
            self.thing = command
