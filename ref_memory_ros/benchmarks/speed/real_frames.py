"""What a camera might see of a real table, made from one of its frames."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from supervision import box_iou_batch

from ref_memory_ros.core.pictures import window
from ref_memory_ros.core.types import Box, Frame

_RIM_PX = 6
_COLOUR_NOISE, _DEPTH_NOISE_M = 2.0, 0.001


def loneliest(boxes: Sequence[Box]) -> Box:
    """The box that the others overlap least. Of equals, that of the most usual size."""
    corners = np.array(boxes, float)
    widened = corners + _RIM_PX * np.repeat([-1, 1], 2)
    overlaps = box_iou_batch(widened, widened).sum(1).round(3)
    areas = np.prod(corners[:, 2:] - corners[:, :2], axis=1)
    return boxes[int(np.lexsort([np.abs(areas - np.median(areas)), overlaps])[0])]


def without(frame: Frame, box: Box) -> Frame:
    """The frame with a box painted over from its surroundings, in colour and in depth."""
    hole = np.zeros(frame.rgb.shape[:2], np.uint8)
    hole[window(box)] = 1
    hole = np.asarray(cv2.dilate(hole, np.ones((2 * _RIM_PX + 1,) * 2, np.uint8)))
    rgb, depth_m = (
        np.asarray(cv2.inpaint(frame.rgb, hole, 3, cv2.INPAINT_NS), np.uint8),
        frame.depth_m,
    )
    if depth_m is not None:
        unknown = hole | ~(depth_m > 0)
        filled = cv2.inpaint(np.nan_to_num(depth_m), unknown.astype(np.uint8), 3, cv2.INPAINT_NS)
        depth_m = np.where(hole, filled, depth_m)
    return replace(frame, rgb=rgb, depth_m=depth_m)


def with_noise(frame: Frame, random: np.random.Generator) -> Frame:
    """The frame with a camera's noise, so that no two are the same."""
    rgb = (frame.rgb + random.normal(0, _COLOUR_NOISE, frame.rgb.shape)).clip(0, 255)
    depth_m = frame.depth_m
    if depth_m is not None:
        depth_m = (
            depth_m + (depth_m > 0) * random.normal(0, _DEPTH_NOISE_M, depth_m.shape)
        ).astype("f4")
    return replace(frame, rgb=rgb.astype(np.uint8), depth_m=depth_m)
