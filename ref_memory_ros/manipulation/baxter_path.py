"""Straight hand moves as joint angles, through Baxter's IK service."""

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.arm import HandPose
from ref_memory_ros.manipulation.baxter_link import BaxterLink
from ref_memory_ros.manipulation.outcome import PickCode, PickError

_STEP_M = 0.03
_STEP_RAD = 0.2
_NO_TURN_RAD = 0.1
_WOUND_UP_RAD = 2.0
_MAX_JUMP_RAD = 0.6
"""A larger change in one step means that IK flipped the elbow or wrist: the hand would swing."""


def hand_pose(base_from_hand: Floats) -> HandPose:
    """The position and closing direction of a 4x4 pose."""
    x_m, y_m, z_m = base_from_hand[:3, 3].tolist()
    return HandPose(x_m, y_m, z_m, float(np.arctan2(base_from_hand[1, 1], base_from_hand[0, 1])))


def _hand_matrix(pose: HandPose, near: Floats) -> Floats:
    """The 4x4 pose of a hand that points down, turned the shorter way from the pose `near`."""
    near_rad = hand_pose(near).yaw_rad
    yaw_rad = near_rad + (pose.yaw_rad - near_rad + np.pi / 2) % np.pi - np.pi / 2
    cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
    return np.array(
        [[-sin, cos, 0, pose.x_m], [cos, sin, 0, pose.y_m], [0, 0, -1, pose.z_m], [0, 0, 0, 1]]
    )


def straight_path(
    link: BaxterLink, angles_rad: Floats, start: Floats, pose: HandPose
) -> tuple[Floats, Floats]:
    """Solve the joint angles that take the hand along a straight line.

    A hand that has to turn takes the long way if the short one winds up the wrist. One that need
    not turn never does, since it may be among objects or holding one.

    Args:
        link: Solves the inverse kinematics.
        angles_rad: The seven joint angles at the start.
        start: The hand's 4x4 pose at those angles, in the base frame.
        pose: Where the hand is to go.

    Returns:
        N x 7 angles at even steps of the line, from `angles_rad` on, and the 4x4 pose at its end.

    Raises:
        PickError: With `UNREACHABLE`, if a step has no solution or would flip a joint.
    """
    goal = _hand_matrix(pose, start)
    goals = [goal]
    if abs(np.sin(pose.yaw_rad - hand_pose(start).yaw_rad)) > _NO_TURN_RAD:
        goals.append(goal * (-1, -1, 1, 1))
    solved = []
    for goal in goals:
        if (path_rad := _solve(link, angles_rad, start, goal)) is not None:
            solved.append((path_rad, goal))
            if abs(path_rad[-1, -1]) <= _WOUND_UP_RAD:
                break
    if not solved:
        raise PickError(
            PickCode.UNREACHABLE,
            f"The arm cannot take the hand straight to {np.round(pose[:3], 2).tolist()} m."
            " Move the object nearer, or use the other arm.",
        )
    return min(solved, key=lambda option: abs(option[0][-1, -1]))


def _solve(link: BaxterLink, angles_rad: Floats, start: Floats, goal: Floats) -> Floats | None:
    turns = Rotation.from_matrix(np.stack([start[:3, :3], goal[:3, :3]]))
    shift_m = goal[:3, 3] - start[:3, 3]
    turn_rad = (turns[0].inv() * turns[1]).magnitude()
    steps = int(max(np.linalg.norm(shift_m) / _STEP_M, turn_rad / _STEP_RAD)) + 1
    between = Slerp([0, 1], turns)
    path_rad = [angles_rad]
    for share in np.linspace(0, 1, steps + 1)[1:]:
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = between(share).as_matrix(), start[:3, 3] + share * shift_m
        solved_rad = link.solve_ik(pose, path_rad[-1])
        if solved_rad is None or not np.abs(solved_rad - path_rad[-1]).max() <= _MAX_JUMP_RAD:
            return None
        path_rad.append(solved_rad)
    return np.array(path_rad)
