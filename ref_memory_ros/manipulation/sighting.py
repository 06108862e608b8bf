"""What picking and placing are told about the table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from ref_memory_ros.core.depth_scan import DepthScan
from ref_memory_ros.core.types import Box3D, Floats
from ref_memory_ros.manipulation.footprint import is_inside, surface_points_m

_BOX_MARGIN_M = 0.004


@dataclass(frozen=True, eq=False)
class Sighting:
    """The target and all else that one camera picture shows, as 3D boxes in the base frame."""

    target: Box3D
    neighbours: Sequence[Box3D]
    stamp_s: float
    """When the frame was taken, on the picker's clock."""

    def completed_by(self, earlier: "Sighting") -> "Sighting":
        """Fill in what the hand now hides or cuts into pieces, from before it came near.

        Returns:
            The earlier boxes and any new neighbours, under this stamp. If the target has left its
            earlier box, this sighting as it is.
        """
        if not lies_inside(self.target, earlier.target):
            return self
        known = [earlier.target, *earlier.neighbours]
        new = [one for one in self.neighbours if not any(lies_inside(one, box) for box in known)]
        return Sighting(earlier.target, [*earlier.neighbours, *new], self.stamp_s)


def lies_inside(solid: Box3D, box: Box3D) -> bool:
    """Whether nearly all that is seen of one thing is within the box of another."""
    return bool(is_inside(surface_points_m(solid), box, _BOX_MARGIN_M).mean() > 0.95)


Look = Callable[[], Sighting | None]
"""Gives the newest sighting of one thing, or None if the newest frame does not show it."""
Scan = Callable[[], DepthScan | None]
"""Gives the newest depth scan in the base frame, without waiting. None if there is no camera."""


@dataclass(frozen=True, eq=False)
class Destination:
    """Where a thing is to go.

    Attributes:
        relation: "on", "in" or "by" another thing; "at" a point on the table; any "free" spot on
            the table; or to a "person", at `hand_over_position_m`.
        look: Shows the other thing, as its sighting's target.
        point_m: The point, in the base frame.
    """

    relation: Literal["on", "in", "by", "at", "free", "person"]
    look: Look | None = None
    point_m: Floats | None = None
