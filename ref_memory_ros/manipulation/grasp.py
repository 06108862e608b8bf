"""Chooses grasps from a thing's points: from above, on its body or its wall, or from the side.

The best has parallel faces under the pads, the centre between them, and room beside the fingers.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.settings.arm import GripperSettings
from ref_memory_ros.core.types import Box3D, Floats
from ref_memory_ros.manipulation import pinches
from ref_memory_ros.manipulation.footprint import (
    Footprint,
    both_sides_m,
    is_hollow,
    is_valid,
    surface_points_m,
    vertical_range_m,
)
from ref_memory_ros.manipulation.outcome import PickCode, PickError
from ref_memory_ros.manipulation.pinches import Pinch

_DOWN = np.array([0.0, 0.0, -1.0])
_LEAST_SLACK_M, _AMPLE_SLACK_M, _MOST_SLACK_M = 0.002, 0.01, 0.02
_TILTS_RAD = np.radians([25, -25, 50, -50, 80, -80])
_MOST_FROM_ABOVE, _MOST_SIDE_PINCHES = 16, 10
_LEVELS_M = (-0.02, 0.0, 0.02, 0.04, np.inf)
_ALIKE_M, _ALIKE_RAD = 0.015, 0.25


@dataclass(frozen=True, eq=False)
class Grasp:
    """One way to take a thing.

    Attributes:
        pose: The 4x4 pose of the point between the fingertips. Its z runs out along the fingers,
            which close along its y. Half a turn about z is the same grasp.
        width_m: The thing's width between the fingers.
        opening_m: The gap to open the fingers to before they approach.
    """

    pose: Floats
    width_m: float
    opening_m: float


def choose_grasp(target: Box3D, neighbours: Sequence[Box3D], settings: GripperSettings) -> Grasp:
    """Give the first of `grasps`, for a caller that plans the arm's path itself."""
    return next(grasps(target, neighbours, settings))


def grasps(
    target: Box3D,
    neighbours: Sequence[Box3D],
    settings: GripperSettings,
    preferred_yaw_rad: float = 0.0,
) -> Iterator[Grasp]:
    """Give distinct grasps that leave room for the hand, best first. Those from above come first.

    Args:
        target: The thing's 3D box and points, in a frame with z up.
        neighbours: Those of everything else.
        settings: The gripper's measures.
        preferred_yaw_rad: The closing direction to favour, such as the hand's present one.

    Raises:
        PickError: There is none: with `TOO_WIDE`, `TOO_NARROW`, `BLOCKED` or `UNREACHABLE`.
    """
    if not is_valid(target):
        raise PickError(PickCode.UNREACHABLE, "The object has no valid 3D position.")
    chooser = _Chooser(target, neighbours, settings, preferred_yaw_rad)
    is_any = False
    for find in (chooser.from_above, chooser.from_the_side):
        for grasp in find():
            is_any = True
            yield grasp
    if not is_any:
        raise chooser.refusal()


class _Chooser:
    def __init__(
        self, target: Box3D, neighbours: Sequence[Box3D], settings: GripperSettings, yaw_rad: float
    ) -> None:
        self._target, self._settings, self._yaw_rad = target, settings, yaw_rad
        self._points_m = surface_points_m(target)
        self._others_m = [both_sides_m(solid) for solid in neighbours if is_valid(solid)]
        self._widest_m = settings.gripper_open_m - 2 * _LEAST_SLACK_M
        self._covered_m: dict[float, Floats] = {}
        self._misfits: list[Pinch] = []
        self._is_blocked = False

    def from_above(self) -> Iterator[Grasp]:
        target, settings = self._target, self._settings
        found = [
            (0.3 * rank, pinch)
            for rank, z_m in enumerate(pinches.tip_heights_m(target, settings))
            for pinch in pinches.body_pinches(self._points_m, z_m, settings)
        ]
        if is_hollow(target):
            found += [(0.0, pinch) for pinch in pinches.wall_pinches(target, settings)]
        for pinch, slack_m in self._best(found, _MOST_FROM_ABOVE, minds_palm=True):
            yield _grasp(pinch, pinch.point_m, _DOWN, slack_m)

    def from_the_side(self) -> Iterator[Grasp]:
        settings, (bottom_m, top_m) = self._settings, vertical_range_m(self._target)
        lowest_m = bottom_m + settings.table_clearance_m + settings.finger_width_m / 4
        heights_m = np.arange(max(lowest_m, (top_m + bottom_m) / 2 - 0.04), top_m - 0.01, 0.025)
        found = [
            (10 * abs(z_m - (bottom_m + top_m) / 2), pinch)
            for z_m in heights_m
            for pinch in pinches.body_pinches(self._points_m, z_m, settings)
        ]
        best = self._best(found, _MOST_SIDE_PINCHES, minds_palm=False)
        for tilt_rad, (pinch, slack_m) in itertools.product(_TILTS_RAD, best):
            cos, sin = np.cos(tilt_rad), np.sin(tilt_rad)
            approach = cos * _DOWN + sin * np.append(pinches.axes(pinch.yaw_rad)[1], 0)
            depth_m = min(
                pinches.pad_centre_m(settings),
                self._deepest_m(pinch, approach),
                (pinch.point_m[2] - lowest_m) / cos,
            )
            palm_m = pinch.point_m[2] + (settings.finger_length_m - depth_m) * cos - bottom_m
            is_over_table = palm_m > abs(sin) * settings.palm_thickness_m / 2 + 0.01
            if depth_m >= 0 and is_over_table and not self._is_in_the_way(pinch, approach):
                yield _grasp(pinch, pinch.point_m + depth_m * approach, approach, slack_m)

    def refusal(self) -> PickError:
        if self._is_blocked:
            message = "Its neighbours leave no room for the hand. Move them apart."
            return PickError(PickCode.BLOCKED, message)
        centred = sorted(self._misfits, key=lambda pinch: pinch.cost)[:10]
        least_m = float(self._target.size_m[:2].min())
        width_m = min((pinch.width_m for pinch in centred), default=least_m)
        closed_m = self._settings.gripper_closed_m
        if closed_m < width_m <= self._widest_m:
            message = "The object shows no two opposite faces that the gripper can hold."
            return PickError(PickCode.UNREACHABLE, message)
        return PickError(
            PickCode.TOO_WIDE if width_m > self._widest_m else PickCode.TOO_NARROW,
            f"The object is {width_m * 1e3:.0f} mm across, and the gripper takes"
            f" {closed_m * 1e3:.0f} to {self._widest_m * 1e3:.0f} mm.",
        )

    def _best(
        self, found: list[tuple[float, Pinch]], count: int, minds_palm: bool
    ) -> list[tuple[Pinch, float]]:
        """The cheapest that fit, each with its slack, and no two of them alike."""
        options = []
        for cost, pinch in found:
            if not self._settings.gripper_closed_m < pinch.width_m <= self._widest_m:
                self._misfits += [] if np.isfinite(pinch.most_slack_m) else [pinch]
            elif (slack_m := self._slack_m(pinch, minds_palm)) < _LEAST_SLACK_M:
                self._is_blocked = True
            else:
                tightness = max(0.0, 1 - slack_m / _AMPLE_SLACK_M)
                turn = abs(np.sin(pinch.yaw_rad - self._yaw_rad))
                options.append((cost + pinch.cost + 4 * tightness**2 + 0.3 * turn, pinch, slack_m))
        best: list[tuple[Pinch, float]] = []
        for _, pinch, slack_m in sorted(options, key=lambda option: option[0]):
            if len(best) < count and not any(_are_alike(pinch, other) for other, _ in best):
                best.append((pinch, slack_m))
        return best

    def _slack_m(self, pinch: Pinch, minds_palm: bool) -> float:
        """The gap from each pad to the object, with as much again from finger to neighbour."""
        settings, axes = self._settings, np.array(pinches.axes(pinch.yaw_rad)).T
        z_m, margin_m = pinch.point_m[2], 2 * _LEAST_SLACK_M
        if minds_palm:
            under_m = self._covered_above_m(z_m + settings.finger_length_m) - pinch.point_m[:2]
            palm_m = np.array([settings.palm_radius_m, settings.palm_thickness_m / 2])
            if (np.abs(under_m @ axes) < palm_m + margin_m).all(axis=1).any():
                return 0.0
        along_m, across_m = np.abs((self._covered_above_m(z_m) - pinch.point_m[:2]) @ axes).T
        nearest_m = along_m[across_m <= settings.finger_width_m / 2 + margin_m].min(initial=np.inf)
        room_m = nearest_m - pinch.width_m / 2 - settings.finger_thickness_m
        stroke_m = settings.gripper_open_m - pinch.width_m
        return float(min(room_m / 2, stroke_m / 2, pinch.most_slack_m, _MOST_SLACK_M))

    def _covered_above_m(self, z_m: float) -> Floats:
        """N x 2: the ground near the target that a neighbour covers at or above this height."""
        if z_m not in self._covered_m:
            tall_m = (each[each[:, 2] >= z_m - 2 * _LEAST_SLACK_M] for each in self._others_m)
            centre_m = self._target.center_m[:2]
            filled_m = [Footprint(each).filled_m(centre_m, 0.15) for each in tall_m if len(each)]
            self._covered_m[z_m] = np.concatenate([np.empty((0, 2)), *filled_m])
        return self._covered_m[z_m]

    def _deepest_m(self, pinch: Pinch, approach: Floats) -> float:
        """How far past the pinch the fingertips can go before the palm meets the target."""
        seen_m = both_sides_m(self._target) - pinch.point_m
        # The camera sees little of a thing's walls, so all under a seen point counts.
        relative_m = np.vstack([np.minimum(seen_m, (np.inf, np.inf, z_m)) for z_m in _LEVELS_M])
        across = np.cross(np.append(pinches.axes(pinch.yaw_rad)[0], 0), approach)
        is_ahead = np.abs(relative_m @ across) < self._settings.palm_thickness_m / 2 + 0.01
        nearest_m = (relative_m[is_ahead] @ approach).min(initial=0.0)
        return float(nearest_m + self._settings.finger_length_m - pinches.PALM_GAP_M)

    def _is_in_the_way(self, pinch: Pinch, approach: Floats) -> bool:
        """Whether a neighbour stands where the hand would be, or would come from."""
        settings, closing = self._settings, np.append(pinches.axes(pinch.yaw_rad)[0], 0)
        for back_m in settings.finger_length_m + np.array([0.0, 0.04, 0.08]):
            palm_m = pinch.point_m - back_m * approach
            near_m = self._covered_above_m(round(palm_m[2] - settings.palm_thickness_m / 2, 2))
            local_m = (near_m - palm_m[:2]) @ np.array([closing[:2], (-closing[1], closing[0])]).T
            if (np.abs(local_m) < (settings.palm_radius_m, 0.02)).all(axis=1).any():
                self._is_blocked = True
                return True
        return False


def _grasp(pinch: Pinch, tips_m: Floats, approach: Floats, slack_m: float) -> Grasp:
    closing, pose = np.append(pinches.axes(pinch.yaw_rad)[0], 0), np.eye(4)
    pose[:3] = np.column_stack([np.cross(closing, approach), closing, approach, tips_m])
    return Grasp(pose, pinch.width_m, pinch.width_m + 2 * slack_m)


def _are_alike(one: Pinch, other: Pinch) -> bool:
    is_near = np.linalg.norm(one.point_m - other.point_m) < _ALIKE_M
    return bool(is_near and abs(np.sin(one.yaw_rad - other.yaw_rad)) < _ALIKE_RAD)
