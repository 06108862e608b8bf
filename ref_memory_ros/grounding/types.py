"""What a ranker is asked, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import Floats, Place
from ref_memory_ros.identity.records import Sighting
from ref_memory_ros.memory.records import ParsedExpression

Status = Literal["grounded", "ambiguous", "not_found"]


@dataclass(frozen=True, eq=False)
class Candidate:
    id: int
    looks: Floats
    """Its picture's embedding."""
    place: Place
    history: Sequence[ParsedExpression] = ()
    """Oldest first, without those that described a layout which has since changed."""
    details: Floats | None = None
    """The embeddings of the parts of a whole photo, end to end."""
    colours: Floats | None = None
    """The histogram of a thing that a camera has seen. None for a photo."""


@dataclass(frozen=True)
class Focus:
    """The object that "it" means, and when it was last talked about."""

    object_id: int
    time_s: float
    heard_since: int = 0
    """How many utterances that asked for nothing came after it."""


@dataclass(frozen=True, eq=False)
class Request:
    mention: Mention
    speaker: str
    candidates: Sequence[Candidate]
    """At least one."""
    focus: Focus | None = None


@dataclass(frozen=True, eq=False)
class Scores:
    """One entry a candidate, in the order of the request."""

    probabilities: Floats
    """Given that one of them is meant; they sum to 1."""
    presence: float = 1.0
    """The probability that any of them is meant."""
    evidence: Sequence["Evidence"] = ()
    must_ask: bool = False
    """The words do not single out one thing, however likely the best guess is."""


class Ranker(Protocol):
    def rank(self, request: Request) -> Scores: ...


@dataclass(frozen=True)
class Evidence:
    """Why a candidate stands where it does."""

    visual: float = 0.0
    """The cosine of the mention and the object's picture."""
    memory: float = 0.0
    """The cosine of the mention and `recalled`; 0 with nothing to recall."""
    recalled: str = ""
    """The most similar thing that the object has been called."""


@dataclass(frozen=True)
class Answer:
    """What `Session.ground` makes of a reference."""

    id: int
    text: str
    status: Status
    ranking: list[tuple[int, float]]
    """(object ID, probability) for every candidate, best first, whatever the status."""
    evidence: Mapping[int, Evidence] = field(default_factory=dict)
    last_seen: Sighting | None = None
    """With `not_found`: where the object that was taught this name was last seen."""
    doubts_identity: bool = False
    """With `ambiguous`: the name is known, and it is not sure which thing in view bears it."""

    @property
    def object_id(self) -> int | None:
        """The object to act on; None unless `grounded`."""
        return self.ranking[0][0] if self.status == "grounded" else None
