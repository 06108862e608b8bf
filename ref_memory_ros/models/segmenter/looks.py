"""Runs the segmenter's networks on a camera's frames, and only where the picture has changed."""

from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.types import Floats, Frame, Picture
from ref_memory_ros.models.segmenter.candidates import Votes
from ref_memory_ros.models.segmenter.networks import SegmenterNetworks
from ref_memory_ros.models.segmenter.patching import Patch, changed_pixels, small_copy
from ref_memory_ros.models.segmenter.sam import Encoding, Outlines

_REFINED_AFTER_S = 10.0
"""A picture that is still for this long is encoded whole, for what was too slight to notice."""
_MOST_PATCHES = 8
_SAME_BOX_IOU = 0.9


@dataclass(frozen=True, eq=False)
class _Maps:
    """The backbones' maps, with a small copy of their picture and the time when they were made."""

    small: Picture
    shape: tuple[int, ...]
    stamp_s: float
    encoding: Encoding
    meaning: Floats
    patches: int = 0


class Looks:
    """Keeps what the networks have made of one camera's last frame."""

    def __init__(self, networks: SegmenterNetworks) -> None:
        self._networks = networks
        self._maps: _Maps | None = None
        self._encoded: tuple[Picture, Encoding] | None = None
        self._outlines: list[tuple[Floats, Floats, Floats]] = []
        """Each elected box, with its logits and qualities."""

    def look(self, frame: Frame) -> tuple[Votes, Floats, Outlines]:
        """The cells' votes, the boxes that they elect, and SAM's outlines in those."""
        maps, renewed = self._renewed(frame)
        votes = self._networks.votes(frame, maps.encoding, maps.meaning)
        boxes = votes.elect()
        kept = [each for each in self._outlines if not iou(tuple(each[0]), tuple(renewed))]
        outlines = [self._outline(box, kept, maps.encoding) for box in boxes]
        self._maps, self._outlines = maps, outlines
        self._encoded = frame.rgb.copy(), maps.encoding
        return votes, boxes, Outlines(*(np.array([each[at] for each in outlines]) for at in (1, 2)))

    def encoding(self, rgb: Picture) -> Encoding:
        """SAM's maps of a picture, which is mostly the one that has just been looked at."""
        if self._encoded is None or not np.array_equal(self._encoded[0], rgb):
            self._encoded = rgb.copy(), self._networks.backbones.sam.encode(rgb)
        return self._encoded[1]

    def _renewed(self, frame: Frame) -> tuple[_Maps, Floats]:
        """The maps of a frame, and the box in which they are not those of the last."""
        rgb, last, patcher = frame.rgb, self._maps, self._networks.patcher
        small = small_copy(rgb)
        if patcher and last and last.shape == rgb.shape and frame.stamp_s > last.stamp_s:
            if not (changed := changed_pixels(last.small, small)).any():
                if frame.stamp_s < last.stamp_s + _REFINED_AFTER_S:
                    return last, np.zeros(4)
            elif last.patches < _MOST_PATCHES and (patch := Patch.around(changed)):
                encoding, meaning = patcher.renewed(rgb, patch, last.encoding, last.meaning)
                small = np.where(patch.mask(changed.shape)[..., None], small, last.small)
                return _Maps(
                    small, rgb.shape, frame.stamp_s, encoding, meaning, last.patches + 1
                ), patch.box
        backbones = self._networks.backbones
        maps = _Maps(
            small, rgb.shape, frame.stamp_s, backbones.sam.encode(rgb), backbones.dino.encode(rgb)
        )
        return maps, np.array([0.0, 0, 1, 1])

    def _outline(
        self, box: Floats, kept: list[tuple[Floats, Floats, Floats]], encoding: Encoding
    ) -> tuple[Floats, Floats, Floats]:
        for each in kept:
            if iou(tuple(box), tuple(each[0])) > _SAME_BOX_IOU:
                return each
        made = self._networks.backbones.sam.in_boxes(encoding, box[None])
        return box, made.logits[0], made.qualities[0]
