"""What the pick sequence is told about the table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ref_memory_ros.core.hand_volume import in_line_with_hand
from ref_memory_ros.core.types import Box3D, Floats
from ref_memory_ros.manipulation.footprint import surface_points_m, vertical_range_m

_BOX_MARGIN_M = 0.004
_TIP_MARGIN_M = 0.02


@dataclass(frozen=True, eq=False)
class Sighting:
    """The target and all else that one camera picture shows, as 3D boxes in the base frame."""

    target: Box3D
    neighbours: Sequence[Box3D]
    stamp_s: float
    """When the frame was taken, on the picker's clock."""

    def top_m(self) -> float:
        """The z of the top of the tallest thing, the target included."""
        tops_m = [vertical_range_m(solid)[1] for solid in (self.target, *self.neighbours)]
        return float(np.fmax.reduce(tops_m))

    def completed_by(self, earlier: "Sighting", hand_m: Floats | None = None) -> "Sighting":
        """Fill in what the hand now hides, from an earlier sighting.

        The hand hides things, cuts them into pieces that pass for neighbours, or is taken for a
        part of one.

        Args:
            earlier: A sighting from before the hand came near.
            hand_m: Where the fingertips are now, in the base frame.

        Returns:
            The earlier boxes and any new neighbours, under this stamp. If the target has left its
            earlier box, this sighting as it is.
        """
        if not _lies_inside(self.target, earlier.target):
            return self
        known = [earlier.target, *earlier.neighbours]
        new = [
            solid
            for solid in self.neighbours
            if not any(_lies_inside(solid, box, hand_m) for box in known)
        ]
        return Sighting(earlier.target, [*earlier.neighbours, *new], self.stamp_s)

    def without_hand(self, fingertips_z_m: float) -> "Sighting":
        """Drop neighbours that hang at or above the fingertips: they are the robot itself."""

        def lowest_m(solid: Box3D) -> float:
            seen_m = solid.points_m[:, 2]
            return float(seen_m.min()) if len(seen_m) else vertical_range_m(solid)[0]

        kept = [
            solid for solid in self.neighbours if lowest_m(solid) < fingertips_z_m - _TIP_MARGIN_M
        ]
        return replace(self, neighbours=kept)

    def is_displaced_by(self, solid: Box3D) -> bool:
        """Whether `solid` is something new that stands where the target did."""
        if any(_lies_inside(solid, known) for known in self.neighbours):
            return False
        points_m = surface_points_m(solid)
        local_m = (points_m - self.target.center_m) @ self.target.rotation
        is_over = (np.abs(local_m[:, :2]) < self.target.size_m[:2] / 2 - _BOX_MARGIN_M).all(axis=1)
        is_above_foot = points_m[:, 2] > vertical_range_m(self.target)[0] + 0.01
        return bool((is_over & is_above_foot).any() or not solid.distance_m(self.target.center_m))


def _lies_inside(solid: Box3D, box: Box3D, hand_m: Floats | None = None) -> bool:
    """Points where the hand is are not counted, unless there are no others."""
    points_m = surface_points_m(solid)
    if hand_m is not None:
        is_hand = in_line_with_hand(points_m, hand_m) & (points_m[:, 2] > hand_m[2] - _TIP_MARGIN_M)
        points_m = points_m if is_hand.all() else points_m[~is_hand]
    local_m = (points_m - box.center_m) @ box.rotation
    return bool((np.abs(local_m) <= box.size_m / 2 + _BOX_MARGIN_M).all(axis=1).mean() > 0.95)


Look = Callable[[], Sighting | None]
"""Gives the newest sighting of the target, or None if the newest frame does not show it."""
Survey = Callable[[], tuple[Sequence[Box3D], float] | None]
"""Gives all but the target in the newest frame, and that frame's stamp. None without a camera."""
