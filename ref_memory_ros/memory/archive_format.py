"""The parts of an export, and what each may hold."""

from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from ref_memory_ros.core.pictures import read_picture
from ref_memory_ros.core.text import clean, marked_span
from ref_memory_ros.core.types import Box
from ref_memory_ros.memory.records import Origin

_LARGEST_ID = 2**31 - 1  # A marker's ID has 32 bits.


def _picture(jpeg: bytes) -> bytes:
    read_picture(jpeg)
    return jpeg


def _unit(vector: list[float]) -> list[float]:
    if not vector or max(map(abs, vector)) > 1.01 or np.linalg.norm(vector) > 1.01:
        raise ValueError("an embedding is a unit vector")
    return vector


_Id = Annotated[int, Field(ge=1, le=_LARGEST_ID)]
_Count = Annotated[int, Field(ge=0, le=_LARGEST_ID)]
_Embeddings = dict[str, Annotated[list[float], AfterValidator(_unit)]]
_Time = Annotated[float, Field(ge=0, lt=1e11)]
_Point = tuple[float, float, float]


class _Record(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, ser_json_bytes="base64", val_json_bytes="base64"
    )


class SightingRecord(_Record):
    """An exported `Sighting`."""

    label: str
    time_s: _Time
    box: Box
    picture_size: tuple[_Id, _Id]
    picture: str
    center_m: _Point | None
    size_m: _Point | None


class ViewRecord(_Record):
    """An exported `StoredView`, with its thumbnail, which is base64 in the JSON."""

    thumbnail_jpeg: Annotated[bytes, AfterValidator(_picture)]
    partial: bool
    embeddings: _Embeddings


class ExpressionRecord(_Record):
    """An exported `Expression`."""

    id: _Id
    text: Annotated[str, AfterValidator(lambda text: marked_span(text, None))]
    speaker: Annotated[str, AfterValidator(clean)]
    origin: Origin
    time_s: _Time
    layout: dict[int, Box] | None
    embeddings: _Embeddings


class DoubtRecord(_Record):
    """An exported `Doubt`."""

    chances: dict[_Count, Annotated[float, Field(gt=0, le=1)]] = Field(min_length=1)
    is_newcomer: bool


class ObjectRecord(_Record):
    """An exported object, with its views and expressions."""

    id: _Id
    last_seen: SightingRecord
    doubt: DoubtRecord | _Id | None
    """In version 1, a number that twins share."""
    views: list[ViewRecord] = Field(min_length=1)
    expressions: list[ExpressionRecord]


class UsedIds(_Record):
    """The highest ID of each kind that the exported memory had given out."""

    objects: _Count
    expressions: _Count
    answers: _Count


class Header(_Record):
    """All of an export but its `objects`."""

    kind: Literal["ref_memory_ros memory"]
    version: Literal[1, 2]
    used_ids: UsedIds
