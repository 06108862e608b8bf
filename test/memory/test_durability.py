"""What has been acknowledged is never lost, and a file that cannot be used is never harmed."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load, save
from scenes import TABLE, look

from ref_memory_ros.core.errors import MemoryFileError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.grounding.types import Scores
from ref_memory_ros.memory.archive import export_json
from ref_memory_ros.memory.store import Store
from ref_memory_ros.models.loader import Models
from ref_memory_ros.session import Session

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
KILLS = os.environ.get("REF_MEMORY_KILLS", "25")


@pytest.fixture
def path(tmp_path):
    """Written by release 0.1.0, and never to be written again: later ones must still open it."""
    return Path(shutil.copy(HERE / "format-1.db", tmp_path / "memory.db"))


def mishap(*arguments, under=()):
    command = [*under, sys.executable, HERE.parent / "support/mishaps.py", *arguments]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def test_no_acknowledged_correction_is_lost_to_a_kill(path):
    report = mishap("kills", path, KILLS)
    print(report)
    assert f"{KILLS} kills, 0 lost" in report


@pytest.mark.parametrize("kind", ["full_disk", "full_disk_export", "read_only_disk"])
def test_a_disk_that_takes_no_more_gives_a_clear_error_and_loses_nothing(path, tmp_path, kind):
    (tmp_path / "disk").mkdir()
    mount = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=1m disk "$0" && exec "$@"']
    mount.append(tmp_path / "disk")
    if subprocess.run([*mount, "true"], capture_output=True).returncode:
        pytest.skip("This system lets no test mount a small disk of its own")
    assert "nothing lost" in mishap(kind, path, tmp_path / "disk", under=mount)


def test_a_format_1_file_opens_whole(path):
    with Session.open(path, detector="none") as session:
        said = {
            each: [(one.text, one.speaker, one.origin) for one in session.expressions(each)]
            for each in (1, 2)
        }
        assert said == {
            1: [
                ("Wilson", "ana", "taught"),
                ("the red ball", "bo", "assumed"),
                ("the ball on the left", "bo", "taught"),
            ],
            2: [
                ("my tea box", "ana", "taught"),
                ("Wilson", "bo", "denied"),
                ("茶盒", "", "taught"),
            ],
        }
        assert session.expressions(1)[2].layout.keys() == {1, 2}
        answer = session.ground("Ana's tea box", among=[1, 2])
        assert (answer.object_id, answer.id) == (2, 101)
        assert look(session, *TABLE) == [1, 2, 4]


def test_a_correction_is_flushed_and_a_guess_is_not(path):
    with Session.open(path, detector="none") as session:
        session.ground("the red ball", among=[])
        before = path.read_bytes()
        answer = session.ground("the blue box", among=[1, 2])
        assert session.expressions(2)[-1].origin == "assumed"
        assert path.read_bytes() == before
        with closing(Store(None, copy_of=path)) as reader:
            assert reader.expressions(2)[-1].text == "the blue box"
        session.correct(answer.id, 2)
        assert b"the blue box" in path.read_bytes()


def test_what_is_forgotten_is_in_no_file_even_while_the_memory_is_open(path):
    with Session.open(path, detector="none") as session:
        assert session.ground("the blue box", "zed", among=[1, 2]).object_id == 2
        session.forget(speaker="zed")
        assert not any(b"the blue box" in each.read_bytes() for each in path.parent.iterdir())


@pytest.mark.parametrize("damage", ["cut short", "header", "table", "index"])
def test_a_damaged_file_is_refused_untouched(path, damage):
    with closing(sqlite3.connect(path)) as database:
        roots = dict(database.execute("SELECT name, rootpage FROM sqlite_master"))
    data = bytearray(path.read_bytes())
    if damage == "cut short":
        del data[len(data) // 2 :]
    else:
        page = {"header": 1, "table": roots["expressions"], "index": roots["views_by_object"]}
        data[(page[damage] - 1) * 4096 : page[damage] * 4096] = b"\xa5" * 4096
    path.write_bytes(data)
    with pytest.raises(MemoryFileError, match=r"damaged.*Restore a copy"):
        Session.open(path, detector="none")
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    "spoil",
    [
        "objects SET place = '{\"bo'",
        "views SET embeddings = x'00'",
        "expressions SET embeddings = x'00'",
        "expressions SET layout = '7'",
    ],
)
def test_a_damaged_row_is_reported_when_it_is_read(path, spoil):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"UPDATE {spoil}")
    with closing(Store(path)) as store, pytest.raises(MemoryFileError, match="damaged"):
        list(export_json(store))


@pytest.mark.parametrize("value", [0.0, np.nan, np.inf])
@pytest.mark.parametrize("table", ["views", "expressions"])
def test_a_spoilt_embedding_is_made_again_and_gives_no_target(path, table, value):
    with Session.open(path) as session:
        look(session, *TABLE)
    with closing(sqlite3.connect(path)) as database, database:
        for row, packed in database.execute(f"SELECT id, embeddings FROM {table}").fetchall():
            spoilt = {name: np.full_like(each, value) for name, each in load(packed).items()}
            database.execute(f"UPDATE {table} SET embeddings = ? WHERE id = ?", (save(spoilt), row))
    with Session.open(path) as session:
        assert look(session, *TABLE)[:2] == [1, 2]
        assert session.ground("the giraffe").status == "not_found"
        assert session.ground("the box for tea", "ana").ranking[0][0] == 2


def test_scores_that_are_no_numbers_give_no_target(path):
    class Broken:
        def rank(self, request):
            return Scores(np.full(len(request.candidates), np.nan), np.nan, [])

    with Session(path, Settings(), Models(Settings()), Broken()) as session:
        assert session.ground("the giraffe", among=[1, 2]).status == "not_found"


def test_a_second_process_is_refused_and_the_first_carries_on(path):
    code = f"from ref_memory_ros.memory.store import Store; Store({str(path)!r})"
    with Session.open(path, detector="none") as session:
        second = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
        assert "is in use by another node or Session" in second.stderr
        session.name(1, "Tom")
    with closing(Store(path)) as store:
        assert store.expressions(1)[-1].text == "Tom"
