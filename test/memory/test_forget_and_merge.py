"""Forgetting, merging, new models, and the `memory` commands."""

import json
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
import skimage.data
from typer.testing import CliRunner

from ref_memory_ros.cli.memory import app
from ref_memory_ros.core.errors import InputError, UnknownIdError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.identity.records import Doubt
from ref_memory_ros.memory.store import Store
from ref_memory_ros.models.loader import Models
from ref_memory_ros.session import Session

CAT, CUP = 1, 2


@pytest.fixture(scope="module")
def content(tmp_path_factory):
    path = tmp_path_factory.mktemp("taught") / "memory.db"
    with Session.open(path) as session:
        for picture in (skimage.data.chelsea(), skimage.data.coffee(), skimage.data.rocket()):
            session.add_object(picture)
        session.forget(3)
        for text, speaker, object_id in (
            ("Whiskers", "ana", CAT),
            ("the boss", "bo", CAT),
            ("my espresso", "ana", CUP),
        ):
            session.correct(session.ground(text, speaker, [object_id], learn=False).id, object_id)
    return path.read_bytes()


@pytest.fixture
def path(content, tmp_path):
    (tmp_path / "memory.db").write_bytes(content)
    return tmp_path / "memory.db"


def memory(path, *words):
    arguments = [*map(str, words), "--memory", str(path)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def names(path):
    return {
        each["id"]: each["names"] for each in json.loads(memory(path, "list", "--json"))["objects"]
    }


@pytest.mark.parametrize(
    ("words", "left", "erased"),
    [
        ([CAT], {CUP: ["ana's espresso"]}, b"Whiskers"),
        ([CUP, "--text", "My espresso!"], {CAT: ["the boss", "whiskers"], CUP: []}, b"espresso"),
        (["--speaker", "Ana"], {CAT: ["the boss"], CUP: []}, b"Whiskers"),
    ],
)
def test_what_is_forgotten_is_gone_from_the_file(path, words, left, erased):
    assert "Forgot" in memory(path, "forget", *words)
    assert names(path) == left
    assert erased not in path.read_bytes()


@pytest.mark.parametrize("what", [{"speaker": "ana"}, {"object_id": CAT}])
def test_undo_does_not_bring_back_what_was_forgotten(path, what):
    with Session.open(path) as session:
        session.unname("Whiskers")
        session.forget(**what)
        assert not session.undo()
    assert b"Whiskers" not in path.read_bytes()


@pytest.mark.parametrize(
    "words", [[], ["--text", "Whiskers"], [CAT, "--text", ""], [CAT, "--text", "Tom"], [99]]
)
def test_an_unclear_forget_changes_nothing(path, content, words):
    with pytest.raises((InputError, UnknownIdError)):
        memory(path, "forget", *words)
    assert path.read_bytes() == content


def test_an_answer_can_be_corrected_after_its_guess_was_forgotten(path):
    with Session.open(path) as session:
        answer = session.ground("Whiskers", among=[CAT, CUP])
        session.forget(answer.object_id)
        session.correct(answer.id, CUP)
        assert "whiskers" in session.names(CUP)


def test_a_merged_object_has_the_names_and_looks_of_both(path):
    with Session.open(path) as session:
        with pytest.raises(InputError, match="itself"):
            session.merge(CAT, CAT)
        session.merge(CUP, CAT)
        assert session.ground("Whiskers", among=[]).last_seen
        assert session.recognise(skimage.data.chelsea())[0][0] == CUP
    assert names(path) == {CUP: ["ana's espresso", "the boss", "whiskers"]}


def test_a_file_in_use_can_be_read_and_a_change_says_how(path, tmp_path):
    with Session.open(path):
        assert "whiskers" in memory(path, "list")
        assert "taught" in memory(path, "show", CAT, "--picture", tmp_path / "cat.jpg")
        assert len(json.loads(memory(path, "export"))["objects"]) == 2
        with pytest.raises(Exception, match="--robot"):
            memory(path, "merge", CAT, CUP)


def test_export_and_import_lose_nothing_and_reuse_no_id(path, tmp_path):
    with closing(Store(path)) as store:
        for object_id in (CAT, CUP):
            store.set_doubt(object_id, Doubt({CAT: 0.5, CUP: 0.5}))
    export, copy = tmp_path / "export.json", tmp_path / "copy.db"
    memory(path, "export", export)
    memory(copy, "import", export)
    assert memory(copy, "export").strip() == export.read_text()
    with closing(sqlite3.connect(path)) as first, closing(sqlite3.connect(copy)) as second:
        for table in ("objects", "views", "expressions", "counters"):
            query = f"SELECT * FROM {table}"
            assert first.execute(query).fetchall() == second.execute(query).fetchall()
    memory(copy, "import", export)
    assert list(names(copy)) == [1, 2, 4, 5]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda whole, last: whole.update(version=3),
        lambda whole, last: last.update(id=CAT),
        lambda whole, last: last.update(views=[]),
        lambda whole, last: last["views"][0].update(thumbnail_jpeg="AAAA"),
        lambda whole, last: last["views"][0].update(embeddings={"m": [float("nan")]}),
        lambda whole, last: last["expressions"][0].update(origin="dreamt"),
    ],
)
def test_a_bad_export_is_refused_whole(path, content, tmp_path, spoil):
    whole = json.loads(memory(path, "export"))
    spoil(whole, whole["objects"][-1])
    (tmp_path / "bad.json").write_text(json.dumps(whole))
    with pytest.raises(InputError, match="Nothing was imported"):
        memory(path, "import", tmp_path / "bad.json")
    assert path.read_bytes() == content


def test_a_new_model_embeds_the_stored_thumbnails_and_words_again(path):
    def changed(encoder):
        """The same model with its axes in another order, so that old vectors are useless."""
        return SimpleNamespace(name="new", embed=lambda items: encoder.embed(items)[:, ::-1])

    class NewModels(Models):
        def pictures(self):
            return changed(super().pictures())

        def sentences(self):
            return changed(super().sentences())

        def captions(self):
            return changed(super().captions())

    with Session(path, Settings(), NewModels(Settings())) as session:
        best, evidence = session.recognise(skimage.data.coffee())[0]
        assert best == CUP and evidence > 0
        assert session.ground("Whiskers", among=[CAT, CUP], learn=False).object_id == CAT
    with closing(Store(path)) as store:
        assert all("new" in each.embeddings for each in (*store.views(), *store.expressions(CAT)))
