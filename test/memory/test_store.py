import sqlite3
from contextlib import closing

import numpy as np
import pytest

from ref_memory_ros.core.errors import MemoryFileError
from ref_memory_ros.identity.records import Sighting
from ref_memory_ros.memory.records import Expression
from ref_memory_ros.memory.store import Store

SIGHTING = Sighting("cup", 5.0, (1.0, 2.0, 3.0, 4.0), (640, 480), center_m=(0.1, 0.2, 0.3))


def run_sql(path, sql):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(sql)


def test_what_is_written_is_read_back_after_reopening(tmp_path):
    path, text = tmp_path / "new folder" / "memory.db", "Bob's'); DROP TABLE objects; -- 杯"
    with closing(Store(path)) as store:
        cup = store.add_object(SIGHTING)
        layout = {cup: (1.0, 2.0, 3.0, 4.0)}
        store.add_expression(Expression(cup, text, "ana", "taught", 6.0, layout, {"m": np.ones(2)}))
    with closing(Store(path)) as store:
        assert store.sightings() == {cup: SIGHTING}
        (said,) = store.expressions(cup)
    assert said == Expression(cup, text, "ana", "taught", 6.0, layout, id=1)
    assert said.embeddings["m"].tolist() == [1, 1]


def test_an_id_is_never_used_again(tmp_path):
    with closing(Store(tmp_path / "memory.db")) as store:
        first = store.add_object(SIGHTING)
    run_sql(tmp_path / "memory.db", "DELETE FROM objects")
    with closing(Store(tmp_path / "memory.db")) as store:
        assert store.add_object(SIGHTING) > first


def test_a_failed_transaction_writes_nothing():
    with closing(Store(None)) as store:
        with pytest.raises(MemoryFileError), store.transaction():
            store.add_object(SIGHTING)
            store.add_expression(Expression(99, "the mug", "", "taught", 0.0))
        assert store.sightings() == {}


@pytest.mark.parametrize("kind", ["newer", "another program", "not a database"])
def test_a_file_that_cannot_be_used_is_refused_untouched(tmp_path, kind):
    path = tmp_path / "memory.db"
    if kind == "newer":
        Store(path).close()
        run_sql(path, "PRAGMA user_version = 999")
    elif kind == "another program":
        run_sql(path, "CREATE TABLE invoices (total)")
    else:
        path.write_text("my shopping list\n" * 50)
    before = path.read_bytes()
    with pytest.raises(MemoryFileError, match=kind):
        Store(path)
    assert path.read_bytes() == before


def test_a_second_writer_is_refused_until_the_first_has_closed(tmp_path):
    with closing(Store(tmp_path / "memory.db")), pytest.raises(MemoryFileError, match="in use"):
        Store(tmp_path / "memory.db")
    Store(tmp_path / "memory.db").close()
