"""What the segmenter makes of ray-cast tables, which are like none that it was trained on."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from rendering import (
    BLACK,
    BLUE,
    FLOOR,
    GREEN,
    RED,
    SKIN,
    TABLE,
    WHITE,
    YELLOW,
    ball,
    bowl,
    box,
    cylinder,
    mug,
    rod,
)
from scenes import photograph as render

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.types import Detection
from ref_memory_ros.perception.proposals import propose

pytestmark = [pytest.mark.slow, pytest.mark.uncached]

CARTON = box(-0.15, 0.02, (0.1, 0.06, 0.12), yaw_deg=25)
CAN = cylinder(0.02, 0.08, 0.065, 0.1)


def missed(*values, reason):
    """A case that the shipped weights get wrong. docs/limits.md lists these limits."""
    return pytest.param(*values, marks=pytest.mark.xfail(reason=reason))


def assert_finds(view, *things, detections=()):
    """Exactly these things are proposed. A thing is a shape or a list of shapes."""
    found = propose(view.frame, detections)
    expected = [view.box_of(*(each if isinstance(each, list) else [each])) for each in things]
    assert len(found) == len(expected), [each.box for each in found]
    for true_box in expected:
        assert max(iou(each.box, true_box) for each in found) > 0.6, true_box


def test_an_empty_table_has_nothing_on_it():
    assert_finds(render([], noise_m=0.004))


@pytest.mark.parametrize(
    ("side_m", "pitch_deg", "noise_m"),
    [
        *itertools.product([0.045], [30, 45, 70, 90], [0.0, 0.002]),
        missed(0.03, 70, 0.002, reason="a 12-pixel cube scores too low"),
    ],
)
def test_things_a_finger_apart_are_found_one_by_one(side_m, pitch_deg, noise_m):
    things = [
        box(-0.1, 0, (0.06, 0.06, 0.06), RED),
        cylinder(-0.02, 0, 0.07, 0.06, RED),
        ball(0.06, 0, 0.06, RED),
        box(0.105 + side_m / 2, 0, (side_m,) * 3, RED),
    ]
    assert_finds(render(things, pitch_deg=pitch_deg, noise_m=noise_m), *things)


@pytest.mark.parametrize("size", [(160, 120), (333, 251), (640, 480), (1280, 720)])
def test_any_resolution_works(size):
    assert_finds(render([CARTON, CAN], size=size), CARTON, CAN)


BASE = box(0, 0, (0.2, 0.14, 0.05), BLUE, yaw_deg=15)
TOUCHING = {
    "can on box": [BASE, cylinder(0, 0, 0.06, 0.1, BLUE, base=0.05)],
    "ball on box": [BASE, ball(0, 0, 0.07, RED, base=0.05)],
    "two cans": [cylinder(-0.035, 0, 0.07, 0.1), cylinder(0.035, 0, 0.07, 0.12)],
    "two balls": [ball(-0.035, 0, 0.07), ball(0.035, 0, 0.07)],
    "block on box": [BASE, box(0, 0, (0.055, 0.055, 0.055), RED, base=0.05)],
    "block against box": [box(0, 0, (0.1, 0.05, 0.15)), box(0, -0.05, (0.08, 0.05, 0.04), BLUE)],
    "level tops": [box(0, 0, (0.1, 0.1, 0.05), RED), box(0.1, 0.05, (0.1, 0.1, 0.05), BLUE)],
    "fruit in bowl": [bowl(0, 0, 0.18, 0.06), ball(0, 0, 0.07, RED, base=0.006)],
}


@pytest.mark.parametrize("name", TOUCHING)
def test_touching_and_stacked_things_come_apart(name):
    assert_finds(render(TOUCHING[name], noise_m=0.001), *TOUCHING[name])


@pytest.mark.parametrize(
    "things",
    [
        missed([BASE, box(0, 0, (0.03,) * 3, RED, base=0.05)], reason="a small cube on a box"),
        missed(
            [box(0, 0, (0.1, 0.05, 0.1)), box(0, -0.04, (0.03,) * 3, BLUE)],
            reason="a small cube against a box",
        ),
        missed(
            [box(0, 0, (0.1, 0.05, 0.15)), box(0, -0.05, (0.08, 0.05, 0.04))],
            reason="flush boxes of one colour",
        ),
    ],
)
def test_small_and_flush_things_come_apart(things):
    assert_finds(render(things, noise_m=0.001), *things)


WHOLE = {
    "mug, handle right": mug(0, 0),
    "mug, handle in front": mug(0, 0, handle_deg=-70),
    "mug, handle behind": mug(0, 0, handle_deg=120),
    "bowl": [bowl(0, 0, 0.16, 0.07)],
    "bottle": [cylinder(0, 0, 0.06, 0.15), cylinder(0, 0, 0.028, 0.03, WHITE, base=0.15)],
    "two-tone box": [box(0, 0, (0.1, 0.1, 0.05), RED), box(0.1, 0, (0.1, 0.1, 0.05), BLUE)],
    "labelled box": [box(0, 0, (0.2, 0.1, 0.05)), box(0, 0, (0.1, 0.06, 0.0505), YELLOW)],
    "pen": [rod((-0.07, 0, 0.006), (0.07, 0.04, 0.006), 0.012, BLUE)],
    "open box": [
        box(0, -0.06, (0.16, 0.005, 0.07)),
        box(0, 0.06, (0.16, 0.005, 0.07)),
        box(-0.08, 0, (0.005, 0.12, 0.07)),
        box(0.08, 0, (0.005, 0.12, 0.07)),
    ],
}


@pytest.mark.parametrize("pitch_deg", [40, 65])
@pytest.mark.parametrize("name", WHOLE)
def test_one_thing_stays_whole(name, pitch_deg):
    assert_finds(render(WHOLE[name], pitch_deg=pitch_deg, noise_m=0.001), WHOLE[name])


@pytest.mark.parametrize("pitch_deg", [55, 65])
def test_a_grip_behind_its_tool_belongs_to_it_and_a_neighbour_there_does_not(pitch_deg):
    front = rod((-0.07, 0, 0.028), (0.07, 0, 0.028), 0.056, RED)
    tool = [front, rod((-0.03, 0, 0.02), (-0.03, 0.14, 0.02), 0.04, RED)]
    assert_finds(render(tool, pitch_deg=pitch_deg, noise_m=0.001), tool)
    behind = rod((-0.06, 0.065, 0.024), (0.06, 0.065, 0.024), 0.048, RED)
    assert_finds(render([front, behind], pitch_deg=pitch_deg, noise_m=0.001), front, behind)


@pytest.mark.xfail(reason="its two ends are taken for two boxes")
def test_a_box_seen_on_both_sides_of_a_bottle_is_one_box():
    things = [box(0, 0.08, (0.22, 0.05, 0.06)), cylinder(0, -0.02, 0.05, 0.22)]
    assert_finds(render(things, pitch_deg=40), *things)


def test_twins_on_either_side_of_a_bottle_stay_two():
    twins = [cylinder(x, 0.08, 0.07, 0.08, RED) for x in (-0.05, 0.05)]
    things = [*twins, cylinder(0, -0.02, 0.05, 0.22)]
    assert_finds(render(things, pitch_deg=40), *things)


@pytest.mark.parametrize("roll_deg", [0, 25, missed(-60, reason="the back of the chair is found")])
@pytest.mark.parametrize("pitch_deg", [20, 50])
def test_walls_floor_and_furniture_make_no_objects(pitch_deg, roll_deg):
    room = (
        TABLE,
        FLOOR,
        box(0, 0.85, (6, 0.1, 3), WHITE, base=-0.75),
        box(-0.6, 0, (0.1, 6, 3), WHITE, base=-0.75),
        box(0.2, 0.5, (0.4, 0.04, 1.0), BLACK, base=-0.75),
        box(0.8, 0.3, (0.2, 0.2, 0.3), RED, base=-0.75),
    )
    view = render([CARTON, CAN], room=room, pitch_deg=pitch_deg, roll_deg=roll_deg, distance_m=1.0)
    assert_finds(view, CARTON, CAN)


def test_a_wall_that_the_table_stands_against_is_no_object():
    room = (TABLE, box(0, 0.2, (6, 0.1, 3), WHITE, base=-0.75))
    assert_finds(render([CARTON, CAN], room=room, pitch_deg=35), CARTON, CAN)


def test_a_small_table_wins_over_a_large_floor():
    room = (box(0, 0, (0.5, 0.35, 0.04), WHITE, base=-0.04), FLOOR)
    assert_finds(render([CARTON, CAN], room=room, distance_m=1.1, pitch_deg=70), CARTON, CAN)


def test_a_large_lid_is_not_taken_for_the_table():
    crate = box(0, 0, (0.42, 0.3, 0.1))
    assert_finds(render([crate], distance_m=0.65, pitch_deg=75), crate)


def test_the_target_frame_says_which_way_is_up_for_an_upside_down_camera():
    room = (TABLE, box(0, 0.3, (6, 0.1, 3), WHITE, base=-0.75))
    view = render([CARTON, CAN], room=room, pitch_deg=35, roll_deg=180)
    frame = replace(view.frame, target_from_camera=view.world_from_camera)
    assert_finds(replace(view, frame=frame), CARTON, CAN)


def hand(x, y, z):
    fingers = [
        rod((x - 0.04, y + each, z), (x - 0.12, y + 1.3 * each, max(z - 0.03, 0.009)), 0.017)
        for each in (-0.03, -0.01, 0.01, 0.03)
    ]
    return [box(x, y, (0.1, 0.08, 0.03), SKIN, base=z - 0.015), *fingers]


ARMS = {
    "hovering": [rod((0.8, -0.2, 0.25), (0.25, -0.1, 0.12), 0.07), *hand(0.21, -0.1, 0.12)],
    "lying": [rod((0.8, -0.2, 0.035), (0.25, -0.1, 0.035), 0.07), *hand(0.21, -0.1, 0.02)],
    "sleeve": [rod((0.8, -0.2, 0.3), (0.25, -0.1, 0.04), 0.08, BLUE), *hand(0.21, -0.1, 0.02)],
    "from across": [rod((0.3, 0.8, 0.3), (0.2, 0.05, 0.04), 0.07), ball(0.2, 0.02, 0.08, SKIN)],
    "robot from above": [
        rod((0.6, -0.2, 0.4), (0.2, -0.05, 0.3), 0.1, RED),
        cylinder(0.2, -0.05, 0.08, 0.18, BLACK, base=0.14),
        box(0.17, -0.05, (0.01, 0.02, 0.09), WHITE, base=0.05),
        box(0.23, -0.05, (0.01, 0.02, 0.09), WHITE, base=0.05),
    ],
    "robot from below": [
        rod((0.15, -0.7, 0.3), (0.15, -0.1, 0.2), 0.09, RED),
        cylinder(0.15, -0.08, 0.07, 0.14, BLACK, base=0.1),
    ],
}


@pytest.mark.parametrize("pitch_deg", [45, 65])
@pytest.mark.parametrize(
    "name", [missed(it, reason="a fist on the table") if it == "from across" else it for it in ARMS]
)
def test_an_arm_that_reaches_in_is_no_object(name, pitch_deg):
    view = render([CARTON, CAN, *ARMS[name]], pitch_deg=pitch_deg, noise_m=0.001)
    assert_finds(view, CARTON, CAN)


def test_a_thing_that_a_hand_touches_stays():
    can = cylinder(0.06, -0.1, 0.065, 0.12, GREEN)
    arm = [rod((0.8, -0.2, 0.2), (0.25, -0.1, 0.08), 0.07), *hand(0.21, -0.1, 0.08)]
    assert_finds(render([can, *arm]), can)


def test_things_inside_a_persons_box_stay():
    cardboard = box(0.25, 0.15, (0.1, 0.08, 0.06), SKIN)
    view = render([CARTON, CAN, cardboard, *ARMS["hovering"]])
    person = Detection((60.0, 20.0, 320.0, 230.0), "person", 0.99)
    assert_finds(view, CARTON, CAN, cardboard, detections=[person])


def test_a_thing_cut_off_by_the_pictures_edge_stays():
    things = [box(0.46, 0, (0.12, 0.08, 0.1)), cylinder(0, 0.33, 0.08, 0.3)]
    assert_finds(render(things), *things)


def test_holes_and_flying_pixels_make_no_objects():
    view = render([CARTON, CAN], size=(640, 480), noise_m=0.002)
    depth_m, random = view.frame.depth_m, np.random.default_rng(0)
    depth_m[:, 1:] = (depth_m[:, 1:] + depth_m[:, :-1]) / 2
    depth_m[random.random(depth_m.shape) < 0.1] = np.nan
    depth_m[random.random(depth_m.shape) < 0.005] *= 0.8
    assert_finds(view, CARTON, CAN)


@pytest.mark.parametrize("pitch_deg", [45, missed(60, reason="the cube scores too low")])
def test_a_gripper_around_a_thing_leaves_just_the_thing(pitch_deg):
    cube = box(0.2, -0.05, (0.04, 0.04, 0.04), BLUE)
    robot = [
        rod((0.6, -0.2, 0.4), (0.2, -0.05, 0.27), 0.1, RED),
        box(0.2, -0.05, (0.11, 0.05, 0.18), BLACK, base=0.1),
        *(box(x, -0.05, (0.01, 0.02, 0.09), WHITE, base=0.01) for x in (0.155, 0.245)),
    ]
    assert_finds(render([cube, *robot], pitch_deg=pitch_deg), cube)


@pytest.mark.parametrize(
    "hidden_m",
    [
        0.04,
        missed(0.06, reason="in int8, a pole whose foot is well hidden scores about 0.5"),
        missed(0.15, reason="a pole with neither end in sight scores 0.5 or less"),
    ],
)
def test_tall_things_that_leave_the_picture_are_not_arms(hidden_m):
    things = [
        box(-0.2, 0.2, (0.14, 0.1, 0.15), BLUE),
        cylinder(-0.2, 0.2, 0.07, 0.25, base=0.15),
        box(0.15, 0.15, (0.2, 0.05, hidden_m), RED),
        cylinder(0.15, 0.24, 0.07, 0.4),
    ]
    assert_finds(render(things), *things)


def test_a_fist_that_the_detector_reports_is_no_object():
    fist = ball(0.2, -0.1, 0.09, SKIN)
    view = render([CAN, fist])
    assert_finds(view, CAN, detections=[Detection(view.box_of(fist), "person", 0.9)])


@pytest.mark.parametrize("bend_m", [0.015, 0.03])
def test_a_table_that_the_camera_bends_at_one_corner_keeps_its_things(bend_m):
    far_can = cylinder(-0.35, 0.3, 0.065, 0.1)
    view = render([CARTON, CAN, far_can], noise_m=0.001)
    rows, columns = np.indices(view.owner.shape) / np.reshape(view.owner.shape, (2, 1, 1))
    view.frame.depth_m[:] -= 2 * bend_m * (rows + columns - 1.2).clip(min=0)
    assert_finds(view, CARTON, CAN, far_can)
