"""Past a stated limit, and with odd text or IDs: a quick refusal that loses nothing."""

import time

import numpy as np
import pytest
import skimage.data
from scenes import made_up_view

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.errors import InputError, LimitError, UnknownIdError
from ref_memory_ros.core.types import Track, TrackedFrame
from ref_memory_ros.memory import corrections, expressions, store
from ref_memory_ros.session import Session


@pytest.fixture(scope="module")
def content(tmp_path_factory):
    path = tmp_path_factory.mktemp("two things") / "memory.db"
    with Session.open(path) as session:
        for picture in (skimage.data.chelsea(), skimage.data.coffee()):
            session.add_object(picture, (0, 0, 400, 300))
        session.name(1, "Whiskers")
    return path.read_bytes()


@pytest.fixture
def session(content, tmp_path):
    (tmp_path / "memory.db").write_bytes(content)
    with Session.open(tmp_path / "memory.db") as opened:
        yield opened
        assert "whiskers" in opened.names(1)


@pytest.mark.parametrize("text", ["mug " * 501, "x" * 10_000_000, "\ufdfa" * 200], ids=len)
def test_too_long_a_text_is_refused_wherever_it_comes_in(session, text):
    for call in (
        lambda: session.ground(text, among=[1]),
        lambda: session.ground("the cat", speaker=text),
        lambda: session.ground_all(text),
        lambda: session.name(1, text),
        lambda: session.unname(text),
        lambda: session.hear(text),
        lambda: session.forget(speaker=text),
        lambda: Conversation(session).respond(text),
    ):
        with pytest.raises(LimitError, match="the limit is 2000"):
            call()


@pytest.mark.parametrize("text", ["", " \r\n", "\x00\x1b\u200b", "\ud800", None, b"mug"], ids=ascii)
def test_a_text_with_nothing_in_it_is_refused(session, text):
    with pytest.raises(InputError, match=r"empty|Expected text"):
        session.ground(text, among=[1, 2])


@pytest.mark.parametrize(
    ("taught", "asked"),
    [
        ("我的茶杯", "我的茶杯"),
        ("моя Кружка", "Моя кружка!"),
        ("كوب", "\u200fكوب"),
        ("चाय का प्याला", "चाय का प्याला"),
        ("Grüner Becher", "gru\u0308ner becher"),
        ("giz\x00mo\x07", "gizmo\r\n"),
        ("long " * 399 + "mug", "long " * 399 + "mug"),
    ],
    ids=lambda text: ascii(text[:9]),
)
def test_a_name_in_any_script_is_learned(session, taught, asked):
    session.correct(session.ground(taught, among=[1, 2], learn=False).id, 2)
    assert session.ground(asked, among=[1, 2]).object_id == 2
    assert session.ground(asked, among=[1]).last_seen


def test_names_that_differ_only_in_their_vowel_signs_stay_apart(session):
    session.name(1, "काला")
    session.name(2, "केला")
    assert "काला" in session.names(1)


@pytest.mark.parametrize("wrong", [0, -1, 99, 2**70, 1.5, float("nan"), "1", [1]], ids=str)
def test_an_unknown_id_is_refused_wherever_it_comes_in(session, wrong):
    answer = session.ground("Whiskers", among=[1, 2])
    for call in (
        lambda: session.ground("the cat", among=[1, wrong]),
        lambda: session.correct(answer.id, wrong),
        lambda: session.deny(answer.id, wrong),
        lambda: session.name(wrong, "Whiskers"),
        lambda: session.forget(wrong),
        lambda: session.merge(wrong, 1),
        lambda: session.names(wrong),
    ):
        with pytest.raises(UnknownIdError):
            call()


def test_too_large_a_picture_is_refused_before_it_is_copied(session):
    huge = np.broadcast_to(np.uint8(0), (100_000, 100_000, 3))
    for call in (session.observe, session.add_object, session.recognise):
        with pytest.raises(LimitError, match="100000x100000"):
            call(huge)


def test_a_full_memory_takes_no_new_object_until_one_is_forgotten(session, monkeypatch):
    monkeypatch.setattr(store, "MAX_OBJECTS", 2)
    with pytest.raises(LimitError, match="2 objects"):
        session.add_object(skimage.data.rocket())
    session.forget(2)
    assert session.add_object(skimage.data.rocket()) == 3


def test_a_name_too_many_is_refused_and_stays_where_it_was(session, monkeypatch):
    monkeypatch.setattr(expressions, "MAX_TAUGHT", 2)
    for name in ("Espresso", "Ristretto", "Espresso"):
        session.name(2, name)
    with pytest.raises(LimitError, match="2 expressions"):
        session.correct(session.ground("Whiskers", among=[1, 2]).id, 2)
    assert session.names(2) == ["espresso", "ristretto"]


def test_only_the_newest_guesses_are_kept(session, monkeypatch):
    monkeypatch.setattr(expressions, "MAX_ASSUMED", 2)
    for speaker in "abc":
        session.ground("Whiskers", speaker, among=[1, 2])
    assert [said.speaker for said in session.expressions(1)] == ["", "b", "c"]


def test_no_number_of_guesses_pushes_a_denial_out(session, monkeypatch):
    monkeypatch.setattr(expressions, "MAX_ASSUMED", 2)
    session.deny(session.ground("the dog", among=[1], learn=False).id, 1)
    for speaker in "abc":
        session.ground("Whiskers", speaker, among=[1, 2])
    assert [said.origin for said in session.expressions(1)][:2] == ["taught", "denied"]


def test_a_full_memory_still_sees_what_it_knows(session, monkeypatch):
    def see(*rows):
        tracks = [Track(0, (row, 0, row + 1, 1), made_up_view(np.eye(64)[row])) for row in rows]
        return [each.id for each in session.see(TrackedFrame(tracks, (64, 1)))]

    assert see(5) == [3]
    monkeypatch.setattr(store, "MAX_OBJECTS", 3)
    assert see(1, 5, 9) == [3]


def test_too_long_a_request_gets_a_reply(session):
    reply = Conversation(session).respond("pick up the " + "very " * 80 + "red mug")
    assert reply.target is None and "400 characters" in reply.say


def test_it_expires_although_the_clock_has_stepped_back(session, monkeypatch):
    session.ground("Whiskers", among=[1, 2])
    assert session.ground("it", among=[1, 2]).object_id == 1
    wall_s, steady_s = time.time(), time.monotonic()
    monkeypatch.setattr(time, "time", lambda: wall_s - 86400)
    monkeypatch.setattr(time, "monotonic", lambda: steady_s + 3600)
    assert session.ground("it", among=[1, 2]).object_id is None


def test_only_the_newest_answers_can_be_corrected(session, monkeypatch):
    monkeypatch.setattr(corrections, "MAX_CORRECTABLE", 2)
    oldest, older, _ = (session.ground(text) for text in ("Tom", "Dick", "Harry"))
    with pytest.raises(UnknownIdError, match="last 2"):
        session.correct(oldest.id, 2)
    session.correct(older.id, 2)
    assert session.names(2) == ["dick"]


def test_a_command_reads_only_its_candidates_and_those_only_once(content, tmp_path, monkeypatch):
    read, expressions_of = [], store.Store.expressions
    monkeypatch.setattr(
        store.Store, "expressions", lambda self, key: read.append(key) or expressions_of(self, key)
    )
    (tmp_path / "memory.db").write_bytes(content)
    with Session.open(tmp_path / "memory.db") as session:
        session.load_language_models()
        assert session.ground("Whiskers", among=[2]).last_seen
        session.correct(session.ground("the coffee", among=[2]).id, 2)
        name = session.expressions(2)[-1]
        session.ground("the coffee", "bo", among=[2])
        assert session.expressions(2)[0] is name
    assert read == [2]
