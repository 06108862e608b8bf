"""All that a depth camera sees, whether or not it is a thing that can be picked."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from ref_memory_ros.core.types import Floats, Mask

CELL_M = 0.015
"""A scan has one point for each cube of this side that holds a surface."""
_PAST_M = 0.02


@dataclass(frozen=True, eq=False)
class DepthScan:
    """One depth picture as sparse points: the table, things, people and the robot itself.

    Attributes:
        points_m: N x 3, in whichever frame the holder of the scan names.
        camera_m: Where the camera is, in that frame.
        stamp_s: When the picture was taken.
    """

    points_m: Floats
    camera_m: Floats
    stamp_s: float

    def transformed(self, matrix: Floats) -> "DepthScan":
        """The same scan in the frame that the 4x4 `matrix` maps points into."""
        turn, shift = matrix[:3, :3], matrix[:3, 3]
        return DepthScan(self.points_m @ turn.T + shift, turn @ self.camera_m + shift, self.stamp_s)

    def sees_through(self, points_m: Floats) -> Mask:
        """Which of N x 3 points are empty space now. One that is hidden or out of view is not."""
        rays_m = points_m - self.camera_m
        ranges_m = np.linalg.norm(rays_m, axis=1, keepdims=True)
        tree, seen_m = self._by_direction
        apart, nearest = tree.query(rays_m / ranges_m, k=3)
        is_past = seen_m[nearest] > ranges_m + _PAST_M
        return np.asarray(is_past.all(axis=1) & (apart[:, 0] * ranges_m[:, 0] < CELL_M))

    @cached_property
    def _by_direction(self) -> tuple[cKDTree, Floats]:
        """The last range is for the neighbours that the tree lacks."""
        rays_m = self.points_m - self.camera_m
        ranges_m = np.linalg.norm(rays_m, axis=1)
        return cKDTree(rays_m / ranges_m[:, None]), np.append(ranges_m, 0)
