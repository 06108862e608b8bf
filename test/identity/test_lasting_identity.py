"""IDs through absence, restarts, twins and time, with the real models."""

from dataclasses import replace

import numpy as np
import pytest
from rendering import BLUE, RED, ball, box, cylinder, render
from scenes import BLUE_BOX, GREEN_CAN, RED_BALL, TABLE, YELLOW_BALL, look, made_up_view

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.errors import UnknownIdError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Box3D, Track, TrackedFrame
from ref_memory_ros.identity.gallery import Gallery
from ref_memory_ros.memory.store import Store
from ref_memory_ros.models.loader import Models
from ref_memory_ros.perception.pipeline import Perceiver
from ref_memory_ros.session import Session

pytestmark = pytest.mark.slow

SETTINGS = Settings(detector="none")
NAME = "my lucky one"


def perceiver():
    return Perceiver(SETTINGS, Models(SETTINGS))


def film(session, shapes, stamp_s):
    frame = render(shapes).frame
    seen = session.observe(frame.rgb, frame.depth_m, frame.intrinsics, stamp_s)
    return [each.id for each in sorted(seen, key=lambda each: each.box[0])]


def twins(*places):
    return [cylinder(x, y, 0.07, 0.1, RED) for x, y in places]


HERE, THERE = twins((-0.1, 0.0), (0.1, 0.0)), twins((-0.16, 0.09), (0.03, -0.1))


def name(session, object_id, text=NAME):
    session.correct(session.ground(text, learn=False).id, object_id)


def uncertain(session):
    return {each.id for each in session.in_view if each.uncertain}


def shuffled(session):
    """Two twins, the first with two names, moved out of sight. Gives it, and the other."""
    named, other = look(session, *HERE)
    name(session, named, "the gizmo")
    name(session, named)
    look(session)
    look(session, *THERE)
    return named, other


def position(session, object_id):
    return next(each.position for each in session.in_view if each.id == object_id)


def test_a_thing_that_leaves_for_ten_seconds_returns_with_its_id_and_history(session):
    ids = film(session, TABLE, 0.0)
    name(session, ids[2])
    for stamp_s in (1.0, 10.0):
        film(session, TABLE[:2], stamp_s)
    assert film(session, TABLE, 11.0) == ids
    assert session.ground(NAME).object_id == ids[2]


def test_a_bag_that_loops_keeps_ids_and_names_but_follows_nothing_across_the_jump(session):
    ids = film(session, [*HERE, GREEN_CAN], 100.0)
    name(session, ids[2])
    nudged = twins((-0.14, 0.0), (0.06, 0.0))
    assert film(session, [*nudged, GREEN_CAN], 0.0)[2] == session.ground(NAME).object_id == ids[2]
    assert uncertain(session) == set(ids[:2])


def test_track_ids_that_start_again_do_not_carry_identities(session):
    size = (0.09, 0.07, 0.08)
    sights = [
        perceiver().perceive(render([box(-0.1, 0, size, a), box(0.1, 0, size, b)]).frame)
        for a, b in ((RED, BLUE), (BLUE, RED))
    ]
    before, after = (sorted(session.see(each), key=lambda seen: seen.box) for each in sights)
    assert [each.id for each in after] == [each.id for each in before[::-1]]


def test_a_stranger_in_the_place_of_a_known_thing_gets_a_new_id(session):
    assert look(session, ball(0, 0, 0.08, RED)) != look(session, ball(0, 0, 0.08, BLUE))


def test_twins_stay_certain_when_the_camera_moves(session):
    places = []
    for pitch_deg in (40, 60):
        view = render(HERE, pitch_deg=pitch_deg)
        frame = replace(view.frame, target_from_camera=view.world_from_camera)
        places.append({each.id: each.position for each in session.see(perceiver().perceive(frame))})
        session.see(TrackedFrame([], (640, 480)))
    assert places[1] == {key: pytest.approx(at, abs=0.01) for key, at in places[0].items()}


def test_an_enrolled_thing_is_known_when_the_camera_sees_it(session):
    view = render([YELLOW_BALL])
    enrolled = session.add_object(view.frame.rgb, view.box_of(YELLOW_BALL))
    assert look(session, BLUE_BOX, YELLOW_BALL)[1] == enrolled


def test_a_partly_hidden_view_does_not_enter_the_gallery(tmp_path):
    whole = perceiver().perceive(render([RED_BALL]).frame)
    (half,) = perceiver().perceive(render([RED_BALL], pitch_deg=70).frame).tracks
    hidden = replace(whole, tracks=[replace(whole.tracks[0], view=half.view, occluded=True)])
    with Session.open(tmp_path / "memory.db") as session:
        assert len({session.see(each)[0].id for each in (hidden, whole, hidden)}) == 1
    store = Store(None, copy_of=tmp_path / "memory.db")
    kept = [store.thumbnail_jpeg(each.id) for each in store.views()]
    assert kept == [whole.tracks[0].view.thumbnail_jpeg]


def test_twins_are_followed_by_position_and_one_that_stays_vouches_for_the_other(session):
    ids = look(session, *HERE)
    assert look(session, *twins((-0.08, 0.01), (0.12, 0.0))) == ids
    look(session, *twins((-0.08, 0.01)))
    assert look(session, *twins((-0.08, 0.01), (0.17, 0.1))) == ids
    assert not uncertain(session)


def test_shuffled_twins_are_asked_about_also_after_a_restart(tmp_path):
    with Session.open(tmp_path / "memory.db", detector="none") as session:
        both = set(shuffled(session))
    with Session.open(tmp_path / "memory.db", detector="none") as session:
        left, _ = look(session, *THERE)
        answer = session.ground(NAME)
        assert uncertain(session) == both
        assert answer.status == "ambiguous"
        assert dict(answer.ranking) == dict.fromkeys(both, pytest.approx(0.5, abs=0.25))
        assert session.ground("the one on your left").object_id == left


def test_the_answer_settles_both_twins_and_only_then_rebinds(session):
    named, other = shuffled(session)
    chosen = position(session, other)
    answer = session.ground(NAME)
    assert [session.correct(answer.id, other) for _ in range(2)] == [named, named]
    look(session, *THERE)
    assert not uncertain(session)
    assert position(session, session.ground("the gizmo").object_id) == pytest.approx(chosen)
    assert session.correct(session.ground(NAME).id, other) == other
    assert session.names(named) == ["the gizmo"]


def test_a_lone_twin_is_asked_about_whichever_id_it_was_given(session):
    for object_id in look(session, *HERE):
        name(session, object_id, f"number {object_id}")
    look(session)
    (shown,) = look(session, THERE[1])
    for object_id in (1, 2):
        answer = session.ground(f"number {object_id}")
        assert (answer.status, answer.ranking) == ("ambiguous", [(shown, pytest.approx(1))])


def test_the_target_is_the_twin_that_was_clicked_even_on_second_thoughts(session):
    named, other = shuffled(session)
    conversation = Conversation(session)
    assert conversation.respond(f"fetch {NAME}").target is None
    for clicked in [position(session, each) for each in (other, named)]:
        target = conversation.click(np.array(clicked)).target
        assert (target.id, target.position) == (named, clicked)
    conversation.respond("undo")
    assert uncertain(session) == {named, other}


def test_unnamed_objects_expire_and_their_ids_are_not_used_again():
    now_s = [0.0]
    with Session(None, SETTINGS, Models(SETTINGS), clock=lambda: now_s[0]) as session:
        passer_by, named, present = look(session, *TABLE)
        name(session, named)
        now_s[0] += 7 * 86400
        look(session, GREEN_CAN)
        with pytest.raises(UnknownIdError):
            session.expressions(passer_by)
        assert look(session, *TABLE) == [4, named, present]


def test_a_denial_does_not_expire_with_an_unnamed_object():
    now_s = [0.0]
    with Session(None, SETTINGS, Models(SETTINGS), clock=lambda: now_s[0]) as session:
        denied = look(session, *TABLE)[0]
        session.deny(session.ground("the red ball", learn=False).id, denied)
        now_s[0] += 7 * 86400
        look(session, GREEN_CAN)
        assert [said.origin for said in session.expressions(denied)] == ["denied"]


@pytest.mark.slow
def test_one_of_thousands_is_found_again(session):
    vectors = np.random.default_rng(0).normal(size=(2000, 64))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def see(rows):
        tracks = [Track(0, (row, 0, row + 1, 1), made_up_view(vectors[row])) for row in rows]
        return [each.id for each in session.see(TrackedFrame(tracks, (2000, 1)))]

    ids = [each for start in range(0, 2000, 10) for each in see(range(start, start + 10))]
    assert len(set(ids)) == 2000
    assert see([1234, 7]) == [ids[1234], ids[7]]


def test_a_thing_that_is_followed_with_one_view_is_not_searched_for(session, monkeypatch):
    view = made_up_view(np.array([1.0, 0.0]))

    def see(step):
        solid = Box3D(np.array([0.02 * step, 0.0, 1.0]), np.full(3, 0.08))
        track = Track(7, (10 * step, 0, 10 * step + 50, 50), view, solid=solid)
        return session.see(TrackedFrame([track], (640, 480), step / 30))[0]

    first = see(0)
    monkeypatch.delattr(Gallery, "compare")
    last = [see(step) for step in range(1, 21)][-1]
    assert (last.id, last.position) == (first.id, pytest.approx((0.4, 0.0, 1.0)))
