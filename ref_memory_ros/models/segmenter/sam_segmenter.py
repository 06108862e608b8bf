"""The default `Segmenter`."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.special import expit

from ref_memory_ros.core.geometry import area, box_of
from ref_memory_ros.core.types import Box, Detection, Floats, Frame, Mask, Picture
from ref_memory_ros.models.segmenter.candidates import (
    FEATURES,
    MaskCandidate,
    candidates,
    distinct,
    without_specks,
)
from ref_memory_ros.models.segmenter.looks import Looks
from ref_memory_ros.models.segmenter.networks import SegmenterNetworks

_VOTE_WEIGHT, _USUAL_VOTE = 10.0, 0.82
"""On real tables the strongest vote, the first feature, says more than simulation shows."""
_CLEAR_SCORE = 0.5
_LARGEST_SHARE = 0.3
"""What a point gives that covers more of the picture than this is the table or a wall."""


class SamSegmenter:
    """A `Segmenter` that finds things of any kind, in the frames of one camera."""

    def __init__(self, networks: SegmenterNetworks) -> None:
        self._networks, self._looks = networks, Looks(networks)

    def segment(self, frame: Frame, min_score: float) -> list[Detection]:
        """Find every whole thing on the table once, with a mask and no label.

        Args:
            frame: The picture. Its depth is used if it has any.
            min_score: The least score to keep, from 0 to 1.

        Raises:
            InputError: The depth and the colour differ in size.
        """
        votes, boxes, outlines = self._looks.look(frame)
        if not len(boxes):
            return []
        kept = self._best(candidates(votes, boxes, outlines), max(min_score, _CLEAR_SCORE))
        # In the box of a thing at the foot of a heap, SAM also outlines what lies on it.
        taken = np.any([each.mask for each, _ in kept], axis=0)
        rest = replace(outlines, logits=np.where(taken, -1 - abs(outlines.logits), outlines.logits))
        rest.logits[[each.rank for each, _ in kept]] = -1
        kept += self._best(candidates(votes, boxes, rest), min_score)
        masks = ((_enlarged(each.logits, frame.rgb), score) for each, score in kept)
        return [Detection(box_of(mask), "", score, mask) for mask, score in masks if mask.any()]

    def outline(self, rgb: Picture, box: Box) -> Mask | None:
        """The mask of the thing in a box of `rgb`, or at a point if the box has no area.

        Returns:
            None if SAM marks nothing, or if the point is on something as large as the table.
        """
        sam, shares = self._networks.backbones.sam, np.divide([box], rgb.shape[1::-1] * 2)
        if area(box):
            logits = sam.in_boxes(self._looks.encoding(rgb), shares).logits[0, 0]
        else:
            outlines = sam.at_points(self._looks.encoding(rgb), shares[:, :2])
            covers = (outlines.logits[0] > 0).mean(axis=(1, 2))
            surest = int(outlines.qualities[0].argmax())
            if covers[surest] > _LARGEST_SHARE:
                return None
            # Of the masks that SAM is nearly as sure of, the largest is the whole thing.
            is_fair = outlines.qualities[0] > outlines.qualities[0, surest] - 0.1
            logits = outlines.logits[0, (covers * is_fair * (covers <= _LARGEST_SHARE)).argmax()]
        mask = _enlarged(without_specks(logits), rgb)
        return mask if mask.any() else None

    def _best(
        self, found: list[MaskCandidate], min_score: float
    ) -> list[tuple[MaskCandidate, float]]:
        features = np.reshape([each.features for each in found], (-1, FEATURES))
        scores = expit(
            self._networks.judge(features) + _VOTE_WEIGHT * (features[:, 0] - _USUAL_VOTE)
        )
        return [(found[each], float(scores[each])) for each in distinct(found, scores, min_score)]


def _enlarged(logits: Floats, rgb: Picture) -> Mask:
    return cv2.resize(logits, rgb.shape[1::-1], interpolation=cv2.INTER_LINEAR) > 0
