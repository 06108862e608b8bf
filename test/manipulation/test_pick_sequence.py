"""The shipped picker and driver, on real physics, seeing only what the camera sees."""

from dataclasses import replace

import numpy as np
import pytest
from pick_rig import BALL, BOX, CAN, MUG, NAMES, MakeRig, Rig

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Box3D
from ref_memory_ros.manipulation.outcome import PickCode, PickResult, Stage
from ref_memory_ros.manipulation.sighting import Look, Sighting
from ref_memory_ros.sim.placement import TablePose
from ref_memory_ros.sim.room import TABLE_Z_M

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "side"),
    [
        pytest.param(MUG, "left", marks=pytest.mark.quick),
        (CAN, "right"),
        (BOX, "right"),
        (BALL, "left"),
    ],
)
def test_lifts_the_target_and_disturbs_nothing_else(
    make_rig: MakeRig, name: str, side: str
) -> None:
    rig = make_rig(side=side)
    others_m = {other: rig.world.center_m(other) for other in NAMES if other != name}
    result = rig.pick(name)
    rig.world.step(10.0)
    assert result.ok and result.holding
    assert rig.world.lifted() == [name]
    assert rig.stages == list(Stage)[: list(Stage).index(Stage.CHECK) + 1]
    for other, before_m in others_m.items():
        assert rig.world.center_m(other) == pytest.approx(before_m, abs=0.003)


def test_two_successive_picks_both_finish(make_rig: MakeRig) -> None:
    rig = make_rig(after_lift="put_down")
    rest_m, lifted = rig.hand_m(), set()
    rig.link.on_tick = lambda: lifted.update(rig.world.lifted())
    for name in (MUG, BOX):
        before_m = rig.world.center_m(name)
        result = rig.pick(name)
        assert result.ok and not result.holding
        assert rig.world.center_m(name) == pytest.approx(before_m, abs=0.01)
        assert rig.hand_m() == pytest.approx(rest_m, abs=0.01)
    assert lifted == {MUG, BOX}


def test_no_pick_starts_while_something_is_held(rig: Rig) -> None:
    assert rig.pick(MUG).ok
    assert rig.pick(CAN).code is PickCode.ALREADY_HOLDING
    assert rig.world.lifted() == [MUG]
    assert rig.picker.put_down().ok
    assert rig.picker.put_down().code is PickCode.NOT_HOLDING
    assert rig.pick(CAN).ok


def test_hand_over_waits_for_release_and_only_friction_holds(make_rig: MakeRig) -> None:
    rig = make_rig(after_lift="hand_over")
    assert rig.pick(CAN).holding
    assert rig.hand_m() == pytest.approx(PickSettings().hand_over_position_m, abs=0.01)
    assert rig.picker.release().ok
    assert CAN not in rig.world.lifted()


def test_an_object_offered_in_vain_goes_back_to_its_place(make_rig: MakeRig) -> None:
    rig = make_rig(after_lift="hand_over")
    before_m = rig.world.center_m(MUG)
    assert rig.pick(MUG).ok and rig.picker.put_down().ok
    assert rig.world.center_m(MUG) == pytest.approx(before_m, abs=0.01)


def test_a_grip_too_weak_for_the_weight_is_a_miss(make_rig: MakeRig) -> None:
    result = make_rig(grip_force_percent=3, retries=0).pick(CAN)
    assert (result.code, result.stage) == (PickCode.GRASP_MISSED, Stage.CHECK)


def test_it_looks_again_before_a_retry(make_rig: MakeRig) -> None:
    rig = make_rig([MUG])
    rig.world.arrange({MUG: TablePose(0.6, -0.1)})
    rig.during(Stage.DESCEND, lambda: rig.world.arrange({MUG: TablePose(0.6, 0.15)}))
    assert rig.pick(MUG).ok
    assert rig.stages.count(Stage.CLOSE) == 2
    assert rig.world.lifted() == [MUG]


def test_a_target_moved_during_the_approach_is_followed(rig: Rig) -> None:
    rig.during(Stage.APPROACH, lambda: rig.world.swap(CAN, BALL))
    assert rig.pick(CAN).ok
    assert rig.stages.count(Stage.CLOSE) == 1
    assert rig.world.lifted() == [CAN]


def test_it_does_not_descend_on_a_target_that_is_gone(make_rig: MakeRig) -> None:
    rig = make_rig(look_timeout_s=0.5)
    rig.during(Stage.APPROACH, lambda: rig.world.hide(MUG))
    assert rig.pick(MUG).code is PickCode.OBJECT_GONE
    assert Stage.DESCEND not in rig.stages


def test_it_does_not_descend_when_the_camera_has_frozen(rig: Rig) -> None:
    sighting = rig.look_at(MUG)()
    result = rig.pick(lambda: sighting)
    assert (result.code, result.stage) == (PickCode.STALE_POSE, Stage.LOOK)


@pytest.mark.quick
@pytest.mark.parametrize("stamp_s", [-60.0, 1.7e9, float("nan")])
def test_a_stale_pose_moves_nothing(rig: Rig, stamp_s: float) -> None:
    sighting = rig.look_at(MUG)()
    assert sighting is not None
    assert rig.pick(lambda: replace(sighting, stamp_s=stamp_s)).code is PickCode.STALE_POSE
    assert rig.stages == [Stage.PLAN]


def test_an_object_beyond_the_arm_moves_nothing(make_rig: MakeRig) -> None:
    rig = make_rig([CAN])
    rig.world.arrange({CAN: TablePose(0.98, -0.33)})
    assert rig.pick(CAN).code is PickCode.UNREACHABLE
    assert rig.stages == [Stage.PLAN]


def test_a_cancel_while_the_fingers_close_still_counts_as_holding(rig: Rig) -> None:
    rig.during(Stage.CLOSE, rig.cancel, after_s=0.0)
    result = rig.pick(MUG)
    assert (result.code, result.stage, result.holding) == (PickCode.CANCELLED, Stage.CLOSE, True)
    rig.cancelled = False
    assert rig.pick(CAN).code is PickCode.ALREADY_HOLDING


def beside_a_tower(rig: Rig, shift_m: float, stage: Stage) -> tuple[Look, Box3D]:
    """From this stage on, the camera also sees something 25 cm tall near the mug."""
    seen = rig.look_at(MUG)()
    assert seen is not None
    x_m, y_m, _ = seen.target.center_m
    tower = Box3D(np.array([x_m, y_m + shift_m, TABLE_Z_M + 0.125]), np.array([0.04, 0.04, 0.25]))

    def look() -> Sighting:
        return Sighting(seen.target, [tower] if stage in rig.stages else [], rig.world.time_s)

    return look, tower


def nearest_pass_m(rig: Rig, tower: Box3D) -> list[float]:
    gaps_m: list[float] = []
    rig.link.on_tick = lambda: gaps_m.append(tower.distance_m(rig.hand_m()))
    return gaps_m


def test_what_came_during_the_approach_is_kept_clear_of(make_rig: MakeRig) -> None:
    rig = make_rig([MUG])
    look, tower = beside_a_tower(rig, 0.11, Stage.LOOK)
    gaps_m = nearest_pass_m(rig, tower)
    assert rig.pick(look).ok and rig.picker.put_down().ok
    assert min(gaps_m[len(gaps_m) // 2 :]) > 0.03


def test_a_release_among_the_objects_backs_out_and_goes_round_them(make_rig: MakeRig) -> None:
    rig = make_rig([MUG])
    rest_m, (look, tower) = rig.hand_m(), beside_a_tower(rig, 0.15, Stage.PLAN)
    way_m = []
    rig.link.on_tick = lambda: way_m.append(rig.hand_m())

    def is_low() -> bool:
        is_descending = Stage.DESCEND in rig.stages
        return is_descending and bool(rig.hand_m()[2] < rig.world.center_m(MUG)[2] + 0.03)

    assert rig.picker.pick(look, rig.stages.append, is_low).stage is Stage.DESCEND
    low_m, steps_in = rig.hand_m(), len(way_m)
    assert rig.picker.release().ok
    assert rig.hand_m() == pytest.approx(rest_m, abs=0.01)
    assert min(map(tower.distance_m, [low_m, *way_m])) > 0.03 and not rig.bumps()
    aside_m = next(each for each in way_m[steps_in:] if np.linalg.norm((each - low_m)[:2]) > 0.01)
    assert aside_m[2] > rig.world.corners_m(MUG)[:, 2].max() + 0.01


def test_an_emergency_stop_ends_the_pick_for_good(rig: Rig) -> None:
    rig.during(Stage.APPROACH, rig.world.robot.press_stop, after_s=1.0)
    result = rig.pick(MUG)
    assert (result.code, result.stage) == (PickCode.ROBOT_DISABLED, Stage.APPROACH)
    rig.world.robot.reset()
    assert rig.pick(MUG).code is PickCode.ROBOT_DISABLED
    rig.world.robot.set_enabled(True)
    assert rig.drift_m() < 0.03
    assert rig.pick(MUG).ok


def test_an_obstructed_arm_halts(rig: Rig) -> None:
    rig.during(Stage.APPROACH, lambda: rig.link.set_speed_ratio(0.0))
    result = rig.pick(MUG)
    assert result.code is PickCode.TIMEOUT and "behind" in result.message


def test_gripper_commands_that_the_bridge_loses_are_repeated(
    rig: Rig, monkeypatch: pytest.MonkeyPatch
) -> None:
    send = rig.link.command_gripper
    monkeypatch.setattr(
        rig.link, "command_gripper", lambda *command: rig.world.time_s > 1.5 and send(*command)
    )
    assert rig.pick(MUG).ok


def test_a_second_request_is_refused_while_one_runs(rig: Rig) -> None:
    second: list[PickResult] = []
    rig.during(Stage.APPROACH, lambda: second.append(rig.pick(CAN)))
    assert rig.pick(MUG).ok
    assert second[0].code is PickCode.BUSY
