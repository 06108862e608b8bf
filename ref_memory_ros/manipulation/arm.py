"""What the pick sequence needs from a robot. Implement `Arm` to pick with another one."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

Cancelled = Callable[[], bool]
"""Polled during every wait; True ends it with `PickCode.CANCELLED`."""


class HandPose(NamedTuple):
    """The point between the fingertips of a hand that points down, in the base frame."""

    x_m: float
    y_m: float
    z_m: float
    yaw_rad: float
    """The direction in which the fingers close. Half a turn more is the same grasp."""

    def at_height(self, z_m: float) -> "HandPose":
        """The pose straight above or below."""
        return self._replace(z_m=z_m)


class Clock(Protocol):
    """The time base of sightings and of robot states."""

    def now_s(self) -> float:
        """The present time, in seconds."""

    def sleep(self, duration_s: float) -> None:
        """Let this much time pass."""


class Arm(Protocol):
    """An arm with a parallel gripper, whose poses are in its base frame.

    Calls block. One that fails, or whose `cancelled` returns True, halts and raises `PickError`.
    """

    def prepare(self, cancelled: Cancelled) -> None:
        """Make ready to move, without letting go of anything."""

    def check(self) -> None:
        """Raise `PickError` if the robot is stopped, disabled or silent."""

    def pose(self) -> HandPose:
        """Where the hand is."""

    def holding(self) -> bool:
        """Whether the gripper last reported an object. Never raises."""

    def check_path(self, poses: Sequence[HandPose]) -> None:
        """Raise `PickError` unless the hand can go straight through these poses. Nothing moves."""

    def move(self, pose: HandPose, speed_m_s: float, cancelled: Cancelled) -> None:
        """Take the hand to `pose` in a straight line, at a mean speed of at most `speed_m_s`."""

    def park(self, cancelled: Cancelled) -> None:
        """Go from above the objects to a pose out of the camera's view."""

    def open(self, gap_m: float, cancelled: Cancelled) -> None:
        """Set the gap between the fingers."""

    def close(self, cancelled: Cancelled) -> None:
        """Close until the fingers meet an object or their stop."""
