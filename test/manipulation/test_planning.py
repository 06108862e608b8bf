"""The robot's model and the search for paths, with no physics."""

import itertools

import numpy as np
import pytest

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.manipulation.planning.collision import CollisionChecker, Hand, Obstacles
from ref_memory_ros.manipulation.planning.paths import PathFinder, is_clear_route
from ref_memory_ros.manipulation.planning.robot_model import RobotModel, load_robot
from ref_memory_ros.sim.arm_models import description_of

SETTINGS, EMPTY = PickSettings(robot="panda"), Hand(0.08)
REST = np.array(SETTINGS.rest_angles_rad)
LEFT, RIGHT = (np.array([turn, 0.3, 0, -2.2, 0, 2.5, 0.785]) for turn in (0.9, -0.9))


def checker(*boxes_m, target_m=None):
    robot = load_robot(description_of("panda"), SETTINGS)
    obstacles = Obstacles(0.0, columns_m=np.reshape(boxes_m, (-1, 2, 3)), target_m=target_m)
    return robot, CollisionChecker(robot, robot.qpos({}), obstacles, SETTINGS.clearance_m)


def test_poses_are_in_the_base_frame_whatever_the_urdfs_root():
    # Franka's published ready pose has the flange at x = 0.307 and z = 0.590.
    tips_m = checker()[0].tool_pose(REST)[:3, 3]
    assert tips_m == pytest.approx((0.307, 0, 0.590 - SETTINGS.tool_offset_m), abs=0.002)


def test_the_table_the_elbow_and_the_arm_itself_all_count():
    is_clear = checker([(-0.3, 0.2, 0.5), (-0.1, 0.4, 0.7)])[1].rule(EMPTY, REST)
    assert is_clear(REST) and is_clear(LEFT)
    assert not is_clear(np.array([0, 1.0, 0, -2.0, 0, 3.0, 0.785]))
    assert not is_clear(REST + np.array([-0.9, 0, 0, 0, 0, 0, 0]))
    assert not is_clear(np.array([0, 0.2, 0, -3.05, 0, 1.2, 0.785]))


def test_what_is_held_counts():
    robot, _ = checker()
    pose = robot.tool_pose(LEFT)
    rod_m = pose[:3, 3] + np.array([(0, 0, 0), (0.01, 0, 0), (0, 0.01, 0), (0, 0, -0.1)])
    under_m = robot.tool_pose(RIGHT)[:3, 3] - (0, 0, 0.11)
    _, among = checker([under_m - 0.02, under_m + 0.02], target_m=rod_m)
    assert among.rule(EMPTY, REST)(RIGHT)
    assert not among.rule(Hand(0.01, pose), REST)(RIGHT)


def test_a_way_is_found_round_a_wall_too_tall_to_pass_over():
    robot, among = checker([(0.42, -0.02, 0.0), (0.9, 0.02, 1.2)])
    is_clear = among.rule(EMPTY, LEFT)
    assert not is_clear_route(np.array([LEFT, RIGHT]), is_clear)
    route_rad = PathFinder(robot, among, LEFT).route(LEFT, RIGHT, EMPTY)
    assert route_rad[[0, -1]] == pytest.approx(np.array([LEFT, RIGHT]))
    robot_tips_m = [
        robot.tool_pose(each)[:3, 3]
        for leg in itertools.pairwise(route_rad)
        for each in np.linspace(*leg, 200)
    ]
    assert max(x_m for x_m, y_m, _ in robot_tips_m if abs(y_m) < 0.02) < 0.4


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda urdf: urdf[:200], "cannot be used"),
        (lambda urdf: urdf.replace("panda_joint3", "elbow"), "no joint 'panda_joint3'"),
        (lambda urdf: urdf.replace("package://example-robot-data", "package://gone"), "not here"),
        (lambda urdf: urdf.replace("collision>", "visual>"), "no collision shapes"),
    ],
)
def test_a_urdf_that_cannot_serve_is_refused_with_the_cause(change, cause):
    with pytest.raises(ModelError, match=cause):
        RobotModel(change(description_of("panda")), SETTINGS)


def test_the_palm_keeps_a_centimetre_from_a_neighbour_whose_far_edge_is_seen_short():
    robot, _ = checker()
    tips_m = robot.tool_pose(np.array([0, 0.3, 0, -2.2, 0, 2.5, 0.785]))[:3, 3]
    for gap_m, is_clear in ((0.007, False), (0.02, True)):
        low_m = np.array([tips_m[0] - 0.02, SETTINGS.palm_radius_m + gap_m, 0])
        _, among = checker([low_m, low_m + np.array([0.04, 0.04, tips_m[2] + 0.07])])
        rule = among.rule(EMPTY, REST, is_near=True)
        assert rule(np.array([0, 0.3, 0, -2.2, 0, 2.5, 0.785])) == is_clear
