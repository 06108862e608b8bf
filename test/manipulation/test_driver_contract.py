"""What every driver owes the picker, on real physics."""

import numpy as np
import pytest
from pick_rig import BALL, BOWL, BOX, CAN, MUG, Rig

from ref_memory_ros.core.settings.arm_presets import SIMULATED
from ref_memory_ros.manipulation.outcome import PickCode, Stage
from ref_memory_ros.manipulation.planning.robot_model import RobotModel

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("robot", SIMULATED)]


def test_it_puts_a_ball_in_a_bowl_within_the_joints_limits_and_parks(make_rig, robot, monkeypatch):
    rig, sent = make_rig([BALL, BOWL, BOX, MUG], robot), []
    follow, rest_m = rig.arm.follow, rig.hand_m()
    monkeypatch.setattr(rig.arm, "follow", lambda *call: (sent.append(call[0]), follow(*call)))
    result = rig.place(BALL, "in", BOWL)
    assert result.ok and not result.holding and not rig.bumps(BALL)
    assert rig.rests_on(BALL) == {BOWL}
    assert rig.hand_m() == pytest.approx(rest_m, abs=0.01)
    model = RobotModel(rig.arm.urdf(), rig.settings)
    assert len(sent) >= 6
    for path in sent:
        low_rad, high_rad = model.limits_rad
        assert (low_rad <= path.angles_rad).all() and (path.angles_rad <= high_rad).all()
        assert (np.abs(path.speeds_rad_s) <= 0.5001 * model.top_speeds_rad_s).all()
        accelerations = np.diff(path.speeds_rad_s, axis=0) / np.diff(path.times_s)[:, None]
        assert np.abs(accelerations).max() <= 1.1 * rig.settings.acceleration_rad_s2
        assert not path.speeds_rad_s[[0, -1]].any()


def test_a_stop_in_mid_path_leaves_it_still_and_a_later_pick_works(make_rig, robot):
    rig = make_rig([MUG, BOX], robot)
    rig.during(Stage.DESCEND, rig.cancel, after_s=0.6)
    assert rig.pick(BOX).code is PickCode.CANCELLED
    assert rig.drift_m() < 0.005
    rig.cancelled = False
    assert rig.pick(MUG).ok
    assert rig.world.lifted() == [MUG] and not rig.bumps(MUG)


def test_a_stop_keeps_the_grip_and_so_does_a_restarted_driver(make_rig, robot):
    rig = make_rig([CAN, BALL], robot)
    rig.during(Stage.LIFT, rig.cancel, after_s=0.7)
    result = rig.pick(CAN)
    assert result.code is PickCode.CANCELLED and result.holding
    assert rig.drift_m() < 0.01
    assert Rig(rig.world, rig.settings).pick(BALL).code is PickCode.ALREADY_HOLDING
    assert rig.world.lifted() == [CAN]


def test_closing_on_air_is_a_miss(make_rig, robot):
    rig = make_rig([CAN], robot, retries=0)
    rig.during(Stage.DESCEND, lambda: rig.world.hide(CAN))
    result = rig.pick(CAN)
    assert (result.code, result.stage) == (PickCode.GRASP_MISSED, Stage.CLOSE)
    assert not result.holding and rig.stages[-1] is Stage.RETREAT


def test_silence_in_mid_path_ends_with_the_arm_still(make_rig, robot):
    rig = make_rig([CAN], robot)
    rig.during(Stage.APPROACH, lambda: setattr(rig.link, "connected", False), after_s=0.3)
    result = rig.pick(CAN)
    assert (result.code, result.stage) == (PickCode.TIMEOUT, Stage.APPROACH)
    assert "joint_states" in result.message
    assert rig.drift_m() < 0.005


def test_it_halts_when_a_hand_comes_near(make_rig, robot):
    rig = make_rig([CAN], robot, scans=True)
    beside_m = rig.world.center_m(CAN) + np.array([0, 0.12, 0.06])
    rig.during(Stage.DESCEND, lambda: rig.world.reach_in(beside_m), after_s=0.0)
    result = rig.pick(CAN)
    assert (result.code, result.holding) == (PickCode.HAND_NEAR, False)
    assert rig.drift_m() < 0.005 and not rig.bumps()
