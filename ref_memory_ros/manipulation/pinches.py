"""Finds the places where a thing has two opposite faces, as seen from above."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.settings.arm import GripperSettings
from ref_memory_ros.core.types import Box3D, Floats
from ref_memory_ros.manipulation.footprint import Footprint, surface_points_m, vertical_range_m

PALM_GAP_M = 0.007
_YAWS_RAD = np.radians(np.arange(0, 180, 5))
_SHIFTS_M = np.linspace(-0.03, 0.03, 13)
_LEAST_DEPTH_M, _LANE_MARGIN_M, _FLAT_M = 0.012, 0.002, 0.008
_MAX_SLOPE = 0.5
"""Faces that lean further than this from the pads turn the object or squeeze it out."""
_WALL_DEPTH_M, _THICKEST_WALL_M, _WALL_ROOM_M = 0.025, 0.015, 0.035
_WALL_COST = 1.5
"""A thing that is held by its wall hangs askew more easily than one held across its body."""


@dataclass(frozen=True, eq=False)
class Pinch:
    """A place for the fingertips, with a level closing direction.

    Attributes:
        point_m: The point between the fingertips.
        yaw_rad: The direction in which they close. Half a turn more is the same pinch.
        width_m: The thing's width between them.
        cost: How poor a hold it is. 0 is the middle of parallel faces.
        most_slack_m: How far each finger may stand off before it meets the thing elsewhere.
    """

    point_m: Floats
    yaw_rad: float
    width_m: float
    cost: float
    most_slack_m: float = np.inf


def pad_centre_m(settings: GripperSettings) -> float:
    """How far the middle of a pad is from the fingertip."""
    return settings.finger_length_m / 5


def tip_heights_m(target: Box3D, settings: GripperSettings) -> list[float]:
    """Heights for the fingertips: the pads at mid height, then deeper, then shallower."""
    bottom_m, top_m = vertical_range_m(target)
    lowest_m = max(
        bottom_m + settings.table_clearance_m, top_m - settings.finger_length_m + PALM_GAP_M
    )
    best_m = max(lowest_m, (bottom_m + top_m) / 2 - pad_centre_m(settings))
    deeper_m = [lowest_m] if best_m - lowest_m > 0.015 else []
    return [best_m, *deeper_m, *np.arange(best_m + 0.02, top_m - _LEAST_DEPTH_M, 0.02).tolist()]


def body_pinches(points_m: Floats, tip_z_m: float, settings: GripperSettings) -> Iterator[Pinch]:
    """Give each pinch of the whole breadth of N x 3 points, above the height of the fingertips."""
    # Depth cameras flatten a pen or a fork, so the top of a thing always counts.
    above_m = points_m[points_m[:, 2] >= min(tip_z_m, points_m[:, 2].max() - _FLAT_M), :2]
    if len(above_m) < 3:
        return
    outline = Footprint(above_m)
    centre_m = Footprint(points_m).centroid_m()
    half_m = settings.finger_width_m / 2
    for yaw_rad in _YAWS_RAD:
        closing, sideways = axes(yaw_rad)
        starts_m = centre_m + np.outer(_SHIFTS_M, sideways)
        left_m = np.array(outline.chords_m(starts_m - half_m * sideways, closing))
        right_m = np.array(outline.chords_m(starts_m + half_m * sideways, closing))
        slopes = np.abs(left_m - right_m) / (2 * half_m)
        along_m, across_m = (above_m - centre_m) @ closing, (above_m - centre_m) @ sideways
        # A box held by two corners has level pads but is wider than it is a little way round.
        bulge = max(0.0, np.ptp(along_m) / _least_width_near_m(outline, yaw_rad) - 1)
        for index in np.flatnonzero(slopes.max(axis=0) <= _MAX_SLOPE):
            # The width comes from the points, as the outline bridges a hollow such as a banana's.
            between_m = along_m[np.abs(across_m - _SHIFTS_M[index]) <= half_m + _LANE_MARGIN_M]
            if len(between_m) < 2:
                continue
            x_m, y_m = starts_m[index] + closing * (between_m.min() + between_m.max()) / 2
            yield Pinch(
                np.array([x_m, y_m, tip_z_m]),
                float(yaw_rad),
                float(np.ptp(between_m)),
                float(2 * slopes[:, index].sum() + 40 * abs(_SHIFTS_M[index]) + 5 * bulge),
            )


def axes(yaw_rad: float) -> tuple[Floats, Floats]:
    """The level unit vectors (x, y) along a closing direction, and across it."""
    cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
    return np.array([cos, sin]), np.array([-sin, cos])


def _least_width_near_m(outline: Footprint, yaw_rad: float) -> float:
    yaws_rad = yaw_rad + np.radians([-20, -10, 0, 10, 20])
    spans_m = outline.corners_m @ np.array([np.cos(yaws_rad), np.sin(yaws_rad)])
    return float(np.ptp(spans_m, axis=0).min())


def wall_pinches(target: Box3D, settings: GripperSettings) -> Iterator[Pinch]:
    """Give each pinch of a hollow thing's wall, with one finger inside it."""
    points_m, (bottom_m, top_m) = surface_points_m(target), vertical_range_m(target)
    tip_z_m = top_m - min(_WALL_DEPTH_M, settings.finger_length_m - PALM_GAP_M)
    if tip_z_m < bottom_m + 0.015:
        return
    rim = Footprint(points_m[points_m[:, 2] > top_m - 0.008])
    centre_m, above_m = rim.centroid_m(), points_m[points_m[:, 2] > tip_z_m - 0.005, :2]
    for yaw_rad in np.radians(np.arange(0, 360, 15)):
        outwards, sideways = axes(yaw_rad)
        sides_m = np.outer((-0.5, 0, 0.5), sideways) * settings.finger_width_m
        left_m, edge_m, right_m = rim.chords_m(centre_m + sides_m, outwards)[1]
        slope = abs(left_m - right_m) / settings.finger_width_m
        in_lane = np.abs((above_m - centre_m) @ sideways) < settings.finger_width_m / 2 + 0.005
        beyond_m = (above_m[in_lane] - centre_m) @ outwards - edge_m
        near_m = beyond_m[np.abs(beyond_m) < _WALL_ROOM_M]
        # Anything else that is near, such as a handle, is where a finger would go.
        if slope > _MAX_SLOPE or not len(near_m) or np.ptp([*near_m, 0]) > _THICKEST_WALL_M:
            continue
        point_m = centre_m + outwards * (edge_m + (near_m.min() + near_m.max()) / 2)
        width_m = max(float(np.ptp(near_m)), 0.003)
        slack_m = min(0.012, edge_m - settings.finger_root_thickness_m / 2)
        yield Pinch(np.append(point_m, tip_z_m), yaw_rad, width_m, _WALL_COST + 2 * slope, slack_m)
