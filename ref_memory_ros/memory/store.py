"""What is read from and written to the memory's tables."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import numpy as np
import safetensors.numpy
from pydantic import TypeAdapter

from ref_memory_ros.core.errors import LimitError
from ref_memory_ros.core.mention import Mention, MentionParser
from ref_memory_ros.core.types import Floats
from ref_memory_ros.identity.records import Doubt, Sighting, StoredView
from ref_memory_ros.memory.database import Database
from ref_memory_ros.memory.records import Expression

MAX_OBJECTS = 50_000
_DOUBT = TypeAdapter(Doubt)

# It is in RAM, since what counts as the same words may change from one release to the next.
_NAME_INDEX = """
    BEGIN;
    CREATE TEMP TABLE names (words, id, owner, PRIMARY KEY (words, id)) WITHOUT ROWID;
    INSERT INTO names SELECT words(text, speaker), id, owner(text, speaker) FROM expressions
        WHERE origin = 'taught' AND layout IS NULL;
    CREATE TEMP TRIGGER named AFTER INSERT ON expressions
        WHEN new.origin = 'taught' AND new.layout IS NULL BEGIN
        INSERT INTO names
            VALUES (words(new.text, new.speaker), new.id, owner(new.text, new.speaker));
    END;
    CREATE TEMP TRIGGER unnamed AFTER DELETE ON expressions WHEN old.origin = 'taught' BEGIN
        DELETE FROM names WHERE words = words(old.text, old.speaker) AND id = old.id;
    END;
    COMMIT;
"""


class Store(Database):
    """The SQL of the memory: objects, views, doubts, expressions and used IDs.

    Each write is on disk when it returns, or when the enclosing `transaction` ends. It is opened,
    and raises, as `Database` does.
    """

    _has_name_index = False

    def reserve_answer_ids(self, count: int) -> range:
        """Reserve `count` answer IDs that no run has used, so a late correction hits no other."""
        self._write("UPDATE counters SET next = next + ? WHERE name = 'answer'", count)
        ((end,),) = self._read("SELECT next FROM counters WHERE name = 'answer'")
        return range(end - count, end)

    def used_ids(self) -> dict[str, int]:
        """The highest ID ever given to `objects`, `expressions` and `answers`."""
        ((next_answer,),) = self._read("SELECT next FROM counters WHERE name = 'answer'")
        used = dict(self._read("SELECT name, seq FROM sqlite_sequence"))
        return {"objects": 0, "expressions": 0, "answers": next_answer - 1} | used

    def set_used_ids(self, used: Mapping[str, int]) -> None:
        """Set the highest IDs given out, keyed as in `used_ids`. New IDs follow them."""
        self._write("UPDATE counters SET next = ? WHERE name = 'answer'", used["answers"] + 1)
        self._write("DELETE FROM sqlite_sequence")
        for table in ("objects", "expressions"):
            self._write("INSERT INTO sqlite_sequence VALUES (?, ?)", table, used[table])

    def check_room(self, count: int) -> None:
        """Raise LimitError unless `count` more objects fit."""
        if (held := self._read("SELECT count(*) FROM objects")[0][0]) + count > MAX_OBJECTS:
            raise LimitError(
                f"{self.name} holds {held} objects, and the limit is {MAX_OBJECTS}. Forget some, "
                "or lower unnamed_lifetime_s."
            )

    def add_object(self, sighting: Sighting, object_id: int | None = None) -> int:
        """Store an object, and give its ID.

        With `object_id` it gets that ID, and the caller has to check that there is room.

        Raises:
            LimitError: The memory is full.
        """
        if object_id is None:
            self.check_room(1)
        sql = "INSERT INTO objects (id, label, last_seen_s, place) VALUES (?, ?, ?, ?)"
        return self._write(sql, object_id, *_sighting_row(sighting))

    def set_sighting(self, object_id: int, sighting: Sighting) -> None:
        """Replace an object's last sighting."""
        sql = "UPDATE objects SET label = ?, last_seen_s = ?, place = ? WHERE id = ?"
        self._write(sql, *_sighting_row(sighting), object_id)

    def sightings(self) -> dict[int, Sighting]:
        """When and where each object was last seen, by its ID, in order of ID."""
        rows = self._read("SELECT id, label, last_seen_s, place FROM objects ORDER BY id")
        with self._decoding():
            return {
                object_id: Sighting(label, time_s, **json.loads(place, object_hook=_with_tuples))
                for object_id, label, time_s, place in rows
            }

    def remove_object(self, object_id: int) -> None:
        """Erase an object with its views and expressions."""
        self._write("DELETE FROM objects WHERE id = ?", object_id)

    def hand_over(self, from_id: int, to_id: int) -> None:
        """Give one object's views and expressions to another."""
        for table in ("views", "expressions"):
            self._write(f"UPDATE {table} SET object_id = ? WHERE object_id = ?", to_id, from_id)

    def hand_back(self, to_id: int, view_ids: Iterable[int], expression_ids: Iterable[int]) -> None:
        """Give the views and the expressions with these IDs to the object `to_id`."""
        for table, ids in (("views", view_ids), ("expressions", expression_ids)):
            for each in ids:
                self._write(f"UPDATE {table} SET object_id = ? WHERE id = ?", to_id, each)

    def doubts(self) -> dict[int, Doubt]:
        """The doubt about each uncertain object, by its ID."""
        rows = self._read("SELECT id, doubt FROM objects WHERE doubt IS NOT NULL")
        with self._decoding():
            return {object_id: _DOUBT.validate_json(doubt) for object_id, doubt in rows}

    def set_doubt(self, object_id: int, doubt: Doubt | None) -> None:
        """Replace the doubt about an object. None makes it certain."""
        packed = doubt and _DOUBT.dump_json(doubt).decode()
        self._write("UPDATE objects SET doubt = ? WHERE id = ?", packed, object_id)

    def add_view(self, view: StoredView, thumbnail_jpeg: bytes) -> int:
        """Store a view with its thumbnail, and give the view's new ID."""
        return self._write(
            "INSERT INTO views (object_id, thumbnail_jpeg, embeddings, partial)"
            " VALUES (?, ?, ?, ?)",
            *(view.object_id, thumbnail_jpeg, _pack(view.embeddings), view.partial),
        )

    def remove_view(self, view_id: int) -> None:
        """Erase a view."""
        self._write("DELETE FROM views WHERE id = ?", view_id)

    def views(self, of_id: int | None = None) -> list[StoredView]:
        """The views of the object `of_id`, or else of all objects, oldest first."""
        where, values = ("", ()) if of_id is None else ("WHERE object_id = ?", (of_id,))
        sql = f"SELECT object_id, embeddings, partial, id FROM views {where} ORDER BY id"
        rows = self._read(sql, *values)
        with self._decoding():
            return [
                StoredView(object_id, _unpack(packed), bool(partial), view_id)
                for object_id, packed, partial, view_id in rows
            ]

    def thumbnail_jpeg(self, view_id: int) -> bytes:
        """The thumbnail of a view, which must exist, as the bytes of a JPEG file."""
        return bytes(self._read("SELECT thumbnail_jpeg FROM views WHERE id = ?", view_id)[0][0])

    def set_embeddings(self, record: StoredView | Expression) -> None:
        """Replace the stored embeddings of a view or an expression with those of `record`."""
        table = "views" if isinstance(record, StoredView) else "expressions"
        sql = f"UPDATE {table} SET embeddings = ? WHERE id = ?"
        self._write(sql, _pack(record.embeddings), record.id)

    def add_expression(self, said: Expression) -> int:
        """Store an expression, and give its ID.

        One that already has an ID keeps it, and with it its place in the order.
        """
        return self._write(
            "INSERT INTO expressions"
            " (id, object_id, text, speaker, origin, time_s, layout, embeddings)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(said.id or None, said.object_id, said.text, said.speaker, said.origin, said.time_s),
            None if said.layout is None else json.dumps(list(said.layout.items())),
            _pack(said.embeddings),
        )

    def remove_expressions(self, expressions: Iterable[Expression]) -> None:
        """Erase these expressions, which are found by their IDs."""
        for expression in expressions:
            self._write("DELETE FROM expressions WHERE id = ?", expression.id)

    def expressions(self, object_id: int) -> list[Expression]:
        """An object's expressions, oldest first."""
        rows = self._read(
            "SELECT id, text, speaker, origin, time_s, layout, embeddings FROM expressions"
            " WHERE object_id = ? ORDER BY id",
            object_id,
        )
        with self._decoding():
            return [
                Expression(
                    *(object_id, text, speaker, origin, time_s),
                    None
                    if layout is None
                    else {key: tuple(box) for key, box in json.loads(layout)},
                    _unpack(packed),
                    row_id,
                )
                for row_id, text, speaker, origin, time_s, layout, packed in rows
            ]

    def count_expressions(self, object_id: int) -> int:
        """How many expressions an object has."""
        ((count,),) = self._read("SELECT count(*) FROM expressions WHERE object_id = ?", object_id)
        return int(count)

    def is_called(self, object_id: int) -> bool:
        """Whether an object has any expression. A denial counts, or it would expire with it."""
        sql = "SELECT 1 FROM expressions WHERE object_id = ? LIMIT 1"
        return bool(self._read(sql, object_id))

    def taught_names(self) -> list[tuple[str, str]]:
        """The words and the speaker of every taught name, newest first."""
        sql = "SELECT text, speaker FROM expressions WHERE origin = 'taught' AND layout IS NULL"
        return [(text, speaker) for text, speaker in self._read(f"{sql} ORDER BY id DESC")]

    def wordings(self) -> list[tuple[int, str, str]]:
        """The object, the words and the speaker of every expression that is no denial."""
        sql = "SELECT object_id, text, speaker FROM expressions WHERE origin != 'denied'"
        return self._read(sql)

    def spoken_of_by(self, speaker: str) -> list[int]:
        """The objects that this speaker has said anything of, whatever the letter case."""
        rows = self._read("SELECT DISTINCT object_id, speaker FROM expressions")
        return sorted({each for each, who in rows if who.casefold() == speaker.casefold()})

    def bearers(self, mention: Mention, limit: int = -1) -> list[int]:
        """The objects that were taught the words of `mention` as a name, the last taught first.

        If it has an owner, only that owner's names count. At most `limit` names are read; -1 is no
        limit. Call `index_names` first.
        """
        rows = self._read(
            "SELECT object_id FROM names CROSS JOIN expressions USING (id)"
            " WHERE words = ? AND (? OR owner = ?) ORDER BY names.id DESC LIMIT ?",
            *(_words(mention), mention.owner is None, mention.owner, limit),
        )
        return list(dict.fromkeys(row[0] for row in rows))

    def index_names(self, parse: MentionParser) -> None:
        """Build the index of names for `bearers`, unless this run has. It reads no embeddings."""
        if self._has_name_index:
            return
        read = lru_cache(maxsize=1)(parse)
        self._connection.create_function("words", 2, lambda *said: _words(read(*said)))
        self._connection.create_function("owner", 2, lambda *said: read(*said).owner)
        with self._translate_errors(), self._connection:
            self._connection.executescript(_NAME_INDEX)
        self._has_name_index = True

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        """Raise MemoryFileError for a row that cannot be decoded, which SQLite does not check."""
        try:
            yield
        except (ValueError, TypeError, safetensors.SafetensorError) as error:
            raise self._fault(f"a row is malformed ({error})") from error


def _words(mention: Mention) -> str:
    return " ".join(sorted(mention.content))


def _pack(embeddings: Mapping[str, Floats]) -> bytes:
    return safetensors.numpy.save({name: row.astype("<f4") for name, row in embeddings.items()})


def _unpack(packed: bytes) -> dict[str, Floats]:
    """Decode embeddings, less any that are far from unit length. Those are embedded again."""
    embeddings = safetensors.numpy.load(packed)
    return {name: row for name, row in embeddings.items() if 0.5 < np.linalg.norm(row) < 1.5}


def _sighting_row(sighting: Sighting) -> tuple[str, float, str]:
    place = asdict(sighting)
    return place.pop("label"), place.pop("time_s"), json.dumps(place)


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()
    }
