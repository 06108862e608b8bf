"""What picking and placing need from a robot. Implement `Arm` to use another one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ref_memory_ros.core.types import Floats

Cancelled = Callable[[], bool]
"""Polled during every wait; True ends it with `PickCode.CANCELLED`. It may raise `PickError`."""


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A timed path of the joints that `arm_joints` names. It starts and ends at rest.

    Attributes:
        times_s: N rising times, from 0.
        angles_rad: N x joints. The first row is where the arm is.
        speeds_rad_s: N x joints.
    """

    times_s: Floats
    angles_rad: Floats
    speeds_rad_s: Floats

    def interpolant(self) -> Callable[[float], Floats]:
        """Give the function from a time to the angles. It holds the ends outside `times_s`."""
        spline = CubicHermiteSpline(self.times_s, self.angles_rad, self.speeds_rad_s)
        return lambda time_s: np.asarray(spline(min(max(time_s, 0), self.times_s[-1])))


class Clock(Protocol):
    """The time base of sightings, scans and robot states."""

    def now_s(self) -> float:
        """The present time, in seconds."""

    def sleep(self, duration_s: float) -> None:
        """Let this much time pass."""


class Arm(Protocol):
    """An arm with a parallel gripper. It needs no kinematics: every path comes to it planned.

    Calls block. One that fails, or whose `cancelled` returns True or raises, halts the arm and
    raises `PickError`. Only `urdf`, `joint_positions` and `holding` must return at once, since the
    pick node's own thread calls them too, even before `prepare`.
    """

    def prepare(self, cancelled: Cancelled) -> None:
        """Make ready to move, without letting go of anything."""

    def urdf(self) -> str:
        """The robot's description, with its collision shapes."""

    def joint_positions(self) -> Mapping[str, float]:
        """Where the arm's joints, and any others of the robot, are now, by name.

        It raises `PickError` if the robot is stopped, disabled or silent.
        """

    def holding(self) -> bool:
        """Whether the gripper last reported an object. Never raises."""

    def follow(self, trajectory: Trajectory, cancelled: Cancelled) -> None:
        """Move along the trajectory, and return once the arm is at its end."""

    def open(self, gap_m: float, cancelled: Cancelled) -> None:
        """Set the gap between the fingers."""

    def close(self, width_m: float, cancelled: Cancelled) -> None:
        """Close until the fingers meet an object, of about this width, or their stop."""
