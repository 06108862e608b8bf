"""Folders of real photos of single things, and those photos as a camera over a table shows them."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel

from ref_memory_ros.core.geometry import box_of
from ref_memory_ros.core.interfaces import Segmenter
from ref_memory_ros.core.pictures import read_picture
from ref_memory_ros.core.types import Picture, Proposal
from ref_memory_ros.io.json_lines import read_json_lines

_SIDES_PX = 30, 140
"""How large things are in a camera's picture of a table."""
_MARGIN = 0.04


class _Photo(BaseModel):
    image: str
    instance: str
    category: str


@dataclass(frozen=True, eq=False)
class Sample:
    """One real thing in one picture.

    Attributes:
        instance: The name of the individual thing.
        category: The noun for its kind.
        rgb: The photo, made as small and noisy as a camera over a table would see the thing.
        thing: Its box and mask in `rgb`.
    """

    instance: str
    category: str
    rgb: Picture
    thing: Proposal


def read_samples(folder: Path, segmenter: Segmenter, share: float, seed: int) -> list[Sample]:
    """Read a random `share` of the photos in `folder`/photos.jsonl, outlined and made small.

    A photo in which `segmenter` outlines nothing is left out.

    Raises:
        InputError: The list or a photo cannot be read.
    """
    random, samples = np.random.default_rng(seed), []
    for photo in read_json_lines(folder / "photos.jsonl", _Photo):
        if random.random() < share:
            rgb = read_picture(folder / photo.image)
            corners = np.outer((_MARGIN, 1 - _MARGIN), rgb.shape[1::-1]).ravel().tolist()
            if (mask := segmenter.outline(rgb, tuple(corners))) is not None:
                small = _downscaled(rgb, mask.astype(np.float32), random)
                samples.append(Sample(photo.instance, photo.category, *small))
    return samples


def _downscaled(
    rgb: Picture, cover: np.ndarray, random: np.random.Generator
) -> tuple[Picture, Proposal]:
    x1, y1, x2, y2 = box_of(cover > 0)
    scale = min(np.exp(random.uniform(*np.log(_SIDES_PX))) / max(x2 - x1, y2 - y1), 1)
    small, cover = (
        cv2.resize(each, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for each in (rgb, cover)
    )
    lit = cv2.GaussianBlur(small, (0, 0), 0.6) * np.exp(
        random.normal(random.normal(0, 0.1), 0.03, 3)
    )
    noisy = (lit + random.normal(0, 2, lit.shape)).clip(0, 255).astype(np.uint8)
    mask = cover >= 0.5 * cover.max()
    return noisy, Proposal(box_of(mask), mask=mask)
