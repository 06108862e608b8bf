"""Trains the network that votes for boxes."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torchvision.ops import generalized_box_iou_loss
from tqdm import trange

from ref_memory_ros.core.geometry import box_of
from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.segmenter.box_votes_module import BoxVotes
from ref_memory_ros.models.segmenter.grid import GRID

LEAST_SHARE = 100 / (640 * 480)
"""A thing that covers less of the picture is neither to be found nor to be missed."""
_BATCH = 8
_WITHOUT_DEPTH = 0.35
_THIN_COVER = 0.2


@dataclass(frozen=True, eq=False)
class VoteExample:
    """The network's inputs for one picture, and what each cell of its grid should answer.

    Attributes:
        inputs: The network's four inputs in half precision, with the depth maps last.
        is_thing: For each cell, 1 if it lies on a thing, and otherwise 0.
        boxes: For each cell, its thing's x1, y1, x2 and y2, as shares of the picture.
        weights: How much each cell counts in the loss.
    """

    inputs: Sequence[Floats]
    is_thing: Floats
    boxes: Floats
    weights: Floats

    @classmethod
    def of(cls, inputs: Sequence[Floats], labels: NDArray[np.uint8]) -> "VoteExample":
        """Make an example from a picture's `inputs` and its `Shot.labels`.

        A cell goes to the thing that covers most of it. The cells of small things weigh more.
        """
        cells = GRID[0] * GRID[1]
        boxes, weights = np.zeros((cells, 4), np.float32), np.ones(cells, np.float32)
        best = np.full(cells, _THIN_COVER, np.float32)
        for number in np.unique(labels[labels > 0]):
            mask = labels == number
            cover = cv2.resize(mask.astype("f4"), GRID, interpolation=cv2.INTER_AREA).ravel()
            own = cover > best
            best[own], boxes[own] = cover[own], np.divide(box_of(mask), labels.shape[::-1] * 2)
            weights[own] = (mask.mean() >= LEAST_SHARE) * (60 / (own.sum() + 6)) ** 0.6
        halved = [each.astype(np.float16) for each in inputs]
        return cls(halved, (best > _THIN_COVER).astype(np.float32), boxes, weights)


def fit(examples: Sequence[VoteExample], steps: int, seed: int, dtype: torch.dtype) -> BoxVotes:
    """Train the network on the CPU for `steps` batches, computing in `dtype`.

    A third of the pictures are shown without their depth.
    """
    torch.manual_seed(seed)
    random, network = np.random.default_rng(seed), BoxVotes()
    network = network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, steps, pct_start=0.08)
    for _ in trange(steps, desc="Training", disable=None):
        batch = [examples[index] for index in random.integers(len(examples), size=_BATCH)]
        inputs = [
            torch.from_numpy(np.concatenate(each)).to(dtype, memory_format=torch.channels_last)
            for each in zip(*(example.inputs for example in batch), strict=True)
        ]
        inputs[-1][torch.rand(_BATCH) < _WITHOUT_DEPTH] = 0
        with torch.autocast("cpu", dtype, enabled=dtype != torch.float32):
            votes = network(*inputs)
        optimiser.zero_grad()
        _loss(votes, batch).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
    return network.eval()


def _loss(votes: tuple[Tensor, Tensor, Tensor], batch: Sequence[VoteExample]) -> Tensor:
    is_thing, truth, weights = (
        torch.from_numpy(np.array([getattr(each, name) for each in batch]))
        for name in ("is_thing", "boxes", "weights")
    )
    on = is_thing > 0
    misses: Tensor = generalized_box_iou_loss(votes[2][on], truth[on])
    overlaps = (1 - misses.detach()).clamp(min=0)
    things = cross_entropy(votes[0], is_thing, weights, reduction="sum")
    qualities = cross_entropy(votes[1][on], overlaps, weights[on], reduction="sum")
    return (0.5 * things + qualities + 2 * misses @ weights[on]) / (300 * len(batch))
