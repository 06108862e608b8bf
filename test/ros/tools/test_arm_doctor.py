"""`doctor --arm`, against the simulator."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hosted import hosted
from ros_tools import PATIENCE_S
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.settings.arm_presets import cell_parameters
from ref_memory_ros.core.settings.nodes import PerceptionNodeSettings, PickNodeSettings
from ref_memory_ros.manipulation.arm import Trajectory
from ref_memory_ros.manipulation.drivers.control_link import Tolerances
from ref_memory_ros.manipulation.planning.kinematics import InverseKinematics
from ref_memory_ros.manipulation.planning.robot_model import TOOL, load_robot
from ref_memory_ros.ros.nodes.simulator.node import SimulatorNode
from ref_memory_ros.ros.tools.calibration_checks import check_calibration
from ref_memory_ros.ros.tools.doctor import examine


@pytest.fixture(scope="module")
def host():
    with hosted(robot="panda", use_sim_time=True, wait_for_nodes=False, camera_rate_hz=1.0) as host:
        host.world = host.start(SimulatorNode).world
        host.parked = host.world.frame(), host.world.controllers.positions()
        jog_over_the_table(host.world)
        yield host


def jog_over_the_table(world):
    robot = load_robot(world.controllers.description, world.settings)
    rest_rad = np.array(world.settings.rest_angles_rad)
    pose = robot.tool_pose(rest_rad)
    pose[:3, 3] = 0.62, 0.0, 0.0
    angles_rad = np.array(
        [rest_rad, InverseKinematics(robot.model, TOOL, robot.indices).solve(pose, rest_rad)]
    )
    path = Trajectory(np.array([0, 1.0]), angles_rad, np.zeros_like(angles_rad))
    world.controllers.arm.send(world.settings.joint_names, path, Tolerances(0, 0, 0))
    world.step(1.5)


def checked(host, frame, base_from_camera, positions):
    description, settings = host.world.controllers.description, host.world.settings
    return check_calibration(frame, base_from_camera, description, settings, positions)


def by_subject(findings):
    return {subject: (verdict, text) for subject, verdict, text in findings}


def examined(host, timeout_s, **given):
    arm = PickNodeSettings.model_validate(cell_parameters("panda") | given)
    with ThreadPoolExecutor(1) as worker:
        findings = worker.submit(examine, PerceptionNodeSettings(), timeout_s, arm)
        host.until(findings.done)
    return by_subject(findings.result())


def test_a_sound_arm_passes_and_is_not_moved(host):
    before_m = host.world.fingertips_m()
    found = examined(host, PATIENCE_S)
    subjects = ("URDF", "joints", "actions", "calibration", "table", "gripper")
    assert [found[each][0] for each in subjects] == ["ok"] * len(subjects), found
    assert "takes GripperCommand" in found["actions"][1]
    assert np.linalg.norm(host.world.fingertips_m() - before_m) < 0.001


def test_the_preset_of_another_arm_is_found_out(host):
    found = examined(host, 3, robot="ur")
    assert [found[each][0] for each in ("URDF", "joints", "actions")] == ["fault"] * 3
    assert "scaled_joint_trajectory_controller" in found["actions"][1]


@pytest.mark.parametrize("shift_m", [(0.04, 0, 0), (-0.04, 0, 0), (0, 0.04, 0), (0, 0, 0.04)])
def test_a_shifted_camera_sees_a_level_table_and_the_gripper_elsewhere(host, shift_m):
    frame = host.world.frame()
    wrong = frame.target_from_camera.copy()
    wrong[:3, 3] += shift_m
    positions = host.world.controllers.positions()
    table, gripper = checked(host, frame, wrong, positions)
    assert (table.verdict, gripper.verdict) == ("ok", "fault")
    assert abs(int(gripper.text.split()[3]) - 40) <= 10, gripper.text


def test_a_tilted_camera_sees_the_table_slope_and_a_parked_gripper_is_only_a_note(host):
    frame, positions = host.parked
    wrong = frame.target_from_camera.copy()
    wrong[:3, :3] = Rotation.from_euler("x", 3, degrees=True).as_matrix() @ wrong[:3, :3]
    table, gripper = checked(host, frame, wrong, positions)
    assert table.verdict == "fault" and abs(float(table.text.split()[2]) - 3) < 0.3
    assert gripper.verdict == "note"
