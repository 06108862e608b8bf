"""Objects as seen from above."""

import itertools

import numpy as np
from scipy.spatial import ConvexHull

from ref_memory_ros.core.types import Box3D, Floats

_ENOUGH_POINTS = 30


def vertical_range_m(solid: Box3D) -> tuple[float, float]:
    """The heights of a box's lowest and highest corner, in its frame, which has z up."""
    half_m = float(np.abs(solid.rotation[2]) @ solid.size_m) / 2
    return float(solid.center_m[2]) - half_m, float(solid.center_m[2]) + half_m


def surface_points_m(solid: Box3D) -> Floats:
    """The N x 3 points seen on a thing or, if they are few, a grid on its box's top and bottom."""
    points_m = solid.points_m[np.isfinite(solid.points_m).all(axis=1)]
    if len(points_m) < _ENOUGH_POINTS:
        steps = np.linspace(-0.5, 0.5, 21)
        local = np.array(list(itertools.product(steps, steps, (-0.5, 0.5))))
        return np.asarray((local * solid.size_m) @ solid.rotation.T + solid.center_m)
    return np.asarray(points_m)


class Footprint:
    """The convex outline of points on the table's plane.

    A camera sees no back and few side walls, so all that lies under a seen point counts as solid.

    Args:
        points_m: N x 2 or N x 3, in a frame with z up. One point is enough.

    Attributes:
        corners_m: The outline's M x 2 corners, anticlockwise.
    """

    def __init__(self, points_m: Floats) -> None:
        # A speck around each point gives an area even to one point or a line.
        speck_m = 1e-4 * np.array([[1.0, 0.0], [-1.0, 1.0], [-1.0, -1.0]])
        hull = ConvexHull((points_m[:, None, :2] + speck_m).reshape(-1, 2))
        self.corners_m: Floats = hull.points[hull.vertices]
        self._equations: Floats = hull.equations

    def centroid_m(self) -> Floats:
        """The centre (x, y) of the area within the outline."""
        here, after = self.corners_m, np.roll(self.corners_m, -1, axis=0)
        cross = here[:, 0] * after[:, 1] - here[:, 1] * after[:, 0]
        return np.asarray(cross @ (here + after) / (3 * cross.sum()))

    def chords_m(self, starts_m: Floats, direction: Floats) -> tuple[Floats, Floats]:
        """Find where parallel lines cross the outline.

        Args:
            starts_m: A point on each line, N x 2.
            direction: The unit vector (x, y) along the lines.

        Returns:
            How far from its start each line enters, and how far it leaves. For a line that misses,
            the first is the greater.
        """
        normals, offsets = self._equations[:, :2], self._equations[:, 2]
        facing = normals @ direction
        facing = np.where(np.abs(facing) < 1e-9, 1e-9, facing)
        reach_m = -(starts_m @ normals.T + offsets) / facing
        return reach_m[:, facing < 0].max(axis=1), reach_m[:, facing > 0].min(axis=1)

    def filled_m(self, around_m: Floats, radius_m: float, step_m: float = 0.003) -> Floats:
        """Cover a part of the footprint with a grid, and give its N x 2 points.

        Args:
            around_m: The centre (x, y) of the square to cover.
            radius_m: Half of that square's side.
            step_m: The grid's spacing.
        """
        steps = np.arange(-radius_m, radius_m, step_m)
        grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) + around_m
        low, high = self.corners_m.min(axis=0) - step_m, self.corners_m.max(axis=0) + step_m
        grid = grid[((grid >= low) & (grid <= high)).all(axis=1)]
        outside_m = (grid @ self._equations[:, :2].T + self._equations[:, 2]).max(axis=1)
        return np.asarray(grid[outside_m <= step_m / 2])
