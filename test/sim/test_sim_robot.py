import mujoco
import numpy as np
import pytest

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.settings.arm import Side
from ref_memory_ros.sim.world import World


@pytest.fixture
def world(cached_simulator: None) -> World:
    return World([])


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_hand_goes_where_ik_says(world: World, side: Side) -> None:
    limb = world.robot.limbs[side]
    goal = limb.endpoint_state().base_from_hand
    goal[:3, 3] = (0.65, 0.0, 0.0)
    angles_rad = limb.solve_ik(goal)
    assert angles_rad is not None
    for _ in range(60):
        limb.command_joints(angles_rad)
        world.step(0.1)
    np.testing.assert_allclose(limb.endpoint_state().base_from_hand, goal, atol=0.002)
    goal[0, 3] = 2.0
    assert limb.solve_ik(goal) is None


def test_the_arm_keeps_to_the_speed_ratio_and_halts_when_commands_stop(world: World) -> None:
    limb = world.robot.limbs["left"]
    start_rad = limb.joint_state().angles_rad
    limb.set_speed_ratio(0.2)
    limb.set_command_timeout(0.5)
    limb.command_joints(start_rad + np.eye(7)[0])
    world.step(3.0)
    assert (limb.joint_state().angles_rad - start_rad)[0] == pytest.approx(1.5 * 0.2 * 0.5, 0.05)


def test_a_stopped_robot_cannot_be_enabled_or_moved(world: World) -> None:
    limb = world.robot.limbs["left"]
    start_rad = limb.joint_state().angles_rad
    world.robot.press_stop()
    world.robot.set_enabled(True)
    limb.command_joints(start_rad + 0.5)
    world.step(0.5)
    assert world.robot.state().stopped and not world.robot.state().enabled
    assert limb.joint_state().angles_rad == pytest.approx(start_rad, abs=0.001)


def test_the_gripper_needs_calibration_and_speaks_percent(world: World) -> None:
    gripper = world.robot.limbs["right"].gripper
    for command, percent in [("go", 0), ("calibrate", 100), ("go", 40), ("release", 100)]:
        gripper.command(command, {"position": 40})
        world.step(1.5)
        assert gripper.position_percent() == pytest.approx(percent, abs=1)
    gripper.command("grip", {}, sequence=7)
    world.step(1.5)
    state = gripper.state()
    assert state.missed and not state.gripping and state.command_sequence == 7


def pad_gap_m(world: World) -> float:
    """The distance between the boxes that the left hand's fingertips collide as."""
    model, data = world._model, world._data
    pads = [model.body(f"l_gripper_{finger}_finger_tip").geomadr[0] for finger in "lr"]
    assert (model.geom_type[pads] == mujoco.mjtGeom.mjGEOM_BOX).all()
    apart_m = np.linalg.norm(np.subtract(*data.geom_xpos[pads]))
    return float(apart_m - model.geom_size[pads, 1].sum())


def test_the_default_settings_describe_the_default_fingers(world: World) -> None:
    settings, gripper = PickSettings(), world.robot.limbs["left"].gripper
    for command, gap_m in (
        ("calibrate", settings.gripper_open_m),
        ("grip", settings.gripper_closed_m),
    ):
        gripper.command(command, {})
        world.step(1.5)
        assert pad_gap_m(world) == pytest.approx(gap_m, abs=0.0002)


def test_bad_commands_never_reach_the_physics(world: World) -> None:
    limb = world.robot.limbs["left"]
    with pytest.raises(InputError):
        limb.command_joints(np.full(7, np.nan))
    with pytest.raises(InputError):
        limb.gripper.command("go", {"position": float("nan")})
    with pytest.raises(InputError):
        limb.gripper.command("squeeze", {})
