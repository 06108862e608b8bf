"""Finds collision-free joint paths: straight ones for the hand, and free ones by OMPL."""

import itertools
from collections.abc import Iterator

import numpy as np

from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.planning.collision import CollisionChecker, Hand, IsClear
from ref_memory_ros.manipulation.planning.kinematics import InverseKinematics
from ref_memory_ros.manipulation.planning.robot_model import TOOL, RobotModel

UP = np.array([0.0, 0.0, 1.0])
_STEP_M, _FARTHEST_M, _CHECK_RAD = 0.01, 0.4, 0.02
_MAX_JUMP_RAD = 0.25
"""A larger change in one step means that the arm is near a singularity, where it would swing."""
_MAX_TILT_RAD = 0.5
"""How far a carried thing may lean."""
_TURNS_RAD = np.radians(np.arange(-180, 181, 15))
_SEARCH_S, _ROAM_RAD = 3.0, 1.2


class PathFinder:
    """Paths among one set of obstacles. A path is N x joints, with a row for each waypoint.

    Args:
        robot: The robot.
        checker: The same robot among the obstacles.
        start_rad: Where its arm is now.
    """

    def __init__(self, robot: RobotModel, checker: CollisionChecker, start_rad: Floats) -> None:
        self.robot, self.checker, self.start_rad = robot, checker, start_rad
        self._ik = InverseKinematics(robot.model, TOOL, robot.indices)

    def solutions(self, pose: Floats) -> Iterator[Floats]:
        """Give distinct angles that put the tool at a 4x4 pose, the likest to the present first."""
        found_rad: list[Floats] = []
        for seed_rad in self._seeds(pose):
            if (solved_rad := self._ik.solve(pose, seed_rad)) is None:
                return
            if not any(np.allclose(solved_rad, each, atol=0.1) for each in found_rad):
                found_rad.append(solved_rad)
                yield solved_rad

    def _seeds(self, pose: Floats) -> Iterator[Floats]:
        """The present angles if the tool is near; then the rest pose, turned to face the goal."""
        now = self.robot.tool_pose(self.start_rad)
        if np.linalg.norm(now[:3, 3] - pose[:3, 3]) < 0.2 and now[:3, 1] @ pose[:3, 1] > 0.7:
            yield self.start_rad
        rest_rad = np.array(self.robot.settings.rest_angles_rad)
        for joint, miss in (
            (0, lambda tool: np.linalg.norm(tool[:3, 3] - pose[:3, 3])),
            (-1, lambda tool: -tool[:3, 1] @ pose[:3, 1]),
        ):
            turned_rad = np.tile(rest_rad, (len(_TURNS_RAD), 1))
            turned_rad[:, joint] += _TURNS_RAD
            within_rad = np.clip(turned_rad, *(self.robot.limits_rad + np.array([[0.1], [-0.1]])))
            rest_rad = min(within_rad, key=lambda each: miss(self.robot.tool_pose(each)))
        yield rest_rad
        if len(rest_rad) > 6:  # Such an arm can swing its elbow out of the way.
            for swing_rad in (0.5, -0.5, 1.0, -1.0):
                swung_rad = rest_rad.copy()
                swung_rad[[0, 2]] += (-0.7 * swing_rad, swing_rad)
                yield np.clip(swung_rad, *self.robot.limits_rad)

    def withdrawal(
        self, from_rad: Floats, direction: Floats, wanted_m: float, hand: Hand, is_arrival: bool
    ) -> Floats | None:
        """Find the straight line from among the things out to where the arm may travel.

        Args:
            from_rad: The angles at the line's inner end.
            direction: The unit vector along which the hand leaves.
            wanted_m: The line's length. It is longer if need be, and shorter if the arm must stop.
            hand: What the gripper does meanwhile.
            is_arrival: The arm will come in along the line, so the inner end must be clear too.

        Returns:
            The path outwards, or None if there is none.
        """
        may_pass = self.checker.rule(hand, self.start_rad if is_arrival else from_rad, True)
        if not may_pass(from_rad):
            return None
        rest_rad = np.array(self.robot.settings.rest_angles_rad)
        may_travel = self.checker.rule(Hand(hand.gap_m, hand.grasp_pose), rest_rad)
        pose, path_rad = self.robot.tool_pose(from_rad), [from_rad]
        for distance_m in np.arange(0, _FARTHEST_M, _STEP_M):
            if distance_m >= wanted_m and may_travel(path_rad[-1]):
                break
            pose[:3, 3] += _STEP_M * direction
            next_rad = self._ik.solve(pose, path_rad[-1])
            is_smooth = next_rad is not None and np.allclose(
                next_rad, path_rad[-1], 0, _MAX_JUMP_RAD
            )
            if next_rad is None or not (is_smooth and may_pass(next_rad)):
                break
            path_rad.append(next_rad)
        return np.array(path_rad) if may_travel(path_rad[-1]) or not is_arrival else None

    def route(self, from_rad: Floats, to_rad: Floats, hand: Hand) -> Floats | None:
        """Find a way between two sets of angles, as the corners of straight lines in joint space.

        A thing that is held stays nearly upright. It gives None if no way is found in 3 s.
        """
        is_clear = self._upright(self.checker.rule(hand, from_rad), hand, from_rad)
        if not is_clear(to_rad):
            return None
        for corners_rad in self._plain_routes(from_rad, to_rad):
            if is_clear_route(np.array(corners_rad), is_clear):
                return np.array(corners_rad)
        return self._search(from_rad, to_rad, is_clear)

    def _upright(self, is_clear: IsClear, hand: Hand, from_rad: Floats) -> IsClear:
        if hand.grasp_pose is None:
            return is_clear
        up_in_tool = hand.grasp_pose[2, :3]

        def uprightness(angles_rad: Floats) -> float:
            return float(self.robot.tool_pose(angles_rad)[2, :3] @ up_in_tool)

        least = min(np.cos(_MAX_TILT_RAD), uprightness(from_rad))
        return lambda angles_rad: uprightness(angles_rad) >= least and is_clear(angles_rad)

    def _plain_routes(self, from_rad: Floats, to_rad: Floats) -> Iterator[list[Floats]]:
        """Those that a bystander expects: direct, or over the top."""
        yield [from_rad, to_rad]
        for rise_m in (0.1, 0.2):
            raised = [self._raised(each, rise_m) for each in (from_rad, to_rad)]
            yield [from_rad, *(each for each in raised if each is not None), to_rad]

    def _raised(self, angles_rad: Floats, rise_m: float) -> Floats | None:
        pose = self.robot.tool_pose(angles_rad)
        pose[2, 3] += rise_m
        return self._ik.solve(pose, angles_rad)

    def _search(self, from_rad: Floats, to_rad: Floats, is_clear: IsClear) -> Floats | None:
        # Most paths need no search, and OMPL's bindings may print warnings as Python exits.
        from ompl import base, geometric, util

        count, ends_rad = len(from_rad), np.array([from_rad, to_rad])
        space, bounds = base.RealVectorStateSpace(count), base.RealVectorBounds(count)
        roam_rad = np.array([ends_rad.min(0) - _ROAM_RAD, ends_rad.max(0) + _ROAM_RAD])
        # An arm that stands a hair past a limit must be able to leave.
        allowed_rad = np.vstack([np.clip(roam_rad, *self.robot.limits_rad), ends_rad])
        for joint, angles_rad in enumerate(allowed_rad.T):
            bounds.setLow(joint, angles_rad.min())
            bounds.setHigh(joint, angles_rad.max())
        space.setBounds(bounds)
        util.setLogLevel(util.LOG_NONE)
        setup, start, goal = geometric.SimpleSetup(space), space.allocState(), space.allocState()
        start[0:count], goal[0:count] = ends_rad.tolist()
        setup.setStartAndGoalStates(start, goal)
        setup.setStateValidityChecker(lambda state: bool(is_clear(np.array(state[0:count]))))
        information = setup.getSpaceInformation()
        information.setStateValidityCheckingResolution(_CHECK_RAD / space.getMaximumExtent())
        setup.setPlanner(geometric.RRTConnect(information))
        setup.solve(_SEARCH_S)
        if not setup.haveExactSolutionPath():
            return None
        path = setup.getSolutionPath()
        for shorten in ("reduceVertices", "partialShortcutPath", "reduceVertices"):
            getattr(setup.getPathSimplifier(), shorten)(path)
        return np.array([state[0:count] for state in path.getStates()])


def is_clear_route(corners_rad: Floats, is_clear: IsClear) -> bool:
    """Whether the test holds all along the straight lines between these joint angles."""
    for from_rad, to_rad in itertools.pairwise(corners_rad):
        steps = int(np.linalg.norm(to_rad - from_rad) / _CHECK_RAD) + 2
        if not all(map(is_clear, np.linspace(from_rad, to_rad, steps))):
            return False
    return True
