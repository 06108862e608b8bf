"""Backing up and restoring, by the commands and as people do it with `rm`, `mv` and `cp`."""

import shutil
import sqlite3
import subprocess
import tracemalloc
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ref_memory_ros.cli.memory import app
from ref_memory_ros.core.errors import LimitError, MemoryFileError, MemoryInUseError
from ref_memory_ros.identity.records import StoredView
from ref_memory_ros.memory import archive
from ref_memory_ros.memory.store import Store
from ref_memory_ros.session import Session


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path / "memory.db"))


def memory(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def said_of_the_ball(path):
    with closing(Store(path)) as store:
        return [each.text for each in store.expressions(1)]


def test_a_backup_of_a_running_robot_is_restored_once_it_has_stopped(path):
    backup = path.with_name("my backup.db")
    with Session.open(path) as session:
        session.name(1, "Tom")
        memory("backup", backup, "--memory", path)
        session.name(1, "Dick")
        with pytest.raises(MemoryInUseError):
            memory("restore", backup, "--memory", path)
        answer_id = session.ground("Dick", among=[1, 2]).id
    memory("restore", backup, "--memory", path)
    assert said_of_the_ball(path)[-1] == "Tom"
    assert "Dick" in said_of_the_ball(*path.parent.glob("*.before-*"))
    with Session.open(path) as session:
        assert session.ground("Tom", among=[1, 2]).id > answer_id


def test_what_is_no_backup_is_not_restored(path):
    before = said_of_the_ball(path)
    for content in (b"", b"notes" * 99, path.read_bytes()[:20_000]):
        path.with_name("bad.db").write_bytes(content)
        with pytest.raises(MemoryFileError):
            memory("restore", path.with_name("bad.db"), "--memory", path)
        assert said_of_the_ball(path) == before


@pytest.mark.parametrize("teaches", [True, False])
@pytest.mark.parametrize("command", ["rm memory.db", "mv old.db memory.db", "cp old.db memory.db"])
def test_a_file_that_changes_under_the_robot_takes_no_name_and_no_harm(path, command, teaches):
    old = said_of_the_ball(path)
    memory("backup", path.with_name("old.db"), "--memory", path)
    with Session.open(path) as session:
        session.name(1, "Tom")
        session.ground("Tom", "bo", among=[1, 2])
        subprocess.run(command.split(), cwd=path.parent, check=True)
        for _ in range(2 * teaches):
            with pytest.raises(MemoryFileError, match="while in use"):
                session.name(1, "Dick")
    assert said_of_the_ball(path) == ([] if command.startswith("rm") else old)
    if not command.startswith("cp"):
        assert said_of_the_ball(*path.parent.glob("*.rescued-*")) == [*old, "Tom", "Tom"]


def test_another_programs_own_edit_is_no_fault(path):
    with Session.open(path) as session, closing(sqlite3.connect(path)) as other:
        session.name(1, "Tom")
        other.executescript("UPDATE objects SET label = 'ball'; PRAGMA wal_checkpoint;")
        session.name(1, "Dick")
    assert said_of_the_ball(path)[-2:] == ["Tom", "Dick"]


def test_forgetting_says_so_if_a_reader_keeps_the_words_in_the_file(path, monkeypatch):
    # SQLite would wait five seconds for the reader, at each try.
    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, timeout=0.05))
    with Session.open(path) as session:
        session.name(1, "Rumpelstiltskin", "zed")
        with closing(sqlite3.connect(path, isolation_level=None)) as reader:
            reader.executescript("BEGIN; SELECT * FROM expressions;")
            with pytest.raises(MemoryFileError, match="still in"):
                session.forget(speaker="zed")
        session.forget(speaker="zed")
        assert not any(b"Rumpelstiltskin" in each.read_bytes() for each in path.parent.iterdir())


@pytest.mark.slow
def test_export_and_import_hold_one_object_at_a_time(path, monkeypatch):
    with closing(Store(path)) as store, store.transaction():
        view, sighting = store.views()[0], store.sightings()[1]
        for _ in range(200):
            copy = StoredView(store.add_object(sighting), view.embeddings)
            store.add_view(copy, store.thumbnail_jpeg(view.id))
    export = path.with_name("export.json")
    tracemalloc.start()
    try:
        memory("export", export, "--memory", path)
        memory("import", export, "--memory", path.with_name("new.db"))
        assert tracemalloc.get_traced_memory()[1] < export.stat().st_size / 2
    finally:
        tracemalloc.stop()
    assert memory("export", "--memory", path.with_name("new.db")).strip() == export.read_text()
    monkeypatch.setattr(archive, "MAX_OBJECTS", 201)
    with pytest.raises(LimitError, match="over 201 objects"):
        memory("import", export, "--memory", path.with_name("never.db"))
    assert not path.with_name("never.db").exists()
