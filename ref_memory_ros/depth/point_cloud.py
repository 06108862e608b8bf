"""A depth picture as a small, smoothed grid of 3D points."""

import math
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from ref_memory_ros.core.lens import PINHOLE, Lens
from ref_memory_ros.core.types import Floats, Intrinsics, Mask

Scalar = TypeVar("Scalar", bound=np.generic)
GRID_CELLS = 320 * 240
"""About 3 mm a cell at arm's length: finer than a depth camera resolves shape."""
MIN_RANGE_M = 0.05
MAX_RANGE_M = 1e4
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


@dataclass(frozen=True, eq=False)
class PointCloud:
    """A grid of 3D points, in which NaN marks a cell with no reading.

    Attributes:
        depth_m: The depth of each cell, height x width.
        points_m: Cells x 3 in the camera's optical frame. A cell's index is row * width + column.
        intrinsics: The calibration of the grid, in cells.
        step: The pixels of the picture along a cell's side.
        lens: How the grid is distorted.
    """

    depth_m: Floats
    points_m: Floats
    intrinsics: Intrinsics
    step: int
    lens: Lens = PINHOLE

    @property
    def shape(self) -> tuple[int, int]:
        """The grid's height and width, in cells."""
        return self.depth_m.shape[0], self.depth_m.shape[1]

    def clearance_m(self, points_m: Floats) -> Floats:
        """How far the camera sees past each of ... x 3 points in the optical frame.

        The result is positive in free space and negative for a hidden point. It is NaN where the
        point is out of view or its cell has no reading.
        """
        fx, fy, cx, cy = self.intrinsics
        height, width = self.shape
        z = np.maximum(points_m[..., 2], 1e-3)
        seen = self.lens.bent(points_m[..., :2] / z[..., None])
        column = np.rint(seen[..., 0] * fx + cx).astype(np.intp)
        row = np.rint(seen[..., 1] * fy + cy).astype(np.intp)
        in_view = (column >= 0) & (column < width) & (row >= 0) & (row < height)
        seen_m = self.depth_m.take(row * width + column, mode="clip")
        return np.where(in_view, seen_m - z, np.nan)


def make_cloud(depth_m: Floats, intrinsics: Intrinsics, lens: Lens = PINHOLE) -> PointCloud:
    """Reduce a depth picture to about `GRID_CELLS` points, averaging noise but not across edges.

    `intrinsics` and `lens` are those of the picture at its full size.
    """
    step = max(1, min(round(math.sqrt(depth_m.size / GRID_CELLS)), *depth_m.shape))
    height, width = depth_m.shape[0] // step, depth_m.shape[1] // step
    offsets = sorted({step // 4, step - 1 - step // 4})
    first, *others = (
        _inverse(depth_m[row::step, column::step][:height, :width])
        for row in offsets
        for column in offsets
    )
    for other in others:
        np.copyto(first, other, where=first == 0)
    total, count = first.copy(), np.ones_like(first)
    for other in others:
        same_surface = np.abs(other - first) < 0.02 * first
        total += other * same_surface
        count += same_surface
    # Inverse depth is linear across a plane, and a depth camera's noise is even in it.
    inverse = np.asarray(cv2.bilateralFilter(total / count, 5, 0.012, 1.5))
    depth = 1 / np.where(first > 0, inverse, np.float32(np.nan))

    shift = (step - 1) / 2
    fx, fy, cx, cy = map(float, intrinsics)
    grid = Intrinsics(fx / step, fy / step, (cx - shift) / step, (cy - shift) / step)
    x, y = _rays((height, width), grid, lens)
    points = np.asarray(cv2.merge([depth * x, depth * y, depth]), np.float32)
    return PointCloud(depth, points.reshape(-1, 3), grid, step, lens)


@lru_cache(maxsize=4)
def _rays(shape: tuple[int, int], grid: Intrinsics, lens: Lens) -> Floats:
    """2 x height x width: x / z and y / z of each cell."""
    rows, columns = np.indices(shape, np.float32)
    seen = np.dstack([(columns - grid.cx) / grid.fx, (rows - grid.cy) / grid.fy])
    return np.ascontiguousarray(lens.straightened(seen).transpose(2, 0, 1), np.float32)


def is_reading(depth_m: Floats) -> Mask:
    """Which depths are real. NaN, infinity and zero all mean that the camera measured nothing."""
    return (depth_m > MIN_RANGE_M) & (depth_m < MAX_RANGE_M)


def scattered(items: NDArray[Scalar], count: int) -> NDArray[Scalar]:
    """A repeatable sample of at most `count` items, along the first axis.

    It steps by the golden ratio, as even steps would fall into a few columns of a rectangular
    patch.
    """
    if len(items) <= count:
        return items
    return items.take((_golden_shares(count) * len(items)).astype(np.intp), axis=0)


def quantile(values: Floats, share: float) -> float:
    """The value that `share`, from 0 to 1, of a non-empty vector lies below.

    It does not interpolate, and is far cheaper than NumPy's on small arrays.
    """
    rank = round(share * (len(values) - 1))
    ordered = values.copy()
    ordered.partition(rank)
    return float(ordered[rank])


@cache
def _golden_shares(count: int) -> Floats:
    return np.arange(count) * GOLDEN_RATIO % 1


def _inverse(depth_m: Floats) -> Floats:
    packed_m = depth_m.astype(np.float32)
    packed_m[~is_reading(packed_m)] = np.inf
    return np.reciprocal(packed_m, out=packed_m)
