"""Reduces a depth picture to the sparse points that an arm keeps clear of. It runs no model."""

import numpy as np

from ref_memory_ros.core.depth_scan import CELL_M, DepthScan
from ref_memory_ros.core.types import Frame
from ref_memory_ros.depth.point_cloud import make_cloud

_LEAST_COVER = 0.2
"""A cell needs this share of the readings of a surface across it. Flying pixels have fewer."""


def scan_of(frame: Frame, max_range_m: float = 2.5) -> DepthScan | None:
    """Give the scan of a frame in its optical frame, or None without depth or a calibration."""
    if frame.depth_m is None or frame.intrinsics is None:
        return None
    cloud = make_cloud(frame.depth_m, frame.intrinsics, frame.lens)
    points_m = cloud.points_m[cloud.points_m[:, 2] < max_range_m]
    keys = np.floor(points_m / CELL_M).astype(np.int64) @ (1, 1 << 20, 1 << 40)
    _, cells, counts = np.unique(keys, return_inverse=True, return_counts=True)
    means_m = np.column_stack([np.bincount(cells, axis) for axis in points_m.T]) / counts[:, None]
    across = CELL_M * cloud.intrinsics.fx / means_m[:, 2]
    is_surface = counts >= np.maximum(_LEAST_COVER * across**2, 2)
    return DepthScan(means_m[is_surface], np.zeros(3), frame.stamp_s)
