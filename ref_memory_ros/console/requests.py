"""The bodies of the page's requests. Each is checked whole before the robot hears of it."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from ref_memory_ros.core.text import MAX_CHARACTERS

_Text = Annotated[str, Field(max_length=MAX_CHARACTERS, pattern=r"^[^\x00]*$")]
_Id = Annotated[int, Field(ge=1, lt=2**63)]
_IdOrZero = Annotated[int, Field(ge=0, lt=2**63)]
_Count = Annotated[int, Field(ge=0, lt=2**32)]
_Share = Annotated[float, Field(ge=0, le=1)]


class Body(BaseModel):
    """The base of all requests."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Deed(Body):
    """Something that a person does.

    Attributes:
        speaker: Their name; empty if that is not known.
        sent_s: When they did it, by the console's clock. None if that is not known.
    """

    speaker: _Text = ""
    sent_s: float | None = None


class Utterance(Deed):
    """Typed words."""

    text: _Text


class Click(Deed):
    """A click on an object, about the command `grounding_id` or, with None, the latest."""

    object_id: _Id
    grounding_id: _Id | None = None


class Addition(Deed):
    """A point or a box, in shares of the picture, that shows a missed thing."""

    where: tuple[_Share, _Share] | tuple[_Share, _Share, _Share, _Share]


class Spot(Deed):
    """A point, in shares of the picture, that is the "there" of the command `grounding_id`."""

    where: tuple[_Share, _Share]
    grounding_id: _Id


class Listing(Body):
    """The request of srv/ListObjects.srv."""

    query: _Text = ""
    object_ids: list[_Id] = []
    offset: _Count = 0
    limit: _Count = 0
    all_views: bool = False


class Change(Deed):
    """The request of srv/EditMemory.srv."""

    action: Literal["name", "forget", "merge", "part", "undo"]
    object_id: _IdOrZero = 0
    other_id: _IdOrZero = 0
    expression_ids: list[_Id] = []
    view_ids: list[_IdOrZero] = []
    text: _Text = ""
    edit_id: _IdOrZero = 0
