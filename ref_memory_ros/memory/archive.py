"""The whole memory as one JSON document."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.json_lines import read_text
from ref_memory_ros.core.pictures import read_picture
from ref_memory_ros.core.types import Box, Floats
from ref_memory_ros.language.mentions import marked_span
from ref_memory_ros.language.text import clean
from ref_memory_ros.memory.records import STRANGER, Doubt, Expression, Origin, Sighting, StoredView
from ref_memory_ros.memory.store import Store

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


class _Sighting(_Record):
    label: str
    time_s: _Time
    box: Box
    picture_size: tuple[_Id, _Id]
    picture: str
    center_m: _Point | None
    size_m: _Point | None


class _View(_Record):
    thumbnail_jpeg: Annotated[bytes, AfterValidator(_picture)]
    partial: bool
    embeddings: _Embeddings


class _Expression(_Record):
    id: _Id
    text: Annotated[str, AfterValidator(lambda text: marked_span(text, None))]
    speaker: Annotated[str, AfterValidator(clean)]
    origin: Origin
    time_s: _Time
    layout: dict[int, Box] | None
    embeddings: _Embeddings


class _Doubt(_Record):
    chances: dict[_Count, Annotated[float, Field(gt=0, le=1)]] = Field(min_length=1)
    is_newcomer: bool


class _Object(_Record):
    id: _Id
    last_seen: _Sighting
    doubt: _Doubt | _Id | None
    """In version 1, a number that twins share."""
    views: list[_View] = Field(min_length=1)
    expressions: list[_Expression]


class _UsedIds(_Record):
    objects: _Count
    expressions: _Count
    answers: _Count


class Archive(_Record):
    kind: Literal["ref_memory_ros memory"]
    version: Literal[1, 2]
    used_ids: _UsedIds
    objects: list[_Object]

    @model_validator(mode="after")
    def _is_consistent(self) -> "Archive":
        said = [each for thing in self.objects for each in thing.expressions]
        views = [each for thing in self.objects for each in thing.views]
        for name, ids in (
            ("objects", [each.id for each in self.objects]),
            ("expressions", [each.id for each in said]),
        ):
            if len(set(ids)) < len(ids) or max(ids, default=0) > getattr(self.used_ids, name):
                raise ValueError(f"IDs of {name} repeat, or exceed used_ids")
        embeddings = [each.embeddings for each in said] + [each.embeddings for each in views]
        lengths = {(name, len(row)) for each in embeddings for name, row in each.items()}
        if len(dict(lengths)) < len(lengths):
            raise ValueError("embeddings of one model differ in length")
        known = {STRANGER, *(each.id for each in self.objects)}
        for object_id, doubt in self.doubts().items():
            if doubt.is_slight(object_id) or not known >= doubt.chances.keys():
                raise ValueError(f"object {object_id} shares its doubt with no other")
        return self

    def doubts(self) -> dict[int, Doubt]:
        """By object ID, for either version."""
        twins, doubts = defaultdict(list), {}
        for thing in self.objects:
            if isinstance(thing.doubt, int):
                twins[thing.doubt].append(thing.id)
            elif thing.doubt:
                doubts[thing.id] = Doubt(**dict(thing.doubt))
        for group in twins.values():
            doubts |= dict.fromkeys(group, Doubt(dict.fromkeys(group, 1 / len(group))))
        return doubts


def export_json(store: Store) -> str:
    views, doubts = defaultdict(list), store.doubts()
    for view in store.views():
        jpeg, embeddings = store.thumbnail_jpeg(view.id), _as_lists(view.embeddings)
        views[view.object_id].append(
            _View.model_construct(thumbnail_jpeg=jpeg, partial=view.partial, embeddings=embeddings)
        )
    objects = [
        _Object(
            id=object_id,
            last_seen=_Sighting(**asdict(sighting)),
            doubt=_Doubt(**asdict(doubts[object_id])) if object_id in doubts else None,
            views=views[object_id],
            expressions=[_exported(said) for said in store.expressions(object_id)],
        )
        for object_id, sighting in store.sightings().items()
    ]
    used = _UsedIds(**store.used_ids())
    archive = Archive(kind="ref_memory_ros memory", version=2, used_ids=used, objects=objects)
    return archive.model_dump_json()


def read_archive(path: Path) -> Archive:
    """Check all of it, so that a bad file is refused before anything is written."""
    try:
        return Archive.model_validate_json(read_text(path))
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "the file"
        raise InputError(
            f"{path} is no export that this release can read ({where}: {fault['msg']}). "
            "Nothing was imported."
        ) from None


def import_archive(store: Store, archive: Archive) -> dict[int, int]:
    """Add its objects, and give each one's new ID.

    In a new file the IDs stay as they were. Otherwise they follow the last that the file has used.
    """
    used = store.used_ids()
    shift = used["objects"]
    with store.transaction():
        for thing in archive.objects:
            object_id = store.add_object(Sighting(**dict(thing.last_seen)), thing.id + shift)
            for view in thing.views:
                stored = StoredView(object_id, _as_arrays(view.embeddings), view.partial)
                store.add_view(stored, view.thumbnail_jpeg)
            for said in thing.expressions:
                layout = said.layout and {key + shift: box for key, box in said.layout.items()}
                store.add_expression(
                    replace(
                        Expression(object_id, **dict(said)),
                        id=said.id + used["expressions"],
                        layout=layout,
                        embeddings=_as_arrays(said.embeddings),
                    )
                )
        for object_id, doubt in archive.doubts().items():
            chances = {key and key + shift: chance for key, chance in doubt.chances.items()}
            store.set_doubt(object_id + shift, replace(doubt, chances=chances))
        store.set_used_ids({name: used[name] + count for name, count in archive.used_ids})
    return {thing.id: thing.id + shift for thing in archive.objects}


def _exported(said: Expression) -> _Expression:
    fields = {name: getattr(said, name) for name in _Expression.model_fields}
    return _Expression(**fields | {"embeddings": _as_lists(said.embeddings)})


def _as_lists(embeddings: Mapping[str, Floats]) -> dict[str, list[float]]:
    return {name: embeddings[name].tolist() for name in sorted(embeddings)}


def _as_arrays(embeddings: Mapping[str, list[float]]) -> dict[str, Floats]:
    return {name: np.array(row, np.float32) for name, row in embeddings.items()}
