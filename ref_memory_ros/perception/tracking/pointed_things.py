"""Things that the segmenter missed and a user pointed out."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.geometry import area, box_of
from ref_memory_ros.core.interfaces import Segmenter
from ref_memory_ros.core.pictures import check_box, small_patch
from ref_memory_ros.core.types import Box, Detection, Floats, Frame, Picture

MOST_POINTED = 32
_NOTHING_THERE = "There is no object where you pointed, so nothing has changed."
_IN_THE_AIR_M = 0.15
_MARGIN = 0.15
_NOISE_LEVELS = 4.0


def region_of(where: Sequence[float], frame: Frame) -> Box:
    """Turn what a user points at into a box of the frame. A pixel's or a point's has no area.

    Args:
        where: A pixel (x, y), a box (x1, y1, x2, y2), or a point (x, y, z) in metres in the frame
            that poses are given in.
        frame: The frame that is pointed into.

    Raises:
        InputError: `where` is malformed or outside the picture, or is a point that lies in the air
            or comes with a frame that has no calibration.
    """
    numbers = np.asarray(where)
    if numbers.shape == (4,):
        return check_box(where, frame.rgb)
    if numbers.shape not in ((2,), (3,)) or numbers.dtype.kind not in "iuf":
        raise InputError(
            f"Give a pixel (x, y), a point (x, y, z) or a box (x1, y1, x2, y2); got {where}."
        )
    distance_m = np.inf
    if len(numbers) == 3:
        if frame.intrinsics is None:
            raise InputError("The camera has given no depth, so give a pixel or a box.")
        with np.errstate(all="ignore"):
            point_m = (np.linalg.inv(frame.target_from_camera) @ np.append(numbers, 1))[:3]
            distance_m = point_m[2]
            seen = frame.lens.bent(point_m[:2] / max(point_m[2], 0))
            numbers = seen * frame.intrinsics[:2] + frame.intrinsics[2:]
    (height, width), (x, y) = frame.rgb.shape[:2], numbers.tolist()
    if not (0 <= x < width and 0 <= y < height):
        raise InputError(f"That is outside the {width}x{height} picture, so nothing has changed.")
    if frame.depth_m is not None and frame.depth_m[int(y), int(x)] > distance_m + _IN_THE_AIR_M:
        raise InputError(_NOTHING_THERE)
    return x, y, x, y


@dataclass(eq=False)
class _Template:
    box: Box
    patch: Floats

    def is_at(self, rgb: Picture, box: Box) -> bool:
        """A bare table would differ from the first look by at least that look's own contrast."""
        if box[2] > rgb.shape[1] or box[3] > rgb.shape[0]:
            return False
        contrast = float(self.patch.var(axis=(0, 1)).mean()) ** 0.5
        difference = float(np.square(_surroundings(rgb, box) - self.patch).mean()) ** 0.5
        return bool(difference < max(0.6 * contrast, _NOISE_LEVELS))


class PointedThings:
    """Keeps the newest `MOST_POINTED` things, and finds each while it still looks as it did.

    Args:
        segmenter: Outlines them. Without one, only boxes can be added.
    """

    def __init__(self, segmenter: Segmenter | None) -> None:
        self._segmenter = segmenter
        self._templates: deque[_Template] = deque(maxlen=MOST_POINTED)

    def add(self, rgb: Picture, region: Box) -> Box:
        """Keep the thing in a region of `rgb`, as `region_of` gives it, and return its box.

        Raises:
            InputError: Nothing is there, or the region is a point and there is no segmenter.
        """
        if self._segmenter is None and not area(region):
            raise InputError("With `segmenter: none` a point is not enough. Give a box.")
        box = region
        if self._segmenter:
            if (mask := self._segmenter.outline(rgb, region)) is None:
                raise InputError(_NOTHING_THERE)
            box = box_of(mask)
        self._templates.append(_Template(box, _surroundings(rgb, box)))
        return box

    def find(self, rgb: Picture, followed: Sequence[Box]) -> list[Detection]:
        """Find the kept things in a new picture, as detections with a score of 1 and no label.

        Args:
            rgb: The picture.
            followed: The boxes that optical flow has carried into it. A thing is sought where it
                was, and then in the one of these that overlaps that place most.
        """
        found: list[Detection] = []
        for template in self._templates:
            nearby = sorted(followed, key=lambda box: -iou(box, template.box))[:1]
            box = next(
                (each for each in (template.box, *nearby) if template.is_at(rgb, each)), None
            )
            if box and all(iou(box, each.box) < 0.5 for each in found):
                template.box = box
                mask = self._segmenter.outline(rgb, box) if self._segmenter else None
                found.append(Detection(box, "", 1.0, mask))
        return found


def _surroundings(rgb: Picture, box: Box) -> Floats:
    margins = _MARGIN * np.subtract(box[2:], box[:2]) + 2
    return small_patch(rgb, check_box([*(box[:2] - margins), *(box[2:] + margins)], rgb))
