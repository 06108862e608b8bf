"""Objects as seen from above."""

import itertools

import numpy as np
from scipy.spatial import ConvexHull

from ref_memory_ros.core.types import Box3D, Floats

_ENOUGH_POINTS = 30


def vertical_range_m(solid: Box3D) -> tuple[float, float]:
    """The heights of the box's lowest and highest corner."""
    half_m = float(np.abs(solid.rotation[2]) @ solid.size_m) / 2
    return float(solid.center_m[2]) - half_m, float(solid.center_m[2]) + half_m


def surface_points_m(solid: Box3D) -> Floats:
    """N x 3: the solid's points, or points on its box where it has too few."""
    points_m = solid.points_m[np.isfinite(solid.points_m).all(axis=1)]
    if len(points_m) < _ENOUGH_POINTS:
        steps = np.linspace(-0.5, 0.5, 21)
        local = np.array(list(itertools.product(steps, steps, (-0.5, 0.5))))
        return np.asarray((local * solid.size_m) @ solid.rotation.T + solid.center_m)
    return np.asarray(points_m)


class Footprint:
    """The convex outline of points on the table's plane.

    A camera sees no back and few side walls, so all that lies under a seen point counts as solid.
    """

    def __init__(self, points_m: Floats) -> None:
        # A speck around each point gives an area even to one point or a line.
        speck_m = 1e-4 * np.array([[1.0, 0.0], [-1.0, 1.0], [-1.0, -1.0]])
        hull = ConvexHull((points_m[:, None, :2] + speck_m).reshape(-1, 2))
        self.corners_m: Floats = hull.points[hull.vertices]
        self._equations: Floats = hull.equations

    def centroid_m(self) -> Floats:
        """The centre of the area."""
        here, after = self.corners_m, np.roll(self.corners_m, -1, axis=0)
        cross = here[:, 0] * after[:, 1] - here[:, 1] * after[:, 0]
        return np.asarray(cross @ (here + after) / (3 * cross.sum()))

    def chords_m(self, starts_m: Floats, direction: Floats) -> tuple[Floats, Floats]:
        """Where lines through N x 2 `starts_m` enter and leave. For a miss, entry > exit."""
        normals, offsets = self._equations[:, :2], self._equations[:, 2]
        facing = normals @ direction
        facing = np.where(np.abs(facing) < 1e-9, 1e-9, facing)
        reach_m = -(starts_m @ normals.T + offsets) / facing
        return reach_m[:, facing < 0].max(axis=1), reach_m[:, facing > 0].min(axis=1)

    def filled_m(self, around_m: Floats, radius_m: float, step_m: float = 0.003) -> Floats:
        """N x 2: grid points that cover the part within `radius_m` of `around_m` on each axis."""
        steps = np.arange(-radius_m, radius_m, step_m)
        grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) + around_m
        low, high = self.corners_m.min(axis=0) - step_m, self.corners_m.max(axis=0) + step_m
        grid = grid[((grid >= low) & (grid <= high)).all(axis=1)]
        outside_m = (grid @ self._equations[:, :2].T + self._equations[:, 2]).max(axis=1)
        return np.asarray(grid[outside_m <= step_m / 2])
