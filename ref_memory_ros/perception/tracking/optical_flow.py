"""What has changed between two frames, at a small share of a detector's cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ref_memory_ros.core.pictures import window
from ref_memory_ros.core.types import Box, Floats, Frame, Mask

_PIXELS = 320 * 240
_NOISE_LEVELS = 14  # Of 255. Shrinking has averaged most of a camera's noise away.
_NOISE_PIXELS = 6
_DEPTH_STEP, _DEPTH_NOISE_SHARE, _DEPTH_FLICKER_SHARE = 8, 0.03, 0.08
_GRID = np.stack(np.meshgrid(*[np.linspace(0.2, 0.8, 4)] * 2), -1).reshape(-1, 2)
_LEAST_POINTS = 4
_JUMP = 0.1  # In metres, and roughly in radians.
_ROUND_TRIP_PX = 1.0
_SAME_PATCH_LEVELS = 20


@dataclass(frozen=True, eq=False)
class Displacement:
    """How one thing moved between two frames.

    Attributes:
        shift_px: Its shift (x, y) in the full picture.
        shift_m: Its shift (x, y, z) in the target frame. None where depth says nothing.
    """

    shift_px: Floats
    shift_m: Floats | None


class FlowFrame:
    """A small copy of a frame, to compare with others. The caller may reuse the frame's arrays."""

    def __init__(self, frame: Frame) -> None:
        height, width = frame.rgb.shape[:2]
        self._step = max(round((width * height / _PIXELS) ** 0.5), 1)
        whole = frame.rgb[
            : max(height - height % self._step, 1), : max(width - width % self._step, 1)
        ]
        size = max(width // self._step, 1), max(height // self._step, 1)
        self._rgb = cv2.resize(whole, size, interpolation=cv2.INTER_AREA)
        self._depth_m = None if frame.depth_m is None else frame.depth_m.copy()
        self._lens = frame.lens
        self._intrinsics, self._pose = frame.intrinsics, frame.target_from_camera.copy()
        self.stamp_s = frame.stamp_s
        self._camera = frame.rgb.shape, getattr(frame.depth_m, "shape", None), frame.intrinsics

    def is_comparable(self, other: "FlowFrame") -> bool:
        """Whether both are of one camera, whose pose has not jumped. The methods below need it."""
        return self._camera == other._camera and np.allclose(self._pose, other._pose, atol=_JUMP)

    def is_like(self, other: "FlowFrame") -> bool:
        """Whether only noise tells the two apart."""
        if np.count_nonzero(self._changed(other)) > _NOISE_PIXELS:
            return False
        if not np.allclose(self._pose, other._pose, atol=1e-3):
            return False
        if self._depth_m is None or other._depth_m is None:
            return True
        own, theirs = (
            np.nan_to_num(each[::_DEPTH_STEP, ::_DEPTH_STEP], posinf=0, neginf=0)
            for each in (self._depth_m, other._depth_m)
        )
        return bool((np.abs(own - theirs) > _DEPTH_NOISE_SHARE * own).mean() < _DEPTH_FLICKER_SHARE)

    def follow(self, later: "FlowFrame", boxes: Sequence[Box]) -> list[Displacement | None]:
        """Find by optical flow how the thing in each box of this frame has moved by `later`.

        Returns:
            A displacement for each box, or None where the thing was lost.
        """
        changed, steps = self._changed(later), [Displacement(np.zeros(2), np.zeros(3))] * len(boxes)
        corners = np.reshape(boxes, (-1, 2, 2)) / self._step
        moving = [row for row, box in enumerate(corners) if changed[window(box.ravel())].any()]
        if not moving:
            return list(steps)
        low, high = corners[moving, :1], corners[moving, 1:]
        starts = (low + _GRID * (high - low)).astype(np.float32)
        ends, is_good = self._flow(later, starts)
        back, is_found = later._flow(self, ends)
        is_good &= is_found & (np.linalg.norm(back - starts, axis=-1) < _ROUND_TRIP_PX)
        starts, ends = starts * self._step, ends * self._step
        shifts_m = later._points_m(ends) - self._points_m(starts)
        found = {
            row: _consensus((ends - starts)[index, good], shifts_m[index, good])
            for index, (row, good) in enumerate(zip(moving, is_good, strict=True))
        }
        return [found.get(row, still) for row, still in enumerate(steps)]

    @cached_property
    def _grey(self) -> cv2.typing.MatLike:
        return cv2.cvtColor(self._rgb, cv2.COLOR_RGB2GRAY)

    def _changed(self, other: "FlowFrame") -> Mask:
        limit = (_NOISE_LEVELS,) * 3
        return np.asarray(cv2.inRange(cv2.absdiff(self._rgb, other._rgb), (0, 0, 0), limit) == 0)

    def _flow(self, other: "FlowFrame", points: Floats) -> tuple[Floats, Mask]:
        flat = points.reshape(-1, 2)
        levels = 2 if abs(self.stamp_s - other.stamp_s) < 0.1 else 3  # Each doubles the reach.
        ends, is_found, errors = cv2.calcOpticalFlowPyrLK(
            self._grey, other._grey, flat, flat.copy(), winSize=(15, 15), maxLevel=levels
        )
        is_good = (is_found == 1) & (errors < _SAME_PATCH_LEVELS)
        return np.reshape(ends, points.shape), is_good.reshape(points.shape[:-1])

    def _points_m(self, pixels: Floats) -> Floats:
        """Where these pixels are in the target frame; NaN with no reading."""
        if self._depth_m is None or not self._intrinsics or not min(self._intrinsics[:2]) > 0:
            return np.full((*pixels.shape[:-1], 3), np.nan)
        cells = np.nan_to_num(pixels).clip(0, np.array(self._depth_m.shape[::-1]) - 1).astype(int)
        depth_m = self._depth_m[cells[..., 1], cells[..., 0], None]
        depth_m = np.where(np.isfinite(depth_m) & (depth_m > 0), depth_m, np.nan)
        seen = (pixels - self._intrinsics[2:]) / self._intrinsics[:2]
        across_m = self._lens.straightened(seen) * depth_m
        in_camera_m = np.concatenate([across_m, depth_m], axis=-1)
        return np.asarray(in_camera_m @ self._pose[:3, :3].T + self._pose[:3, 3])


def _consensus(shifts_px: Floats, shifts_m: Floats) -> Displacement | None:
    if len(shifts_px) < _LEAST_POINTS:
        return None
    shifts_m = shifts_m[np.isfinite(shifts_m[:, 0])]
    has_depth = len(shifts_m) >= _LEAST_POINTS
    return Displacement(
        np.median(shifts_px, axis=0), np.median(shifts_m, axis=0) if has_depth else None
    )
