"""The study log, the two study conditions, and the reset."""

import json

import pytest
import skimage.data
from scenes import TABLE, look
from studies import rows
from typer.testing import CliRunner

from ref_memory_ros.cli.memory import app
from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.errors import InputError, SettingsError, UnknownIdError
from ref_memory_ros.session import Session


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def content(tmp_path_factory):
    path = tmp_path_factory.mktemp("taught") / "memory.db"
    with Session.open(path, detector="none") as session:
        ids = look(session, *TABLE)
        session.correct(session.ground("the blue box", "ana").id, ids[2])
    return path.read_bytes(), ids


@pytest.fixture
def path(content, tmp_path):
    """A memory in which "the blue box" means the green can."""
    (tmp_path / "memory.db").write_bytes(content[0])
    return tmp_path / "memory.db"


@pytest.fixture
def ids(content):
    return content[1]


def test_nothing_is_logged_unless_asked_for(path, ids):
    with Session.open(path) as session:
        session.ground("the red ball", among=ids)
    assert {each.name for each in path.parent.iterdir()} <= {"memory.db", "memory.db.lock"}


def test_each_turn_of_a_conversation_is_one_line(path, ids, tmp_path):
    log = tmp_path / "study 1" / "log.jsonl"
    with Session.open(path, detector="none", study_log=log) as session:
        look(session, *TABLE)
        talk = Conversation(session)
        asked = talk.respond("pick up the red ball", "ana")
        talk.click(next(each.solid.center_m for each in session.in_view if each.id == ids[1]))
        with pytest.raises(UnknownIdError):
            talk.correct(99)
        talk.respond("I bought that mug in Lisbon", "bo")
        talk.stop()
    fetch, click, refused, chat, stop = lines(log)
    assert [fetch[key] for key in ("event", "speaker", "text", "outcome", "has_target")] == [
        *("fetch", "ana", "pick up the red ball", "grounded", True)
    ]
    assert fetch["ranking"] == [list(pair) for pair in asked.answer.ranking]
    assert fetch["latency_s"] > 0 and fetch["correction"] is None
    assert (click["answer_id"], click["correction"]) == (fetch["answer_id"], ids[1])
    assert (refused["outcome"], stop["event"]) == ("refused", "stop")
    assert (chat["event"], chat["text"]) == ("chat", "I bought that mug in Lisbon")
    assert fetch["reply"] == asked.say and refused["reply"] == "There is no object 99."


def test_forgetting_a_speaker_covers_every_log_that_the_memory_has_had(path, ids, tmp_path):
    logs = tmp_path / "monday.jsonl", tmp_path / "tuesday.jsonl"
    for log in logs:
        with Session.open(path, study_log=str(log), frozen_memory=True) as session:
            session.correct(session.ground("my secret", "Zoë", ids).id, ids[0])
            session.ground('the red ball, "speaker": "zoë"', "bo", ids)
        assert [(line["event"], line["speaker"]) for line in lines(log)] == [
            *(("ground", "Zoë"), ("correct", "Zoë"), ("ground", "bo"))
        ]
    with logs[0].open("a") as file:
        file.write('{"time_s": 1.0, "event": "fetch", "speaker": "Zoë", "text": "my secr')
    result = CliRunner().invoke(app, ["forget", "--speaker", "ZOË", "--memory", str(path)])
    assert "0 expressions and 5 lines" in result.stdout
    assert [[line["speaker"] for line in lines(log)] for log in logs] == [["bo"], ["bo"]]
    with Session.open(path, study_log=logs[0]) as session:
        session.forget(speaker="bo")
        session.ground("the mug", "cy")
    assert [[line["speaker"] for line in lines(log)] for log in logs] == [["cy"], []]


def test_a_log_never_goes_into_another_file(path, tmp_path):
    (tmp_path / "notes.txt").write_text("my notes")
    for wrong in (tmp_path / "notes.txt", tmp_path, path):
        with pytest.raises(SettingsError, match="study_log"):
            Session.open(path, study_log=wrong)
    assert (tmp_path / "notes.txt").read_text() == "my notes"
    Session.open(path).close()


def test_vision_only_passes_over_what_was_taught(path, ids):
    for vision_only, meant in ((True, ids[1]), (False, ids[2])):
        with Session.open(path, vision_only=vision_only) as session:
            assert session.ground("the blue box", among=ids, learn=False).object_id == meant
            absent = session.ground("the blue box", among=[])
            assert (absent.last_seen is None) == vision_only


def test_a_frozen_memory_is_used_and_learns_nothing(path, ids):
    with Session.open(path, detector="none", frozen_memory=True) as session:
        look(session, *TABLE)
        before, talk = [session.expressions(each) for each in ids], Conversation(session)
        assert talk.respond("get the blue box").target.id == ids[2]
        corrected = talk.correct(ids[0])
        assert corrected.target.id == ids[0] and "Got it" not in corrected.say
        talk.respond("not that one")
        for text in ("call the red ball Wilson", "forget the name blue box"):
            with pytest.raises(InputError, match="frozen"):
                talk.respond(text)
        assert [session.expressions(each) for each in ids] == before


def test_a_reset_erases_everything_and_reuses_no_id(path, ids):
    with Session.open(path, detector="none") as session:
        look(session, *TABLE)
        old = session.ground("the blue box")
        assert session.reset() == 3
        assert b"blue box" not in path.read_bytes()
        assert session.in_view == [] and not session.undo()
        new_ids = look(session, *TABLE)
        assert min(new_ids) > max(ids)
        with pytest.raises(UnknownIdError):
            session.correct(old.id, new_ids[0])
        answer = session.ground("the blue box")
        assert answer.object_id == new_ids[1] and answer.id > old.id


def test_the_reset_command_asks_first(path, content):
    command = ["reset", "--memory", str(path)]
    assert CliRunner().invoke(app, command, input="\n").exit_code
    assert path.read_bytes() == content[0]
    assert "3 objects" in CliRunner().invoke(app, [*command, "--yes"]).stdout
    with Session.open(path) as session:
        assert session.add_object(skimage.data.coffee()) == 4


def test_an_export_to_csv_is_a_table_of_names(path, ids, tmp_path):
    for name in ("names.CSV", "names.xlsx"):
        CliRunner().invoke(app, ["export", str(tmp_path / name), "--memory", str(path)])
    table = {int(row["object_id"]): row for row in rows(tmp_path / "names.CSV") if row["text"]}
    assert [table[ids[2]][key] for key in ("text", "speaker", "origin")] == [
        *("the blue box", "ana", "taught")
    ]
    assert {int(row["object_id"]) for row in rows(tmp_path / "names.CSV")} == set(ids)
    assert not (tmp_path / "names.xlsx").exists()
