"""From the cells' votes to masks, each with the numbers that say how far to trust it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit
from supervision import box_iou_batch

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.geometry import box_of
from ref_memory_ros.core.types import Floats, Mask
from ref_memory_ros.models.segmenter.grid import GRID
from ref_memory_ros.models.segmenter.sam import Outlines

FEATURES = 13
MOST_THINGS = 64
_LEAST_VOTE = 0.2
_SAME_BOX_IOU = 0.55
_COVERED = 0.35


@dataclass(frozen=True, eq=False)
class Votes:
    """What each cell of the grid says of the thing that it shows. Each array has a row a cell.

    Attributes:
        is_thing: The chance that the cell shows a thing.
        strengths: That chance, times the IoU that the cell expects of its box.
        boxes: The thing's box (x1, y1, x2, y2), in shares of the picture.
    """

    is_thing: Floats
    strengths: Floats
    boxes: Floats

    @classmethod
    def of(cls, things: Floats, qualities: Floats, boxes: Floats) -> "Votes":
        """Make the votes from the three outputs of `BoxVotes` for a batch of one picture."""
        return cls(expit(things[0]), expit(things[0]) * expit(qualities[0]), boxes[0].clip(0, 1))

    def elect(self) -> Floats:
        """Merge the cells that agree into at most `MOST_THINGS` boxes, the strongest first.

        Returns:
            N x 4, the weighted mean box of each group, in shares of the picture.
        """
        order = np.argsort(-self.strengths)[: (self.strengths > _LEAST_VOTE).sum()]
        boxes, weights = self.boxes[order], self.strengths[order] ** 2
        elected: list[Floats] = []
        while len(boxes) and len(elected) < MOST_THINGS:
            agree = box_iou_batch(boxes[:1], boxes)[0] > _SAME_BOX_IOU
            agree[0] = True
            # The rim of a large thing leaves a few stray votes, which are not worth an outline.
            cells = np.prod((boxes[0, 2:] - boxes[0, :2]) * GRID)
            if agree.sum() > 0.02 * cells:
                elected.append(np.average(boxes[agree], axis=0, weights=weights[agree]))
            boxes, weights = boxes[~agree], weights[~agree]
        return np.reshape(elected, (-1, 4))


@dataclass(frozen=True, eq=False)
class MaskCandidate:
    """One of SAM's masks for one elected box.

    Attributes:
        logits: SAM's output, at a quarter of its `SIZE`, with the specks removed.
        mask: Where the logits are above 0.
        features: The `FEATURES` numbers from which the mask is scored.
        rank: The index of the elected box that it answers.
    """

    logits: Floats
    mask: Mask
    features: Floats
    rank: int


def candidates(votes: Votes, boxes: Floats, outlines: Outlines) -> list[MaskCandidate]:
    """Make a candidate of every mask that is not empty.

    Args:
        votes: The cells' votes, which the features measure each mask against.
        boxes: The elected boxes, N x 4 in shares of the picture.
        outlines: SAM's masks for those boxes.
    """
    found, agreements = [], box_iou_batch(boxes, votes.boxes)
    for rank, (box, agreement) in enumerate(zip(boxes, agreements, strict=True)):
        backing = votes.is_thing * (agreement > _SAME_BOX_IOU)
        peak = (votes.strengths * (backing > 0)).max()
        rivalry = votes.is_thing * (agreements[:rank].max(0, initial=0) > _SAME_BOX_IOU)
        for raw, quality in zip(outlines.logits[rank], outlines.qualities[rank], strict=True):
            logits = without_specks(raw)
            if not (mask := logits > 0).any():
                continue
            cover = cv2.resize(mask.astype("f4"), GRID, interpolation=cv2.INTER_AREA).ravel()
            x1, y1, x2, y2 = np.divide(box_of(mask), mask.shape[::-1] * 2)
            own = box_iou_batch(np.array([[x1, y1, x2, y2]]), votes.boxes)[0]
            shares = np.array([votes.is_thing, votes.strengths, own * votes.is_thing, rivalry])
            features = [
                peak,
                quality,
                (raw > 1).sum() / (raw > -1).sum(),
                iou((x1, y1, x2, y2), tuple(box)),
                *(shares @ cover / cover.sum()),
                backing @ cover / cover.sum(),
                backing @ (cover > 0) / (backing.sum() + 1e-6),
                np.log(cover.sum()) / 5,
                np.log1p(backing.sum()) / 5,
                min(x1, y1, 1 - x2, 1 - y2) < 0.005,
            ]
            found.append(MaskCandidate(logits, mask, np.array(features, np.float32), rank))
    return found


def without_specks(logits: Floats) -> Floats:
    """The logits, lowered where SAM has marked a speck apart from the thing."""
    count, parts, stats, _ = cv2.connectedComponentsWithStats((logits > 0).astype(np.uint8))
    if count <= 2:
        return logits
    areas = stats[1:, cv2.CC_STAT_AREA]
    is_speck = np.append(False, areas < 0.08 * areas.max())
    return np.where(is_speck[parts.astype(int)], -np.abs(logits), logits)


def distinct(found: Sequence[MaskCandidate], scores: Floats, min_score: float) -> list[int]:
    """Choose the best candidates, leaving out any that better ones cover much of.

    Args:
        found: The candidates.
        scores: One for each.
        min_score: The least score to keep.

    Returns:
        Indices into `found`, the best first.
    """
    kept: list[int] = []
    taken = np.zeros((1, 1), bool)
    for index in np.argsort(-scores)[: (scores >= min_score).sum()].tolist():
        mask = found[index].mask
        if (mask & taken).sum() < _COVERED * mask.sum():
            kept.append(index)
            taken = taken | mask
    return kept
