"""The default `Segmenter`."""

import hashlib
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from ref_memory_ros.core.geometry import area, box_of
from ref_memory_ros.core.types import Box, Detection, Floats, Frame, Mask, Picture
from ref_memory_ros.depth.depth_maps import CHANNELS, DepthMaps
from ref_memory_ros.models.encoders.dino import DinoMap
from ref_memory_ros.models.engines.network import load_network
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import loading
from ref_memory_ros.models.segmenter.candidates import (
    FEATURES,
    MaskCandidate,
    Votes,
    candidates,
    distinct,
    without_specks,
)
from ref_memory_ros.models.segmenter.network import DEPTH_MAP_SIZE
from ref_memory_ros.models.segmenter.sam import Encoding, Sam
from ref_memory_ros.models.segmenter.weights import SHIPPED, SegmenterWeights

_TABLE_RANGE_M = 2.5
_VOTE_WEIGHT, _USUAL_VOTE = 10.0, 0.82
"""On real tables the strongest vote, the first feature, says more than simulation shows."""
_CLEAR_SCORE = 0.5
_LARGEST_SHARE = 0.3
"""What a point gives that covers more of the picture than this is the table or a wall."""


class Backbones:
    """The two frozen models, which turn a frame into the inputs of `BoxVotes`."""

    def __init__(self, runtime: Runtime) -> None:
        self.sam, self._dino = Sam(runtime), DinoMap(runtime)

    def inputs(self, frame: Frame, encoding: Encoding) -> list[Floats]:
        """The four inputs of `BoxVotes`, as a batch of one. `encoding` is SAM's of the frame."""
        depth_maps = DepthMaps.of(frame, _TABLE_RANGE_M)
        maps = (
            depth_maps.maps(DEPTH_MAP_SIZE)
            if depth_maps
            else np.zeros((CHANNELS, *DEPTH_MAP_SIZE[::-1]), "f4")
        )
        return [encoding.middle, encoding.coarse, self._dino.encode(frame.rgb), maps[None]]

    def candidates(self, encoding: Encoding, votes: Votes) -> list[MaskCandidate]:
        """SAM's masks for the boxes that `votes` elect, in the picture that `encoding` is of."""
        boxes = votes.elect()
        return candidates(votes, boxes, self.sam.in_boxes(encoding, boxes)) if len(boxes) else []


class SamSegmenter:
    """A `Segmenter` that finds things of any kind.

    Args:
        runtime: Gives the engine, the device and the precision.
        weights: A file from `ref-memory train segmenter`, or empty for the shipped one.

    Raises:
        ModelError: The weights or a backbone cannot be loaded.
    """

    def __init__(self, runtime: Runtime, weights: str = "") -> None:
        path = Path(weights).expanduser() if weights else SHIPPED
        with loading(
            str(path), "Set segmenter_weights to a file from `ref-memory train segmenter`."
        ):
            trained = SegmenterWeights.load(path)
        self._backbones, self._scorer = Backbones(runtime), trained.judge
        shapes = (64, 48, 64), (256, 24, 32), (384, 18, 24), (CHANNELS, *DEPTH_MAP_SIZE[::-1])
        examples = [np.zeros((1, *shape), np.float32) for shape in shapes]
        version = hashlib.sha256(path.read_bytes()).hexdigest()
        spec = NetworkSpec("box-votes", version, lambda: trained.votes, examples, [])
        self._votes = load_network(spec, runtime)
        self._last: tuple[Picture, Encoding] | None = None

    def segment(self, frame: Frame, min_score: float) -> list[Detection]:
        """Find every whole thing on the table once, with a mask and no label.

        Args:
            frame: The picture. Its depth is used if it has any.
            min_score: The least score to keep, from 0 to 1.

        Raises:
            InputError: The depth and the colour differ in size.
        """
        encoding = self._encoded(frame.rgb)
        votes = Votes.of(*self._votes(*self._backbones.inputs(frame, encoding)))
        if not len(boxes := votes.elect()):
            return []
        outlines = self._backbones.sam.in_boxes(encoding, boxes)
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
        sam, shares = self._backbones.sam, np.divide([box], rgb.shape[1::-1] * 2)
        if area(box):
            logits = sam.in_boxes(self._encoded(rgb), shares).logits[0, 0]
        else:
            outlines = sam.at_points(self._encoded(rgb), shares[:, :2])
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
        scores = expit(self._scorer(features) + _VOTE_WEIGHT * (features[:, 0] - _USUAL_VOTE))
        return [(found[each], float(scores[each])) for each in distinct(found, scores, min_score)]

    def _encoded(self, rgb: Picture) -> Encoding:
        """Outlines are mostly asked of the picture that has just been segmented."""
        last = self._last
        if last is None or not np.array_equal(last[0], rgb):
            last = self._last = rgb.copy(), self._backbones.sam.encode(rgb)
        return last[1]


def _enlarged(logits: Floats, rgb: Picture) -> Mask:
    return cv2.resize(logits, rgb.shape[1::-1], interpolation=cv2.INTER_LINEAR) > 0
