"""The shapes of things, as far as one picture shows them."""

import itertools

import numpy as np
from scipy.spatial import ConvexHull

from ref_memory_ros.core.types import Box3D, Floats, Mask

_ENOUGH_POINTS = 30
_FARTHEST_M = 1e6  # Far beyond this, rounding flattens an outline and Qhull fails.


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


def both_sides_m(solid: Box3D) -> Floats:
    """A thing's seen points, and their mirror images about its upright axis for its hidden back."""
    points_m = surface_points_m(solid)
    return np.vstack([points_m, (2 * solid.center_m - points_m) * (1, 1, 0) + points_m * (0, 0, 1)])


def hull_m(solid: Box3D, points_m: Floats) -> Floats:
    """The corners of the convex hull of N x 3 points on a thing, and of all that is under them."""
    outline_m = Footprint(points_m).corners_m
    foot_m = min(vertical_range_m(solid)[0], points_m[:, 2].max() - 0.002)
    all_m = np.vstack([points_m, np.column_stack([outline_m, np.full(len(outline_m), foot_m)])])
    return np.asarray(all_m[ConvexHull(all_m).vertices])


def is_inside(points_m: Floats, solid: Box3D, margin_m: float) -> Mask:
    """Which of N x 3 points are in a box that is grown by `margin_m` on every side."""
    local_m = (points_m - solid.center_m) @ solid.rotation
    return np.asarray((np.abs(local_m) <= solid.size_m / 2 + margin_m).all(axis=1))


def is_valid(solid: Box3D) -> bool:
    """Whether a box's numbers are finite, and small enough to work with."""
    parts = solid.center_m, solid.size_m, solid.rotation
    return all((np.abs(part) < _FARTHEST_M).all() for part in parts)


def is_hollow(solid: Box3D) -> bool:
    """Whether a thing is open at the top, as a mug, a bowl or a plate with a rim is."""
    points_m = surface_points_m(solid)
    bottom_m, top_m = vertical_range_m(solid)
    is_high = points_m[:, 2] > top_m - max(0.005, 0.15 * (top_m - bottom_m))
    if len(solid.points_m) < _ENOUGH_POINTS or is_high.sum() < 10:
        return False
    rim = Footprint(points_m[is_high])
    radius_m = -rim.outside_m(rim.centroid_m()[None])[0]
    is_central = rim.outside_m(points_m) < -0.5 * radius_m
    return bool(radius_m > 0.015 and not (is_central & is_high).any())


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

    def outside_m(self, points_m: Floats) -> Floats:
        """How far each of N points is beyond the outline's sides. It is negative inside."""
        return np.asarray(
            (points_m[:, :2] @ self._equations[:, :2].T + self._equations[:, 2]).max(1)
        )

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
        return np.asarray(grid[self.outside_m(grid) <= step_m / 2])
