"""Choosing a top grasp from what the camera saw.

Every closing direction is tried at several places along the object and at several depths. The
best has parallel faces under the pads, the centre between them, and room beside the fingers.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Box3D, Floats
from ref_memory_ros.manipulation.arm import HandPose
from ref_memory_ros.manipulation.footprint import Footprint, surface_points_m, vertical_range_m
from ref_memory_ros.manipulation.outcome import PickCode, PickError

_YAWS_RAD = np.radians(np.arange(0, 180, 5))
_SHIFTS_M = np.linspace(-0.03, 0.03, 13)
_PAD_CENTRE_M = 0.018
_PALM_GAP_M = 0.012
_LEAST_DEPTH_M = 0.012
_LEAST_SLACK_M = 0.002
_AMPLE_SLACK_M = 0.01
_FARTHEST_M = 1e6  # Far beyond this, rounding flattens an outline and Qhull fails.
_MAX_SLOPE = 0.5
"""Faces that lean further than this from the pads turn the object or squeeze it out."""


@dataclass(frozen=True)
class Grasp:
    """A top grasp of one object.

    Attributes:
        pose: Where to put the fingertips.
        width_m: The object's width between the fingers.
        opening_m: The gap to open the fingers to before they descend.
    """

    pose: HandPose
    width_m: float
    opening_m: float


@dataclass(frozen=True)
class _Pinch:
    """A place where the object has two opposite faces."""

    pose: HandPose
    width_m: float
    cost: float


def choose_grasp(
    target: Box3D,
    neighbours: Sequence[Box3D],
    settings: PickSettings,
    preferred_yaw_rad: float = 0.0,
) -> Grasp:
    """Choose the best top grasp of an object.

    Args:
        target: The object's 3D box and points, in the base frame with z up.
        neighbours: Those of everything else, which the hand must not touch.
        settings: The gripper's measures and the workspace.
        preferred_yaw_rad: The closing direction to favour, such as the hand's present one.

    Raises:
        PickError: With `TOO_WIDE`, `TOO_NARROW`, `BLOCKED` by a neighbour, or `UNREACHABLE`.
    """
    if not _is_valid(target):
        raise PickError(PickCode.UNREACHABLE, "The object has no valid 3D position.")
    points_m = surface_points_m(target)
    others_m = [surface_points_m(solid) for solid in neighbours if _is_valid(solid)]
    refusals: Counter[PickCode] = Counter()
    misfits: list[_Pinch] = []
    options: list[tuple[float, Grasp]] = []

    for rank, tip_z_m in enumerate(_tip_heights_m(target, settings)):
        by_fingers_m = _obstacles_m(others_m, tip_z_m, target)
        by_palm_m = _obstacles_m(others_m, tip_z_m + settings.finger_length_m, target)
        for pinch in _pinches(points_m, tip_z_m, settings):
            if not settings.gripper_closed_m < pinch.width_m <= _widest_m(settings):
                misfits.append(pinch)
            elif not settings.in_workspace(pinch.pose[:3]):
                refusals[PickCode.UNREACHABLE] += 1
            elif (slack_m := _slack_m(pinch, by_fingers_m, by_palm_m, settings)) < _LEAST_SLACK_M:
                refusals[PickCode.BLOCKED] += 1
            else:
                tightness = max(0.0, 1 - slack_m / _AMPLE_SLACK_M)
                turn = abs(np.sin(pinch.pose.yaw_rad - preferred_yaw_rad))
                cost = pinch.cost + 1.5 * tightness**2 + 0.3 * rank + 0.3 * turn
                options.append(
                    (cost, Grasp(pinch.pose, pinch.width_m, pinch.width_m + 2 * slack_m))
                )
    if not options:
        raise _refusal(target, refusals, misfits, settings)
    return min(options, key=lambda option: option[0])[1]


def _is_valid(solid: Box3D) -> bool:
    parts = solid.center_m, solid.size_m, solid.rotation
    return all((np.abs(part) < _FARTHEST_M).all() for part in parts)


def _widest_m(settings: PickSettings) -> float:
    return settings.gripper_open_m - 2 * _LEAST_SLACK_M


def _tip_heights_m(target: Box3D, settings: PickSettings) -> list[float]:
    """Best first: the pads at mid height, where a ball is widest; then deeper; then shallower."""
    bottom_m, top_m = vertical_range_m(target)
    lowest_m = max(
        bottom_m + settings.table_clearance_m, top_m - settings.finger_length_m + _PALM_GAP_M
    )
    best_m = max(lowest_m, (bottom_m + top_m) / 2 - _PAD_CENTRE_M)
    deeper_m = [lowest_m] if best_m - lowest_m > 0.015 else []
    return [best_m, *deeper_m, *np.arange(best_m + 0.02, top_m - _LEAST_DEPTH_M, 0.02).tolist()]


def _pinches(points_m: Floats, tip_z_m: float, settings: PickSettings) -> Iterator[_Pinch]:
    above_m = points_m[points_m[:, 2] >= tip_z_m, :2]
    if len(above_m) < 3:
        return
    outline = Footprint(above_m)
    centre_m = Footprint(points_m).centroid_m()
    half_m = settings.finger_width_m / 2
    for yaw_rad in _YAWS_RAD:
        closing, sideways = _axes(yaw_rad)
        starts_m = centre_m + np.outer(_SHIFTS_M, sideways)
        left_m = np.array(outline.chords_m(starts_m - half_m * sideways, closing))
        right_m = np.array(outline.chords_m(starts_m + half_m * sideways, closing))
        slopes = np.abs(left_m - right_m) / (2 * half_m)
        along_m, across_m = (above_m - centre_m) @ closing, (above_m - centre_m) @ sideways
        # A box held by two corners has level pads but is wider than it is a little way round.
        bulge = max(0.0, np.ptp(along_m) / _least_width_near_m(outline, yaw_rad) - 1)
        for index in np.flatnonzero(slopes.max(axis=0) <= _MAX_SLOPE):
            # The width comes from the points, as the outline bridges a hollow such as a banana's.
            between_m = along_m[np.abs(across_m - _SHIFTS_M[index]) <= half_m + _LEAST_SLACK_M]
            if len(between_m) < 2:
                continue
            x_m, y_m = starts_m[index] + closing * (between_m.min() + between_m.max()) / 2
            yield _Pinch(
                HandPose(float(x_m), float(y_m), tip_z_m, float(yaw_rad)),
                float(np.ptp(between_m)),
                float(2 * slopes[:, index].sum() + 40 * abs(_SHIFTS_M[index]) + 5 * bulge),
            )


def _axes(yaw_rad: float) -> tuple[Floats, Floats]:
    cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
    return np.array([cos, sin]), np.array([-sin, cos])


def _least_width_near_m(outline: Footprint, yaw_rad: float) -> float:
    yaws_rad = yaw_rad + np.radians([-20, -10, 0, 10, 20])
    spans_m = outline.corners_m @ np.array([np.cos(yaws_rad), np.sin(yaws_rad)])
    return float(np.ptp(spans_m, axis=0).min())


def _obstacles_m(others_m: Sequence[Floats], above_z_m: float, target: Box3D) -> Floats:
    """N x 2: the ground near the target that a neighbour covers at or above this height."""
    tall_m = (points[points[:, 2] >= above_z_m - 2 * _LEAST_SLACK_M] for points in others_m)
    filled_m = [Footprint(p).filled_m(target.center_m[:2], 0.13) for p in tall_m if len(p)]
    return np.concatenate([np.empty((0, 2)), *filled_m])


def _slack_m(
    pinch: _Pinch, by_fingers_m: Floats, by_palm_m: Floats, settings: PickSettings
) -> float:
    """The gap from each pad to the object, with as much again from the finger to a neighbour."""
    middle_m = np.array(pinch.pose[:2])
    if (np.linalg.norm(by_palm_m - middle_m, axis=1) < settings.palm_radius_m).any():
        return 0.0
    closing, sideways = _axes(pinch.pose.yaw_rad)
    relative_m = by_fingers_m - middle_m
    in_lane = np.abs(relative_m @ sideways) <= settings.finger_width_m / 2 + 2 * _LEAST_SLACK_M
    nearest_m = np.abs(relative_m[in_lane] @ closing).min(initial=np.inf)
    room_m = nearest_m - pinch.width_m / 2 - settings.finger_thickness_m
    return float(min(room_m / 2, (settings.gripper_open_m - pinch.width_m) / 2))


def _refusal(
    target: Box3D, refusals: Counter[PickCode], misfits: list[_Pinch], settings: PickSettings
) -> PickError:
    if refusals[PickCode.BLOCKED]:
        return PickError(
            PickCode.BLOCKED, "Its neighbours leave no room for the hand. Move them apart."
        )
    if refusals[PickCode.UNREACHABLE]:
        return PickError(
            PickCode.UNREACHABLE,
            f"The object at {np.round(target.center_m, 2).tolist()} m is outside the workspace"
            f" {settings.workspace_min_m} to {settings.workspace_max_m}. Move it in.",
        )
    centred = sorted(misfits, key=lambda pinch: pinch.cost)[:10]
    width_m = min((pinch.width_m for pinch in centred), default=float(target.size_m[:2].min()))
    grips = f"the gripper takes {settings.gripper_closed_m * 1e3:.0f}"
    grips += f" to {_widest_m(settings) * 1e3:.0f} mm"
    if settings.gripper_closed_m < width_m <= _widest_m(settings):
        return PickError(
            PickCode.UNREACHABLE,
            "The object shows no two opposite faces that a top grasp can hold.",
        )
    return PickError(
        PickCode.TOO_WIDE if width_m > _widest_m(settings) else PickCode.TOO_NARROW,
        f"The object is {width_m * 1e3:.0f} mm across and {grips}. Refit the fingers.",
    )
