"""What the grounding node tells the console.

Each class has the name and the fields of a message in msg/, whose file describes them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Question = Literal["", "which", "where", "part", "lesson"]


@dataclass(frozen=True)
class Title:
    """What to call an object on a screen."""

    object_id: int
    text: str
    is_name: bool


@dataclass(frozen=True)
class Reason:
    """Why one object has its place in a ranking."""

    object_id: int
    probability: float
    visual: float
    memory: float
    recalled: str
    text: str


@dataclass(frozen=True)
class Explanation:
    """Why the robot takes some words as it does."""

    words: str
    summary: str
    reasons: Sequence[Reason] = ()


@dataclass(frozen=True)
class Situation:
    """Where the dialogue and the memory stand. With no `epoch`, no memory is open."""

    epoch: str = ""
    revision: int = 0
    titles: Sequence[Title] = ()
    grounding_id: int = 0
    object_id: int = 0
    destination_id: int = 0
    question: Question = ""
    choices: Sequence[int] = ()
    takes_place: bool = False
    explanations: Sequence[Explanation] = ()
    edit_id: int = 0
    edit: str = ""


@dataclass(frozen=True)
class Expression:
    """Something that an object has been called."""

    id: int
    text: str
    written: str
    speaker: str
    origin: str
    time_s: float


@dataclass(frozen=True)
class Thumbnail:
    """A small picture of an object."""

    view_id: int
    jpeg: bytes


@dataclass(frozen=True)
class KnownObject:
    """An object in the memory, in view or not."""

    id: int
    title: str
    description: str
    in_view: bool
    uncertain: bool
    last_seen_s: float
    where: str
    box: Sequence[float]
    center_m: Sequence[float]
    expressions: Sequence[Expression]
    thumbnails: Sequence[Thumbnail]
