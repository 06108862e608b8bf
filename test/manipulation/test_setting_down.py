"""Putting things on, in and by others, and keeping clear of all that the camera sees."""

import numpy as np
import pytest
from pick_rig import BALL, BOWL, BOX, CAN, MUG, PLATE

from ref_memory_ros.manipulation.outcome import PickCode, Stage
from ref_memory_ros.manipulation.sighting import Destination, Sighting
from ref_memory_ros.sim.contacts import TABLE
from ref_memory_ros.sim.placement import TablePose, gap_m
from ref_memory_ros.sim.room import TABLE_Z_M

pytestmark = pytest.mark.slow


@pytest.fixture
def laid(make_rig):
    def lay(places, scans=False, robot="ur5", **options):
        rig = make_rig(list(places), robot, scans, **options)
        rig.world.arrange({name: TablePose(*place) for name, place in places.items()})
        return rig

    return lay


@pytest.mark.parametrize("support", [pytest.param(PLATE, marks=pytest.mark.quick), BOX])
def test_a_can_is_stood_on_another_thing(laid, support):
    rig = laid({CAN: (0.62, -0.15), support: (0.65, 0.12)})
    assert rig.place(CAN, "on", support).ok and not rig.bumps(CAN)
    assert rig.rests_on(CAN) == {support}


def test_a_held_thing_is_put_next_to_another(laid):
    rig = laid({CAN: (0.6, -0.2), BOX: (0.65, 0.15), BALL: (0.65, 0.03)}, scans=True)
    assert rig.place(None, "by", BOX).code is PickCode.NOT_HOLDING
    assert rig.pick(CAN).ok and rig.place(None, "by", BOX).ok and not rig.bumps(CAN)
    assert 0.01 < gap_m(rig.world.corners_m(CAN), rig.world.corners_m(BOX)) < 0.09
    assert rig.rests_on(CAN) == {TABLE}


def test_a_thing_is_put_at_a_point_and_then_offered(laid):
    rig = laid({CAN: (0.6, -0.15)})
    assert rig.place(CAN, "at", (0.7, 0.1, TABLE_Z_M)).ok
    assert rig.world.center_m(CAN)[:2] == pytest.approx((0.7, 0.1), abs=0.01)
    assert rig.place(CAN, "person").holding
    assert rig.hand_m() == pytest.approx(rig.settings.hand_over_position_m, abs=0.01)


def test_a_free_spot_is_found_when_its_own_place_is_taken(laid):
    rig = laid({CAN: (0.6, -0.1), BALL: (0.6, 0.15)}, scans=True, lift_height_m=0.2)
    assert rig.pick(CAN).ok
    rig.world.arrange({BALL: TablePose(0.6, -0.1)})
    assert rig.place(None, "free").ok and not rig.bumps(CAN)
    assert rig.rests_on(CAN) == {TABLE}


@pytest.mark.parametrize(
    ("relation", "where"), [("on", BALL), ("in", BOX), ("at", (0.65, 0.15, TABLE_Z_M))]
)
def test_nothing_is_picked_for_a_place_that_cannot_take_it(laid, relation, where):
    rig = laid({CAN: (0.6, -0.2), BOX: (0.65, 0.15), BALL: (0.65, 0.0)})
    assert rig.place(CAN, relation, where).code is PickCode.NO_ROOM
    assert rig.stages == [Stage.PLAN]


def test_an_incomplete_destination_is_refused(laid):
    rig = laid({CAN: (0.6, -0.2)})
    for destination in (Destination("on"), Destination("at", point_m=np.full(3, np.nan))):
        assert rig.picker.place(destination, rig.look_at(CAN)).code is PickCode.INVALID_GOAL


def test_a_bowl_that_was_moved_is_found_again_and_one_that_is_gone_gets_nothing(laid):
    rig = laid({BALL: (0.6, -0.2), BOWL: (0.6, 0.2)}, scans=True, look_timeout_s=1.0)
    assert rig.pick(BALL).ok
    rig.during(Stage.CARRY, lambda: rig.world.hide(BOWL), after_s=0.0)
    assert (rig.place(None, "in", BOWL).code, rig.world.lifted()) == (PickCode.OBJECT_GONE, [BALL])
    rig.world.arrange({BOWL: TablePose(0.65, -0.05)})
    assert rig.picker.resume().ok
    assert rig.rests_on(BALL) == {BOWL}


def test_what_perception_did_not_report_is_an_obstacle_too(laid):
    def bumps(scans):
        rig = laid({BALL: (0.6, 0.0), CAN: (0.6, 0.1), "black_can": (0.6, -0.1)}, scans)
        ball = rig.look_at(BALL)().target
        result = rig.pick(lambda: Sighting(ball, [], rig.world.time_s))
        assert result.ok or not scans
        return rig.bumps(BALL)

    assert bumps(scans=False) and not bumps(scans=True)


def test_an_arm_over_the_target_keeps_the_robot_still(laid):
    rig = laid({CAN: (0.6, 0.0)}, scans=True)
    seen = rig.look_at(CAN)()
    rig.world.reach_in(rig.world.center_m(CAN) + np.array([0, 0, 0.12]))
    assert rig.pick(lambda: seen).code is PickCode.BLOCKED
    assert rig.stages == [Stage.PLAN]


def test_a_mug_is_lifted_by_its_wall_where_its_body_is_too_wide(laid):
    rig = laid({MUG: (0.65, 0.0)}, robot="panda", gripper_open_m=0.06, gripper_open_position=0.03)
    assert rig.pick(MUG).ok and rig.world.lifted() == [MUG] and not rig.bumps(MUG)
    assert rig.world.controllers.gripper.gap_m() < 0.01


def test_a_thing_that_was_gripped_but_not_yet_lifted_can_be_sent_elsewhere(laid):
    rig = laid({CAN: (0.62, -0.15), PLATE: (0.65, 0.12)}, scans=True)
    rig.during(Stage.CLOSE, rig.cancel, after_s=0.0)
    assert rig.pick(CAN).code is PickCode.CANCELLED
    rig.cancelled = False
    assert rig.place(None, "on", PLATE).ok and rig.rests_on(CAN) == {PLATE}
