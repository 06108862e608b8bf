"""Decodes anything shaped like a sensor_msgs image, live or from a bag.

cv_bridge is not used: the builds that ROS ships do not load under NumPy 2.
"""

import struct
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pictures import check_size, opened_picture, read_picture
from ref_memory_ros.core.types import Floats, Picture

# Channels, and OpenCV's conversion to RGB. It names a Bayer pattern by its second row.
_COLOUR = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "8UC3": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "8UC1": (1, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2RGB),
}
# Type, and metres a unit (REP 118).
_DEPTH = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
_FARTHEST_M = 50.0


def stamp_s_of(message: Any) -> float:
    """The stamp in a message's header, in seconds."""
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


def decode_colour(image: Any) -> Picture:
    """Decode an Image or a CompressedImage message as RGB.

    Raises:
        InputError: The encoding is unknown, or the message is malformed or too large.
    """
    if not hasattr(image, "encoding"):
        return read_picture(bytes(image.data))
    if image.encoding not in _COLOUR:
        raise InputError(f"Colour is encoded as '{image.encoding}'; use one of {list(_COLOUR)}.")
    channels, conversion = _COLOUR[image.encoding]
    pixels = _pixels(image, "u1", channels)
    try:
        return pixels if conversion is None else np.asarray(cv2.cvtColor(pixels, conversion), "u1")
    except cv2.error as error:
        size = f"{image.width}x{image.height}"
        raise InputError(f"A {size} image cannot be '{image.encoding}'.") from error


def decode_depth_m(image: Any) -> Floats:
    """Decode an Image, or a CompressedImage of the `compressedDepth` transport, as depth.

    Returns:
        Height x width, in metres. A pixel with no reading is 0 or not finite.

    Raises:
        InputError: The encoding is unknown, or the message is malformed or too large.
    """
    if not hasattr(image, "encoding"):
        return _decompressed_m(image)
    if image.encoding not in _DEPTH:
        raise InputError(f"Depth is encoded as '{image.encoding}'; use one of {list(_DEPTH)}.")
    kind, metres_a_unit = _DEPTH[image.encoding]
    with np.errstate(invalid="ignore"):
        depth = _pixels(image, kind, 1)[..., 0].astype(np.float32) * np.float32(metres_a_unit)
    sample = depth[::8, ::8][np.isfinite(depth[::8, ::8])]
    # Some drivers send floats in millimetres. No camera looks at a table from so far in metres.
    is_millimetres = kind == "f4" and (sample > _FARTHEST_M).sum() > (sample > 0).sum() / 2
    return depth / np.float32(1000) if is_millimetres else depth


def _decompressed_m(image: Any) -> Floats:
    """A header of an int and two floats, and then a 16-bit PNG: millimetres, or inverse depth."""
    data = bytes(image.data)
    if "compressedDepth" not in image.format or not data[12:].startswith(b"\x89PNG"):
        raise InputError(f"Depth is compressed as '{image.format}'; use compressedDepth with png.")
    with opened_picture(data[12:]) as picture:
        levels = np.array(picture, np.float32)
    if not image.format.startswith("32FC1"):
        return levels / np.float32(1000)
    scale, offset = struct.unpack_from("<2f", data, 4)
    with np.errstate(divide="ignore"):
        return np.where(levels > 0, scale / (levels - offset), np.nan).astype(np.float32)


def _pixels(image: Any, kind: str, channels: int) -> NDArray[Any]:
    check_size(image.width, image.height)
    item = np.dtype((">" if image.is_bigendian else "<") + kind)
    row_bytes, needed = image.width * channels * item.itemsize, image.height * image.step
    if image.step < row_bytes or len(image.data) < needed:
        raise InputError(
            f"A malformed {image.width}x{image.height} '{image.encoding}' image has step "
            f"{image.step} and {len(image.data)} bytes."
        )
    rows = np.frombuffer(image.data, np.uint8, needed).reshape(image.height, image.step)
    return rows[:, :row_bytes].copy().view(item).reshape(image.height, image.width, channels)
