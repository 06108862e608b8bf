"""The point in space that a pixel shows."""

from collections.abc import Sequence

import numpy as np

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.types import Floats, Frame
from ref_memory_ros.depth.point_cloud import is_reading, quantile

_RADIUS = 3
"""The depth is the median of the readings within so many pixels, as a single one may be missing."""


def point_at_pixel(frame: Frame, pixel: Sequence[float], max_range_m: float) -> Floats:
    """The (x, y, z) in metres, in the frame that poses are given in, of what a pixel (x, y) shows.

    Raises:
        InputError: The pixel is outside the picture, or has no depth within `max_range_m`.
    """
    (height, width), (x, y) = frame.rgb.shape[:2], pixel
    if not (0 <= x < width and 0 <= y < height):
        raise InputError(f"That is outside the {width}x{height} picture, so nothing has changed.")
    if frame.depth_m is None or frame.intrinsics is None:
        raise InputError("The camera gives no depth, so a click cannot show a place.")
    rows, columns = (slice(max(int(at) - _RADIUS, 0), int(at) + _RADIUS + 1) for at in (y, x))
    patch_m = frame.depth_m[rows, columns]
    readings_m = patch_m[is_reading(patch_m) & (patch_m <= max_range_m)]
    if not readings_m.size:
        raise InputError("The camera measures no table there. Click on another spot.")
    fx, fy, cx, cy = frame.intrinsics
    ray = frame.lens.straightened(np.array([(x - cx) / fx, (y - cy) / fy]))
    in_camera_m = np.append(ray, 1) * quantile(readings_m, 0.5)
    return np.asarray(frame.target_from_camera @ np.append(in_camera_m, 1))[:3]
