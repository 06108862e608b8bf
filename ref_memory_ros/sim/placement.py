"""Places on the table that are in reach, in view and apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.types import Floats
from ref_memory_ros.sim.camera import Viewpoint
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.room import TABLE_Z_M

_AREA_LOW_M, _AREA_HIGH_M = (0.45, -0.27), (0.82, 0.3)
_BORDER_PX = 8
_HIDDEN_SHARE = 0.15
_TRIES, _RESTARTS = 300, 30
_ANGLES_RAD = np.radians(np.arange(0, 360, 7.5))
_DIRECTIONS = np.array([np.cos(_ANGLES_RAD), np.sin(_ANGLES_RAD)])


class TablePose(NamedTuple):
    """Where an item stands on the table, in the base frame."""

    x_m: float
    y_m: float
    yaw_rad: float = 0.0


class Reach(NamedTuple):
    """The circle on the table within which an arm can take things."""

    x_m: float
    y_m: float
    radius_m: float


def corners_at_m(item: Item, place: TablePose) -> Floats:
    """The N x 3 corners of the item's hull, in the base frame, if it stood at `place`."""
    turned_m = Rotation.from_euler("z", place.yaw_rad).apply(item.corners_m)
    return np.asarray(turned_m + np.array([place.x_m, place.y_m, TABLE_Z_M]))


def gap_m(first_m: Floats, second_m: Floats) -> float:
    """The level distance between the hulls of two N x 3 point sets; negative if they overlap."""
    return _separation(_extent(first_m), _extent(second_m))


def _extent(points: Floats) -> Floats:
    """How far the points reach in each of the directions."""
    return np.asarray((points[:, :2] @ _DIRECTIONS).max(axis=0))


def _separation(first: Floats, second: Floats) -> float:
    return float(-(first + np.roll(second, len(second) // 2)).min())


def find_place(
    item: Item,
    others_m: Sequence[Floats],
    view: Viewpoint,
    reach: Reach,
    least_gap_m: float,
    random: np.random.Generator,
) -> TablePose | None:
    """Draw a free place at which the item is in reach, in view, and hides little of any other.

    Args:
        item: The item to place.
        others_m: For each object on the table, the N x 3 corners of its hull in the base frame.
        view: The camera that must see the item whole.
        reach: Where the arm can take it.
        least_gap_m: The least level distance to any other object.
        random: Draws the places that are tried.

    Returns:
        The place, or None if none was found.
    """
    on_table = [_extent(corners_m) for corners_m in others_m]
    in_picture = [_extent(view.project(corners_m)) for corners_m in others_m]
    last_px = np.array([view.width, view.height]) - _BORDER_PX
    for _ in range(_TRIES):
        x_m, y_m = random.uniform(_AREA_LOW_M, _AREA_HIGH_M)
        if np.hypot(x_m - reach.x_m, y_m - abs(reach.y_m)) > reach.radius_m:
            continue
        place = TablePose(x_m, y_m if reach.y_m >= 0 else -y_m, random.uniform(-np.pi, np.pi))
        corners_m = corners_at_m(item, place)
        footprint = _extent(corners_m)
        if any(_separation(footprint, other) < least_gap_m for other in on_table):
            continue
        pixels = view.project(corners_m)
        if (pixels < _BORDER_PX).any() or (pixels > last_px).any():
            continue
        outline = _extent(pixels)
        if not any(_hides(outline, other) for other in in_picture):
            return place
    return None


def _hides(first: Floats, second: Floats) -> bool:
    """Whether one outline reaches far into the other, for the size of the smaller."""
    smaller_px = min(-_separation(first, first), -_separation(second, second))
    return -_separation(first, second) > _HIDDEN_SHARE * smaller_px


def lay_out(
    items: Sequence[Item],
    view: Viewpoint,
    reach: Reach,
    least_gap_m: float,
    random: np.random.Generator,
) -> dict[str, TablePose]:
    """Draw a place for every item on an empty table, as `find_place` does, and give them by name.

    Raises:
        InputError: No layout was found that holds them all.
    """
    largest_first = sorted(items, key=lambda item: -np.ptp(item.corners_m, axis=0).prod())
    for _ in range(_RESTARTS):
        places: dict[str, TablePose] = {}
        taken_m: list[Floats] = []
        for item in largest_first:
            place = find_place(item, taken_m, view, reach, least_gap_m, random)
            if place is None:
                break
            places[item.name] = place
            taken_m.append(corners_at_m(item, place))
        else:
            return places
    raise InputError(
        f"{len(items)} objects do not fit in reach and in view, {least_gap_m} m apart. Use fewer."
    )
