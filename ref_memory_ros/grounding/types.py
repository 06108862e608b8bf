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
    """An object that a mention may mean, with all that a ranker may know of it.

    Attributes:
        id: The object's ID.
        looks: Its picture's embedding, a unit vector in the caption encoder's space.
        place: Where it stands.
        history: Its expressions, oldest first, without those that described a layout which has
            since changed.
        details: The embeddings of the parts of a whole photo, end to end, if it has them.
        colours: The colour histogram of a thing that a camera has seen. None for a photo.
    """

    id: int
    looks: Floats
    place: Place
    history: Sequence[ParsedExpression] = ()
    details: Floats | None = None
    colours: Floats | None = None


@dataclass(frozen=True)
class Focus:
    """The object that "it" means.

    Attributes:
        object_id: The object that was last talked about.
        time_s: When that was, by the session's clock.
        heard_since: How many utterances that asked for nothing came after it.
    """

    object_id: int
    time_s: float
    heard_since: int = 0


@dataclass(frozen=True, eq=False)
class Request:
    """One mention for a ranker to score.

    Attributes:
        mention: The parsed referring expression.
        speaker: Who said it; empty if that is not known.
        candidates: The objects that it may mean. There is at least one.
        focus: What "it" means, if anything.
        is_facing: Whether the speaker faces the camera, so that their left is its right. None if
            that is not known.
    """

    mention: Mention
    speaker: str
    candidates: Sequence[Candidate]
    focus: Focus | None = None
    is_facing: bool | None = False


@dataclass(frozen=True, eq=False)
class Scores:
    """What a ranker makes of a request, with the candidates in the order of the request.

    Attributes:
        probabilities: The chance of each candidate, given that one of them is meant. They sum to 1.
        presence: The probability that any of them is meant.
        evidence: The reasons for each candidate's score, if the ranker gives any.
        must_ask: Whether the words fail to single out one thing, however likely the best guess is.
        fits: Each candidate's own chance that the words are true of it, if the ranker gives any.
        by_side: If the words mean one candidate from the camera's side and another from across the
            table, the index of each, by whether the speaker faces the camera.
        is_placed: Whether they rest on where the candidates stand, or on what is ruled out.
    """

    probabilities: Floats
    presence: float = 1.0
    evidence: Sequence["Evidence"] = ()
    must_ask: bool = False
    fits: Floats | None = None
    by_side: Mapping[bool, int] = field(default_factory=dict)
    is_placed: bool = False


class Ranker(Protocol):
    """Scores candidates for a mention. `ranker.FusedRanker` is the default."""

    def rank(self, request: Request) -> Scores:
        """Give each candidate's chance of being meant, and the chance that any is."""


@dataclass(frozen=True)
class Evidence:
    """Why a candidate has its place in an answer's ranking.

    Attributes:
        visual: The cosine similarity of the mention and the object's picture. It says little alone,
            so compare it with those of the other candidates.
        memory: The cosine similarity of the mention and `recalled`; 0 with nothing to recall.
        recalled: The most similar thing that the object has been called; empty if there is none.
    """

    visual: float = 0.0
    memory: float = 0.0
    recalled: str = ""


@dataclass(frozen=True)
class Answer:
    """What `Session.ground` makes of a referring expression.

    Attributes:
        id: The answer's own ID, which `Session.correct` and `Session.deny` take.
        text: The expression.
        status: `grounded` if the robot is sure enough to act, `ambiguous` if it should ask which
            object is meant, or `not_found` if most likely no candidate is.
        ranking: (object ID, probability) for every candidate, best first, whatever the status. The
            probabilities assume that one of the candidates is meant.
        evidence: The reasons for each candidate's rank, by object ID.
        last_seen: With `not_found`, when and where the object that was taught this name was last
            seen. Otherwise, or if none was taught it, None.
        doubts_identity: With `ambiguous`, whether the name is known, and the robot is only unsure
            which thing in view is the object that has it.
        by_side: If words such as "left" mean one object from the camera's side and another from
            across the table, the ID of each, by whether the speaker faces the camera.
    """

    id: int
    text: str
    status: Status
    ranking: list[tuple[int, float]]
    evidence: Mapping[int, Evidence] = field(default_factory=dict)
    last_seen: Sighting | None = None
    doubts_identity: bool = False
    by_side: Mapping[bool, int] = field(default_factory=dict)

    @property
    def object_id(self) -> int | None:
        """The ID of the object to act on; None unless the status is `grounded`."""
        return self.ranking[0][0] if self.status == "grounded" else None


@dataclass(frozen=True)
class Match:
    """Which objects a description is true of, by their looks and places alone.

    Attributes:
        fits: Each candidate's own chance that it is, by object ID.
        likely: The IDs of those that it is more likely true of than not, the best fit first.
        sure: Those of `likely` that fit well enough for an arm to take one.
    """

    fits: Mapping[int, float] = field(default_factory=dict)
    likely: Sequence[int] = ()
    sure: Sequence[int] = ()
