"""What comes of one turn."""

from dataclasses import dataclass, replace
from typing import Literal

from ref_memory_ros.core.types import Floats, SeenObject
from ref_memory_ros.grounding.types import Answer
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.language.intent import Intent

PlaceRelation = Literal["", "on", "in", "by", "at", "free", "person"]
"""The relations of the Place action."""


@dataclass(frozen=True)
class Reply:
    """What comes of one turn: what the robot says, and what its arm should do.

    Attributes:
        text: The utterance. For a click or a correction by ID, that of the command corrected.
        speaker: Who said it; empty if that is not known.
        intent: How the utterance was read.
        say: The robot's words; empty if it has nothing to say.
        answer: The answer to the command that this turn gave, corrected, answered or resumed. A
            correction does not change it, so read the outcome from `object_id`.
        object_id: The object that was grounded, or that a correction chose. None if there is none.
        corrected: Whether a correction or a confirmation chose `object_id`.
        target: The object to take. It is set only if one was asked for, the robot is sure which,
            and it is in view with a 3D position, or `is_held`.
        halts: Whether whatever the arm is doing for an earlier command should end.
        resumes: Whether it asks again for what a stop cut short.
        places: Whether the object is to be put somewhere. An arm that cannot do that must leave it.
        destination: The object to put it on, in or by, if one was named and found.
        relation: Where the target is to go. It is empty until all that an arm needs is known.
        point_m: With the relation `at`, the point, in the frame of the positions.
        is_held: Whether the arm holds the object to place already, so that it may have no position.
        language: The code of the language that `say` is in.
    """

    text: str
    speaker: str
    intent: Intent
    say: str = ""
    answer: Answer | None = None
    object_id: int | None = None
    corrected: bool = False
    target: SeenObject | None = None
    halts: bool = False
    resumes: bool = False
    places: bool = False
    destination: SeenObject | None = None
    relation: PlaceRelation = ""
    point_m: Floats | None = None
    is_held: bool = False
    language: str = "en"

    @property
    def moves(self) -> bool:
        """Whether it asks an arm to fetch or place a target, to let go or to go home."""
        takes = self.target is not None and (bool(self.relation) or not self.places)
        return takes or self.intent.kind in ("release", "home")

    def saying(self, key: str, **fields: object) -> "Reply":
        """This reply, saying the sentence with this key in its language's catalogue."""
        return replace(self, say=catalogue(self.language).say(key, **fields))

    def adding(self, key: str, **fields: object) -> "Reply":
        """This reply, going on to say the sentence with this key."""
        words = catalogue(self.language)
        return replace(self, say=words.sentences(self.say, words.say(key, **fields)))
