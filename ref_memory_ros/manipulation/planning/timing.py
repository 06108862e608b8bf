"""Times a path within the joints' limits on speed and acceleration, by TOPP-RA."""

import numpy as np
import toppra

from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.arm import Trajectory
from ref_memory_ros.manipulation.outcome import PickCode, PickError

_PERIOD_S, _SHORTEST_S = 0.05, 0.2
_GRID_POINTS = 60


def timed(
    path_rad: Floats, top_speeds_rad_s: Floats, acceleration_rad_s2: float, least_s: float
) -> Trajectory:
    """Give the quickest trajectory along a path that takes at least `least_s`.

    Args:
        path_rad: N x joints, evenly spaced along a smooth curve. Two rows are a straight line.
        top_speeds_rad_s: The limit for each joint.
        acceleration_rad_s2: The limit for all joints.
        least_s: The trajectory is slowed evenly if it would be quicker than this.

    Raises:
        PickError: With `UNREACHABLE`, if no timing is found.
    """
    path = toppra.SplineInterpolator(np.linspace(0, 1, len(path_rad)), path_rad)
    limits = [
        toppra.constraint.JointVelocityConstraint(top_speeds_rad_s),
        toppra.constraint.JointAccelerationConstraint(
            np.full(len(top_speeds_rad_s), acceleration_rad_s2)
        ),
    ]
    grid = np.linspace(0, 1, _GRID_POINTS)
    solver = toppra.algorithm.TOPPRA(limits, path, grid, parametrizer="ParametrizeConstAccel")
    if (quickest := solver.compute_trajectory(0, 0)) is None:
        raise PickError(PickCode.UNREACHABLE, "The path cannot be timed within the joints' limits.")
    duration_s = max(float(quickest.duration), least_s, _SHORTEST_S)
    at_s = np.linspace(0, quickest.duration, int(duration_s / _PERIOD_S) + 2)
    speeds_rad_s = quickest(at_s, 1)
    speeds_rad_s[[0, -1]] = 0  # A controller refuses a last speed that is not exactly zero.
    # The limits hold at the grid's points, and may be passed by a hair between them.
    excess = float((np.abs(speeds_rad_s) / top_speeds_rad_s).max())
    slowing = max(duration_s / quickest.duration, excess)
    return Trajectory(at_s * slowing, quickest(at_s), speeds_rad_s / slowing)
