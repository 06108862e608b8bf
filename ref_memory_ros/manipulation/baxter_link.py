"""Baxter's topics and IK service for one arm, as plain Python. `{s}` is left or right."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ref_memory_ros.core.pick_settings import Side
from ref_memory_ros.core.types import Floats

JOINTS = ("s0", "s1", "e0", "e1", "w0", "w1", "w2")
TOP_SPEEDS_RAD_S = np.array([1.5, 1.5, 1.5, 1.5, 4.0, 4.0, 4.0])


def joint_names(side: Side) -> list[str]:
    """The arm's joints from shoulder to wrist, which is the order of every array of angles."""
    return [f"{side}_{joint}" for joint in JOINTS]


def rest_angles_rad(side: Side) -> Floats:
    """The hand points down beside the table, high above it."""
    mirror = 1.0 if side == "left" else -1.0
    return np.array([0.25 * mirror, -1.15, 0.0, 1.3, 0.0, 1.42, 0.0])


@dataclass(frozen=True)
class RobotState:
    """`AssemblyState`. Here and below, `stamp_s` is the time of arrival on the driver's clock."""

    stamp_s: float
    enabled: bool
    stopped: bool
    error: bool


@dataclass(frozen=True, eq=False)
class JointState:
    """The arm's part of a `sensor_msgs/JointState`."""

    stamp_s: float
    angles_rad: Floats


@dataclass(frozen=True, eq=False)
class EndpointState:
    """`EndpointState`. The hand's z runs out along the fingers, which close along its y."""

    stamp_s: float
    base_from_hand: Floats


@dataclass(frozen=True)
class GripperState:
    """`EndEffectorState`. Its flags have three values; only `STATE_TRUE` (1) is True here."""

    stamp_s: float
    calibrated: bool
    moving: bool
    gripping: bool
    missed: bool
    error: bool
    command_sequence: int


class BaxterLink(Protocol):
    """A state method gives the newest message, or None before the first; it does not wait."""

    def robot_state(self) -> RobotState | None:
        """`/robot/state`."""

    def joint_state(self) -> JointState | None:
        """`/robot/joint_states`: the newest message that names this arm's joints."""

    def endpoint_state(self) -> EndpointState | None:
        """`/robot/limb/{s}/endpoint_state`."""

    def gripper_state(self) -> GripperState | None:
        """`/robot/end_effector/{s}_gripper/state`."""

    def command_joints(self, angles_rad: Floats) -> None:
        """`/robot/limb/{s}/joint_command`, in `POSITION_MODE`."""

    def set_speed_ratio(self, ratio: float) -> None:
        """`/robot/limb/{s}/set_speed_ratio`."""

    def set_command_timeout(self, timeout_s: float) -> None:
        """`/robot/limb/{s}/joint_command_timeout`."""

    def command_gripper(self, command: str, args: Mapping[str, float], sequence: int) -> None:
        """`/robot/end_effector/{s}_gripper/command`: `args` as JSON, `id` from the state."""

    def solve_ik(self, base_from_hand: Floats, seed_rad: Floats) -> Floats | None:
        """`/ExternalTools/{s}/PositionKinematicsNode/IKService`, with `SEED_USER`.

        None unless `is_valid[0]`. Raises `PickError` with `TIMEOUT` if no answer comes.
        """
