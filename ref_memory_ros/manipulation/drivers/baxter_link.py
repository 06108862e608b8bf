"""Baxter's topics for one arm, as plain Python. `{s}` is left or right."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from ref_memory_ros.core.settings.arm import ArmSettings, Side
from ref_memory_ros.core.types import Floats


def joint_names(side: Side) -> list[str]:
    """The arm's joints from shoulder to wrist, which is the order of every array of angles."""
    return ArmSettings(side=side).joint_names


@dataclass(frozen=True)
class RobotState:
    """What Baxter's `AssemblyState` says of the whole robot.

    Attributes:
        stamp_s: When the message arrived, on the driver's clock. The other states count alike.
        enabled: Whether the motors are on.
        stopped: Whether the emergency stop is on.
        error: Whether the robot reports a fault.
    """

    stamp_s: float
    enabled: bool
    stopped: bool
    error: bool


@dataclass(frozen=True, eq=False)
class JointState:
    """A `sensor_msgs/JointState`.

    Attributes:
        stamp_s: When the message arrived, on the driver's clock.
        angles_rad: This arm's angles, in the order of `joint_names`.
        others: The positions of the other joints, such as the other arm's, by name.
    """

    stamp_s: float
    angles_rad: Floats
    others: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class GripperState:
    """What Baxter's `EndEffectorState` says of the gripper.

    The message's flags have three values, of which only `STATE_TRUE` (1) is True here.

    Attributes:
        stamp_s: When the message arrived, on the driver's clock.
        calibrated: Whether the gripper has been calibrated.
        moving: Whether the fingers are moving.
        gripping: Whether they have closed on something.
        missed: Whether they have reached their goal and met nothing.
        error: Whether the gripper reports a fault.
        command_sequence: The number of the last command that it took.
    """

    stamp_s: float
    calibrated: bool
    moving: bool
    gripping: bool
    missed: bool
    error: bool
    command_sequence: int


class BaxterLink(Protocol):
    """The messages to and from one arm.

    A state method does not wait. It gives the newest message, or None before the first.
    """

    def robot_state(self) -> RobotState | None:
        """The newest message on `/robot/state`."""

    def joint_state(self) -> JointState | None:
        """The newest message on `/robot/joint_states` that names this arm's joints."""

    def gripper_state(self) -> GripperState | None:
        """The newest message on `/robot/end_effector/{s}_gripper/state`."""

    def command_joints(self, angles_rad: Floats) -> None:
        """Send the seven angles on `/robot/limb/{s}/joint_command`, in `POSITION_MODE`."""

    def set_speed_ratio(self, ratio: float) -> None:
        """Send the share of top speed to allow, 0 to 1, on `/robot/limb/{s}/set_speed_ratio`."""

    def set_command_timeout(self, timeout_s: float) -> None:
        """Send how long a joint command holds, on `/robot/limb/{s}/joint_command_timeout`."""

    def command_gripper(self, command: str, args: Mapping[str, float], sequence: int) -> None:
        """Send a command on `/robot/end_effector/{s}_gripper/command`, with the state's `id`.

        Args:
            command: Its name, such as "go" or "calibrate".
            args: Its arguments, which are sent as JSON.
            sequence: The number that the state echoes once the command is taken.
        """
