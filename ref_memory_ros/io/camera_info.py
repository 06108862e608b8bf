"""Makes a frame of what a driver sends: a picture, depth and anything shaped like a CameraInfo."""

import re
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.lens import PINHOLE, Lens
from ref_memory_ros.core.pictures import make_frame
from ref_memory_ros.core.types import Floats, Frame, Intrinsics

_FOCAL_WIDTHS = 0.15, 20.0
"""Focal lengths in picture widths: fields of view from about 150 down to 3 degrees."""


def with_depth(frame: Frame, depth_m: Floats, info: Any, color_topic: str) -> Frame:
    """Join a colour picture, its depth and its calibration into one frame.

    Args:
        frame: Gives the picture and the stamp. Nothing else of it is kept.
        depth_m: Aligned with the picture. It is resized if only its resolution differs.
        info: The colour camera's CameraInfo.
        color_topic: The picture's topic, whose name says whether it has been rectified.

    Raises:
        InputError: The calibration is missing or implausible, or the three cannot belong together.
    """
    height, width = frame.rgb.shape[:2]
    stretch = depth_m.shape[1] / width * height / depth_m.shape[0]
    if depth_m.shape != (height, width) and abs(stretch - 1) < 0.01:
        resized = cv2.resize(depth_m, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
        depth_m = np.asarray(resized, np.float32)
    # By ROS's convention, only a topic's name says whether its pictures have been rectified.
    is_rectified = bool(re.search(r"[/_]rect(?:ified)?(?:[/_]|$)", color_topic))
    intrinsics = _intrinsics(info, (width, height), is_rectified)
    made = make_frame(frame.rgb, depth_m, intrinsics, frame.stamp_s)
    return replace(made, lens=PINHOLE if is_rectified else _lens(info))


def _intrinsics(info: Any, size: tuple[int, int], is_rectified: bool) -> Intrinsics:
    k, p = _matrix(info, "k"), _matrix(info, "p")
    fx, fy, cx, cy = p[[0, 5, 2, 6]] if is_rectified and p[0] > 0 else k[[0, 4, 2, 5]]
    if not (fx > 0 and fy > 0):
        raise InputError("The camera info has no focal length. Calibrate the camera.")
    whole = np.array([info.width or size[0], info.height or size[1]])
    roi, binning = info.roi, np.maximum([info.binning_x, info.binning_y], 1)
    shown = np.array([roi.width or whole[0], roi.height or whole[1]]) // binning
    if (np.abs(shown - size) > 1).any():
        raise InputError(
            f"The camera info is for {shown[0]}x{shown[1]}; colour is {size[0]}x{size[1]}. "
            "Use the colour camera's info."
        )
    is_lens = _FOCAL_WIDTHS[0] < fx / whole[0] < _FOCAL_WIDTHS[1] and 0.5 < fx / fy < 2
    if not (is_lens and (np.abs(np.divide([cx, cy], whole) - 0.5) < 0.3).all()):
        raise InputError(
            f"No {whole[0]}x{whole[1]} camera has focal lengths of {fx:g} and {fy:g} pixels and "
            f"its centre at ({cx:g}, {cy:g}). Calibrate the camera."
        )
    centre = (np.array([cx - roi.x_offset, cy - roi.y_offset]) + 0.5) / binning - 0.5
    return Intrinsics(*(np.array([fx, fy]) / binning).tolist(), *centre.tolist())


def _lens(info: Any) -> Lens:
    coefficients = _matrix(info, "d").tolist()
    if info.distortion_model in ("equidistant", "fisheye"):
        return Lens(tuple(coefficients[:4]), is_fisheye=True)
    return Lens(tuple(coefficients)) if any(coefficients) else PINHOLE


def _matrix(info: Any, name: str) -> Floats:
    """ROS 1 bags spell it with a capital."""
    return np.array(getattr(info, name if hasattr(info, name) else name.upper()), float)
