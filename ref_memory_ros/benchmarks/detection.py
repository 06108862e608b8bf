"""Scores object finding against labelled boxes in RGB-D frames."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel
from scipy.optimize import linear_sum_assignment
from supervision import box_iou_batch

from ref_memory_ros.core.types import Box, Frame
from ref_memory_ros.io.json_lines import read_json_lines
from ref_memory_ros.io.rgbd_files import RgbdLine

MIN_IOU = 0.5


class _Labelled(BaseModel):
    box: Box


class _Sample(RgbdLine):
    objects: list[_Labelled]


def run(data_dir: Path, find_boxes: Callable[[Frame], list[Box]]) -> dict[str, Any]:
    """Measure box precision, recall and F1, pooled over the frames in `data_dir`/frames.jsonl.

    `find_boxes` is called once a frame, and never sees the labels. The result also has the counts.

    Raises:
        InputError: The data is missing or malformed.
    """
    samples = read_json_lines(data_dir / "frames.jsonl", _Sample)
    found = labelled = matched = 0
    for sample in samples:
        boxes = find_boxes(sample.read(data_dir))
        found += len(boxes)
        labelled += len(sample.objects)
        matched += count_matches(boxes, [each.box for each in sample.objects])
    return {
        "precision": matched / max(found, 1),
        "recall": matched / max(labelled, 1),
        "f1": 2 * matched / max(found + labelled, 1),
        "iou": MIN_IOU,
        "frames": len(samples),
        "labelled": labelled,
        "found": found,
        "matched": matched,
    }


def count_matches(found: Sequence[Box], labelled: Sequence[Box]) -> int:
    """The size of the largest one-to-one pairing in which each pair overlaps by `MIN_IOU`."""
    if not found or not labelled:
        return 0
    fits = box_iou_batch(np.array(found), np.array(labelled)) >= MIN_IOU
    return int(fits[linear_sum_assignment(fits, maximize=True)].sum())
