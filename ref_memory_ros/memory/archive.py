"""The whole memory as one JSON document, which is written and read an object at a time."""

import codecs
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import ijson
import numpy as np
from pydantic import BaseModel, ValidationError

from ref_memory_ros.core.errors import InputError, LimitError
from ref_memory_ros.core.types import Floats
from ref_memory_ros.identity.records import STRANGER, Doubt, Sighting, StoredView
from ref_memory_ros.memory.archive_format import (
    DoubtRecord,
    ExpressionRecord,
    Header,
    ObjectRecord,
    SightingRecord,
    UsedIds,
    ViewRecord,
)
from ref_memory_ros.memory.records import Expression
from ref_memory_ros.memory.store import MAX_OBJECTS, Store

RecordT = TypeVar("RecordT", bound=BaseModel)


@dataclass(frozen=True)
class Archive:
    """An export that `read_archive` has checked.

    Attributes:
        path: The file, from which `import_archive` reads the objects again.
        used_ids: The highest IDs that the exported memory had given out.
        object_ids: The IDs of its objects.
        doubts: The doubt about each uncertain object, by its ID.
    """

    path: Path
    used_ids: UsedIds
    object_ids: list[int]
    doubts: dict[int, Doubt]


def export_json(store: Store) -> Iterator[bytes]:
    """Export the whole memory, as pieces of UTF-8 that make one JSON document in this order."""
    header = Header(kind="ref_memory_ros memory", version=2, used_ids=UsedIds(**store.used_ids()))
    yield header.model_dump_json().removesuffix("}").encode() + b',"objects":['
    doubts = store.doubts()
    for number, (object_id, sighting) in enumerate(store.sightings().items()):
        views = [
            ViewRecord.model_construct(
                thumbnail_jpeg=store.thumbnail_jpeg(view.id),
                partial=view.partial,
                embeddings=_as_lists(view.embeddings),
            )
            for view in store.views(object_id)
        ]
        thing = ObjectRecord(
            id=object_id,
            last_seen=SightingRecord(**asdict(sighting)),
            doubt=DoubtRecord(**asdict(doubts[object_id])) if object_id in doubts else None,
            views=views,
            expressions=[_exported(said) for said in store.expressions(object_id)],
        )
        yield b"," * (number > 0) + thing.model_dump_json().encode()
    yield b"]}"


def read_archive(path: Path) -> Archive:
    """Check all of an export, so that a bad file is refused before anything is written.

    Raises:
        InputError: The file cannot be read, or is no valid export.
        LimitError: It has more objects than a memory can hold.
    """
    found = {name: each for name in Header.model_fields for each in islice(_items(path, name), 1)}
    used = _validated(Header, found, path).used_ids
    if any(islice(_items(path, "objects.item.id"), MAX_OBJECTS, None)):
        raise LimitError(f"{path} has over {MAX_OBJECTS} objects, which is the limit.")
    ids: dict[str, list[int]] = {"objects": [], "expressions": []}
    lengths, twins, doubts = set[tuple[str, int]](), defaultdict(list), {}
    for thing in _objects(path):
        ids["objects"].append(thing.id)
        ids["expressions"] += [each.id for each in thing.expressions]
        parts: list[ViewRecord | ExpressionRecord] = [*thing.views, *thing.expressions]
        lengths |= {(name, len(row)) for each in parts for name, row in each.embeddings.items()}
        if isinstance(thing.doubt, int):
            twins[thing.doubt].append(thing.id)
        elif thing.doubt:
            doubts[thing.id] = Doubt(**dict(thing.doubt))
    if not ids["objects"] and next(_items(path, "objects"), None) != []:
        raise _refusal(path, "objects: Input should be a list")
    for group in twins.values():
        doubts |= dict.fromkeys(group, Doubt(dict.fromkeys(group, 1 / len(group))))
    for name, own in ids.items():
        if len(set(own)) < len(own) or max(own, default=0) > getattr(used, name):
            raise _refusal(path, f"IDs of {name} repeat, or exceed used_ids")
    if len(dict(lengths)) < len(lengths):
        raise _refusal(path, "embeddings of one model differ in length")
    known = {STRANGER, *ids["objects"]}
    for object_id, doubt in doubts.items():
        if doubt.is_slight(object_id) or not known >= doubt.chances.keys():
            raise _refusal(path, f"object {object_id} shares its doubt with no other")
    return Archive(path, used, ids["objects"], doubts)


def import_archive(store: Store, archive: Archive) -> dict[int, int]:
    """Add an export's objects to `store` in one transaction, and give each new ID by the old.

    In a new file the IDs stay as they were. Otherwise they follow the last that the file has used.

    Raises:
        LimitError: The objects do not all fit.
    """
    store.check_room(len(archive.object_ids))
    used = store.used_ids()
    shift = used["objects"]
    with store.transaction():
        for thing in _objects(archive.path):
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
        for object_id, doubt in archive.doubts.items():
            chances = {key and key + shift: chance for key, chance in doubt.chances.items()}
            store.set_doubt(object_id + shift, replace(doubt, chances=chances))
        store.set_used_ids({name: used[name] + count for name, count in archive.used_ids})
    return {each: each + shift for each in archive.object_ids}


def _objects(path: Path) -> Iterator[ObjectRecord]:
    for number, fields in enumerate(_items(path, "objects.item")):
        yield _validated(ObjectRecord, fields, path, "objects", number)


def _items(path: Path, prefix: str) -> Iterator[Any]:
    with _reading(path), path.expanduser().open("rb") as file:
        utf_8 = codecs.EncodedFile(file, "utf-8", json.detect_encoding(file.peek(4)))
        # ijson would prefer `readinto`, which does not convert.
        yield from ijson.items(SimpleNamespace(read=utf_8.read), prefix, use_float=True)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text ({error}). Save it as UTF-8.") from error
    except ijson.JSONError as error:
        raise _refusal(path, f"Invalid JSON: {str(error).splitlines()[0]}") from None


def _validated(record: type[RecordT], fields: Any, path: Path, *within: object) -> RecordT:
    try:
        return record.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, (*within, *fault["loc"])))
        raise _refusal(path, f"{where}: {fault['msg']}") from None


def _refusal(path: Path, fault: str) -> InputError:
    return InputError(
        f"{path} is no export that this release can read ({fault}). Nothing was imported."
    )


def _exported(said: Expression) -> ExpressionRecord:
    fields = {name: getattr(said, name) for name in ExpressionRecord.model_fields}
    return ExpressionRecord(**fields | {"embeddings": _as_lists(said.embeddings)})


def _as_lists(embeddings: Mapping[str, Floats]) -> dict[str, list[float]]:
    return {name: embeddings[name].tolist() for name in sorted(embeddings)}


def _as_arrays(embeddings: Mapping[str, list[float]]) -> dict[str, Floats]:
    return {name: np.array(row, np.float32) for name, row in embeddings.items()}
