import shutil
import subprocess
import sys

import numpy as np
import pytest
import skimage.data
from rendering import BLUE, RED, ball, box, render
from scenes import BLUE_BOX, GREEN_CAN, RED_BALL, TABLE, YELLOW_BALL, in_camera, look

from ref_memory_ros.core.errors import InputError, ModelError, SettingsError, UnknownIdError
from ref_memory_ros.session import Session


def origins(session, object_id):
    return [(said.text, said.speaker, said.origin) for said in session.expressions(object_id)]


def test_a_description_finds_its_object_and_is_stored_as_assumed(session):
    ids = look(session, *TABLE)
    answer = session.ground("the blue box", speaker="ana")
    assert (answer.status, answer.object_id) == ("grounded", ids[1])
    assert sorted(each for each, _ in answer.ranking) == sorted(ids)
    assert sum(chance for _, chance in answer.ranking) == pytest.approx(1)
    assert origins(session, ids[1]) == [("the blue box", "ana", "assumed")]


def test_without_learn_nothing_is_stored(session):
    ids = look(session, *TABLE)
    assert session.ground("the blue box", learn=False).status == "grounded"
    assert not any(session.expressions(each) for each in ids)


def test_positions_are_metres_in_the_optical_frame(session):
    view = render([BLUE_BOX])
    (seen,) = session.observe(view.frame.rgb, view.frame.depth_m, view.frame.intrinsics)
    assert seen.position == pytest.approx(in_camera(view, BLUE_BOX), abs=0.01)


def test_a_correction_moves_the_expression_and_survives_a_restart(tmp_path):
    with Session.open(tmp_path / "memory.db", detector="none") as session:
        ids = look(session, *TABLE)
        session.correct(session.ground("the blue box", speaker="ana").id, ids[2])
        shutil.copy(tmp_path / "memory.db", tmp_path / "power cut.db")
    with Session.open(tmp_path / "power cut.db", detector="none") as session:
        assert look(session, *TABLE) == ids
        assert origins(session, ids[1]) == [("the blue box", "ana", "denied")]
        assert origins(session, ids[2]) == [("the blue box", "ana", "taught")]
        answer = session.ground("Blue box!", speaker="bo")
        assert answer.object_id == ids[2]
        assert answer.evidence[ids[2]].recalled == "the blue box"


def test_correcting_twice_changes_nothing_and_a_second_object_supersedes(session):
    first, _, second = look(session, *TABLE)
    answer = session.ground("the lucky one")
    session.correct(answer.id, first)
    once = session.expressions(first)
    session.correct(answer.id, first)
    assert session.expressions(first) == once
    session.correct(answer.id, second)
    assert session.names(first) == []
    assert session.ground("the lucky one").object_id == second


def test_unknown_ids_raise_and_change_nothing(session):
    ids = look(session, *TABLE)
    answer = session.ground("the blue box")
    for call in (
        lambda: session.correct(answer.id, 99),
        lambda: session.correct(answer.id + 1, ids[0]),
        lambda: session.expressions(99),
        lambda: session.ground("the box", among=[99]),
    ):
        with pytest.raises(UnknownIdError):
            call()
    assert origins(session, ids[1]) == [("the blue box", "", "assumed")]


def test_an_answer_from_before_a_restart_cannot_be_mistaken_for_a_new_one(tmp_path):
    with Session.open(tmp_path / "memory.db") as session:
        old = session.ground("the mug")
    with Session.open(tmp_path / "memory.db") as session:
        assert session.ground("the box").id != old.id


def test_with_no_candidates_nothing_is_found(session):
    answer = session.ground("the mug")
    assert (answer.status, answer.ranking) == ("not_found", [])


def test_added_pictures_are_candidates_and_among_and_span_narrow_the_question(session):
    cat, rocket, cup = (
        session.add_object(getattr(skimage.data, name)())
        for name in ("chelsea", "rocket", "coffee")
    )
    message = "I like the cat more than the rocket"
    assert session.ground(message, span=(7, 14)).ranking[0][0] == cat
    assert session.ground(message, span=(25, 35)).ranking[0][0] == rocket
    assert [said.text for said in session.expressions(cat)] == ["the cat"]
    assert {each for each, _ in session.ground("the cat", among=[cup, rocket]).ranking} == {
        cup,
        rocket,
    }


def test_an_object_keeps_its_id_when_it_leaves_and_comes_back_elsewhere(session):
    ids = look(session, *TABLE)
    look(session, BLUE_BOX, GREEN_CAN)
    assert look(session, ball(-0.1, -0.15, 0.08, RED), BLUE_BOX, GREEN_CAN) == ids


def test_ids_follow_things_that_swap_places_and_a_new_thing_gets_a_new_id(session):
    size = (0.09, 0.07, 0.08)
    red, blue = look(session, box(-0.1, 0, size, RED), box(0.1, 0, size, BLUE))
    *swapped, new = look(session, box(-0.1, 0, size, BLUE), box(0.1, 0, size, RED), YELLOW_BALL)
    assert swapped == [blue, red]
    assert new not in swapped


def test_a_real_photo_is_detected_and_grounded_without_depth():
    with Session.open(None, detector="detr") as session:
        seen = {each.label: each for each in session.observe(skimage.data.coffee())}
        assert {"cup", "spoon"} <= seen.keys()
        assert "dining table" not in seen
        assert seen["cup"].position is None
        assert session.ground("the cup").object_id == seen["cup"].id
        # The cup's box holds most of the spoon, so the robot may ask about this one.
        assert session.ground("the spoon").ranking[0][0] == seen["spoon"].id


PICTURE = np.zeros((20, 30, 3), np.uint8)
DEPTH = np.ones((20, 30))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: s.ground("  "), "empty"),
        (lambda s: s.ground("x" * 5000), "limit"),
        (lambda s: s.ground("mug", span=(2, 9)), "span"),
        (lambda s: s.add_object(PICTURE / 255), "uint8"),
        (lambda s: s.add_object(PICTURE, (40, 0, 50, 10)), "30x20"),
        (lambda s: s.add_object(PICTURE, (0, 0, np.nan, 10)), "box"),
        (lambda s: s.observe(PICTURE, DEPTH), "intrinsics"),
        (lambda s: s.observe(PICTURE, DEPTH.astype("u2"), (9, 9, 9, 9)), "metres"),
        (lambda s: s.observe(PICTURE, DEPTH[:10], (9, 9, 9, 9)), "Align"),
    ],
)
def test_bad_input_names_its_cause(session, call, cause):
    with pytest.raises(InputError, match=cause):
        call(session)


def test_a_misspelt_or_out_of_range_setting_is_named(tmp_path):
    with pytest.raises(SettingsError, match=r"'detecter'.*'detector'"):
        Session.open(tmp_path / "memory.db", detecter="detr")
    with pytest.raises(SettingsError, match="'act_probability' is 2"):
        Session.open(tmp_path / "memory.db", act_probability=2)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("setting", ["segmenter_weights", "identity_weights"])
def test_weights_that_are_not_there_fail_with_the_remedy(tmp_path, setting):
    with (
        pytest.raises(ModelError, match=setting),
        Session.open(None, **{setting: str(tmp_path / "missing")}) as session,
    ):
        look(session)


def test_a_region_with_no_depth_keeps_its_object_without_a_position():
    rgb = skimage.data.coffee()
    depth_m = np.resize([np.nan, np.inf, 0.0], rgb.shape[:2])
    with Session.open(None, detector="detr") as session:
        seen = session.observe(rgb, depth_m, (500, 500, 300, 200))
    assert seen
    assert all(each.position is None for each in seen)


def test_a_hole_in_the_middle_of_an_object_does_not_move_it(session):
    view = render([RED_BALL])
    x1, y1, x2, y2 = view.box_of(RED_BALL)
    row, column = int(y1 + y2) // 2, int(x1 + x2) // 2
    view.frame.depth_m[row - 4 : row + 4, column - 4 : column + 4] = 0
    (seen,) = session.observe(view.frame.rgb, view.frame.depth_m, view.frame.intrinsics)
    assert seen.position == pytest.approx(in_camera(view, RED_BALL), abs=0.012)


@pytest.mark.slow
def test_the_library_imports_neither_ros_nor_cv_bridge():
    code = "import sys, ref_memory_ros.conversation; print({'rclpy', 'cv_bridge'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
