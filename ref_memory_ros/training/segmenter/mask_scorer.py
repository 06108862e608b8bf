"""Fits the model that says how likely a candidate mask is to be a whole thing."""

from collections.abc import Iterable

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from ref_memory_ros.core.mlp import Mlp
from ref_memory_ros.core.types import Mask
from ref_memory_ros.models.segmenter.box_votes_module import BoxVotes
from ref_memory_ros.models.segmenter.candidates import Votes
from ref_memory_ros.models.segmenter.networks import Backbones
from ref_memory_ros.training import mlp
from ref_memory_ros.training.synthetic_tables.room import Shot

_WRONG_IOU, _RIGHT_IOU = 0.35, 0.75
"""Between these overlaps with a true mask, a candidate counts as partly right."""


def fit(shots: Iterable[Shot], network: BoxVotes, backbones: Backbones) -> Mlp:
    """Fit the log odds that a candidate mask, which `network`'s votes lead to, is a whole thing.

    The network must not have been trained on these shots. Each serves with depth and without.
    """
    features, overlaps = [], []
    for shot in shots:
        encoding = backbones.sam.encode(shot.frame.rgb)
        *looks, depth_maps = map(torch.tensor, backbones.inputs(shot.frame, encoding))
        for maps in (depth_maps, 0 * depth_maps):
            with torch.inference_mode():
                votes = Votes.of(*(each.numpy() for each in network(*looks, maps)))
            for each in backbones.candidates(encoding, votes):
                features.append(each.features)
                overlaps.append(_best_overlap(each.mask, shot.labels))
    truth = np.interp(overlaps, (_WRONG_IOU, _RIGHT_IOU), (0, 1))
    return mlp.fit(np.array(features), truth, units=8, decay=2e-4)


def _best_overlap(mask: Mask, labels: NDArray[np.uint8]) -> float:
    small = cv2.resize(labels, mask.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT).astype(int)
    areas, shared = (np.bincount(each, minlength=256)[1:] for each in (small.ravel(), small[mask]))
    return float((shared / (areas + mask.sum() - shared)).max())
