"""The square pictures of a thing that the encoders get. None of them stretches it."""

import cv2
import numpy as np

from ref_memory_ros.core.geometry import box_of
from ref_memory_ros.core.types import Box, Floats, Mask, Picture

CUT_OUT_SIDE = 112
_CONTEXT_SIDE = 224
_ELONGATED_RATIO = 1.8
"""A thing this many times as long as it is wide may lie in any direction."""


def in_context(rgb: Picture, box: Box, others: Mask | None = None) -> Picture:
    """Crop a thing with a margin of its surroundings, which shows better what it is.

    Args:
        rgb: The whole picture.
        box: Where the thing is, in pixels.
        others: True on the other things in the picture. They are painted over, or the thing might
            be taken for its neighbour.

    Returns:
        An RGB picture of 224 x 224 pixels.
    """
    side = max(box[2] - box[0], box[3] - box[1])
    middle = (box[0] + box[2] - 1) / 2, (box[1] + box[3] - 1) / 2
    crop = _warped(rgb, middle, 1.25 * side, 0, _CONTEXT_SIDE)
    if others is not None:
        cover = _warped(others.astype(np.uint8), middle, 1.25 * side, 0, _CONTEXT_SIDE) > 0
        if cover.any() and not cover.all():
            rim = np.ones_like(cover)
            rim[12:-12, 12:-12] = False
            background = np.median(
                crop[rim & ~cover] if (rim & ~cover).any() else crop[~cover], axis=0
            )
            soft = cv2.GaussianBlur(cover.astype(np.float32), (0, 0), 1.5)[..., None]
            crop += np.minimum(2 * soft, 1) * (background - crop)
    return crop.astype(np.uint8)


def cut_out(rgb: Picture, mask: Mask) -> tuple[Picture, Floats]:
    """Cut a thing out by its `mask`, which has the size of `rgb` and must not be empty.

    A long thing is turned to lie along the diagonal.

    Returns:
        The thing on grey, in a square of `CUT_OUT_SIDE` pixels, and how much of each of those
        pixels it covers, from 0 to 1.
    """
    x1, y1, x2, y2 = map(int, box_of(mask))
    area = np.s_[max(y1 - 4, 0) : y2 + 4, max(x1 - 4, 0) : x2 + 4]
    rgb, cover = np.pad(rgb[area], ((3, 3), (3, 3), (0, 0)), "edge"), np.pad(mask[area], 3)
    middle, sides, angle_deg = cv2.minAreaRect(np.argwhere(cover)[:, ::-1].astype(np.float32))
    if max(sides) > _ELONGATED_RATIO * min(sides):
        side, angle_deg = 0.8 * max(sides) + 2, angle_deg + (45 if sides[0] > sides[1] else 135)
    else:
        x, y, width, height = cv2.boundingRect(cover.astype(np.uint8))
        middle, side, angle_deg = (x + (width - 1) / 2, y + (height - 1) / 2), max(width, height), 0
    soft = cv2.GaussianBlur(cover.astype(np.float32), (0, 0), 0.7)[..., None]
    layers = np.dstack([128 + soft * (rgb - np.float32(128)), soft])
    square = _warped(layers, (middle[0], middle[1]), 1.1 * side, angle_deg, CUT_OUT_SIDE)
    return square[..., :3].clip(0, 255).astype(np.uint8), square[..., 3].clip(0, 1)


def _warped(
    picture: Picture | Floats, middle: tuple[float, float], side: float, angle_deg: float, size: int
) -> Floats:
    """The square of this side around `middle`, turned and brought to `size` pixels."""
    steps = max(round(side / size), 1)  # Shrinking in one warp would skip pixels.
    large = size * steps
    matrix = cv2.getRotationMatrix2D(middle, angle_deg, large / side)
    matrix[:, 2] += np.subtract((large - 1) / 2, middle)
    warped = cv2.warpAffine(
        picture, matrix, (large, large), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(cv2.resize(warped, (size, size), interpolation=cv2.INTER_AREA), np.float32)
