"""What is known of the table: the things on it, and all else that the depth camera has seen."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import cKDTree

from ref_memory_ros.core.depth_scan import CELL_M, DepthScan
from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Box3D, Floats, Mask
from ref_memory_ros.manipulation.footprint import (
    both_sides_m,
    hull_m,
    is_inside,
    is_valid,
    surface_points_m,
    vertical_range_m,
)
from ref_memory_ros.manipulation.planning.collision import Obstacles

TABLE_BAND_M = 0.012
"""Readings this near to the table's height are the table."""
_BOX_MARGIN_M, _NEW_M, _GONE_SHARE = 0.008, 0.03, 0.3
_STANDS_BELOW_M = 0.25
"""Anything seen this low is taken to be solid down to the table."""
_BEYOND_WORKSPACE_M, _MOST_COLUMNS = 0.5, 600


class Surroundings:
    """Keeps what was seen until the camera sees through it, since the arm hides much as it works.

    Args:
        settings: Gives the workspace.

    Attributes:
        things: The boxes of all things but the target.
        points_m: N x 3 readings of all but the robot, the table among them.
        table_z_m: The height on which the things last seen stand or, before that, the floor of
            the workspace.
    """

    def __init__(self, settings: PickSettings) -> None:
        self._settings = settings
        self.things: list[Box3D] = []
        self.points_m: Floats = np.empty((0, 3))
        self.table_z_m = settings.workspace_min_m[2]
        self._tree = cKDTree(self.points_m)

    def note_things(self, target: Box3D, neighbours: Sequence[Box3D]) -> None:
        """Take what perception has found in place of the things that were known."""
        self.things = [each for each in neighbours if is_valid(each)]
        feet_m = sorted(
            vertical_range_m(each)[0]
            for each in (target, *self.things)
            if self._settings.in_workspace(tuple(each.center_m))
        )
        heights_m = self.points_m[:, 2]
        readings = [int((np.abs(heights_m - z_m) < TABLE_BAND_M).sum()) for z_m in feet_m]
        # A box may reach too low, and another stand on a thing, so the readings decide.
        level_m = [z_m for z_m, n in zip(feet_m, readings, strict=True) if 2 * n >= max(readings)]
        self.table_z_m = max(
            min(level_m, default=self.table_z_m), self._settings.workspace_min_m[2]
        )

    def note_scan(self, scan: DepthScan, is_robot: Mask) -> None:
        """Add a scan's points apart from those of the robot, and drop what it shows to be gone."""
        low_m, high_m = self._settings.workspace_min_m, self._settings.workspace_max_m
        beyond_m = np.maximum(low_m - scan.points_m, scan.points_m - high_m).max(axis=1)
        seen_m = scan.points_m[~is_robot & (beyond_m < _BEYOND_WORKSPACE_M)]
        is_seen_again = cKDTree(seen_m).query(self.points_m)[0] < CELL_M
        hidden_m = self.points_m[~is_seen_again & ~scan.sees_through(self.points_m)]
        self._keep(np.vstack([seen_m, hidden_m]))
        self.things = [each for each in self.things if not is_gone(each, scan)]

    def forget_points(self, solid: Box3D | None = None) -> None:
        """Drop the readings of a thing that the arm has taken away or, with None, all of them."""
        is_kept = np.zeros(len(self.points_m), bool)
        if solid is not None:
            is_kept = ~is_inside(self.points_m, solid, _BOX_MARGIN_M)
        self._keep(self.points_m[is_kept])

    def is_new(self, points_m: Floats, also_known: Sequence[Box3D]) -> Mask:
        """Which of N x 3 points stand above the table, and apart from all that is known."""
        is_new = points_m[:, 2] > self.table_z_m + 2 * TABLE_BAND_M
        is_new &= self._tree.query(points_m, distance_upper_bound=2 * _NEW_M)[0] > _NEW_M
        for solid in (*self.things, *also_known):
            is_new &= ~is_inside(points_m, solid, _NEW_M)
        return np.asarray(is_new)

    def clutter_m(self, also_known: Sequence[Box3D] = ()) -> Floats:
        """The N x 3 readings above the table that belong to no known box."""
        is_clutter = self.points_m[:, 2] > self.table_z_m + TABLE_BAND_M
        for solid in (*self.things, *also_known):
            is_clutter &= ~is_inside(self.points_m, solid, _BOX_MARGIN_M)
        return np.asarray(self.points_m[is_clutter])

    def surface_m(self, solid: Box3D) -> Floats:
        """All N x 3 points that are known on a thing, with its hidden back filled in."""
        is_on_it = is_inside(self.points_m, solid, 0.0)
        is_on_it &= self.points_m[:, 2] > self.table_z_m + TABLE_BAND_M
        return np.vstack([both_sides_m(solid), self.points_m[is_on_it]])

    def obstacles(
        self, target: Box3D | None, is_held: bool = False, support: Box3D | None = None
    ) -> Obstacles:
        """Give all of it to the planner.

        Args:
            target: The thing to take, where it stands or stood.
            is_held: Whether the target has left that place, so that what is seen there is another.
            support: One of `things`, which the target is to be put on or in.
        """
        standing = [target] if target and not is_held else []
        return Obstacles(
            self.table_z_m,
            [hull_m(each, both_sides_m(each)) for each in self.things if each is not support],
            self._columns_m(self.clutter_m(standing), CELL_M),
            hull_m(target, surface_points_m(target)) if target else None,
            self._columns_m(self.surface_m(support) if support else np.empty((0, 3)), 0.012),
        )

    def _columns_m(self, points_m: Floats, cell_m: float) -> Floats:
        keys = np.floor(points_m[:, :2] / cell_m) @ (1, 1 << 20)
        _, cells, counts = np.unique(keys, return_inverse=True, return_counts=True)
        if len(counts) > _MOST_COLUMNS:
            return self._columns_m(points_m, 1.3 * cell_m)
        low_m, high_m = np.full((len(counts), 3), np.inf), np.full((len(counts), 3), -np.inf)
        np.minimum.at(low_m, cells, points_m - (cell_m / 3, cell_m / 3, CELL_M))
        np.maximum.at(high_m, cells, points_m + np.array([cell_m / 3, cell_m / 3, 0.002]))
        stands = low_m[:, 2] < self.table_z_m + _STANDS_BELOW_M
        low_m[stands, 2] = np.minimum(low_m[stands, 2], self.table_z_m)
        return np.stack([low_m, high_m], axis=1)

    def _keep(self, points_m: Floats) -> None:
        self.points_m, self._tree = points_m, cKDTree(points_m)


def is_gone(solid: Box3D, scan: DepthScan) -> bool:
    """Whether a scan shows empty space where much of a thing was."""
    points_m = surface_points_m(solid)
    upper_m = points_m[points_m[:, 2] >= np.median(points_m[:, 2])]
    return bool(scan.sees_through(upper_m).mean() > _GONE_SHARE)
