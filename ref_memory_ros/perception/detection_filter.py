"""Sorts a detector's boxes into pick targets, people and the rest."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from supervision import Detections

from ref_memory_ros.core.geometry import area
from ref_memory_ros.core.types import Detection

PEOPLE = frozenset(
    {"person", "people", "human", "man", "woman", "boy", "girl", "child", "face", "head"}
    | {"hand", "arm", "finger", "human hand", "human arm", "human face", "human body"}
    | {"robot", "robot arm", "gripper"}
)
FURNITURE = frozenset(
    {"table", "dining table", "diningtable", "coffee table", "kitchen table", "tabletop", "desk"}
    | {"counter", "countertop", "shelf", "cabinet", "chair", "stool", "bench", "couch", "sofa"}
    | {"bed", "toilet", "sink", "oven", "refrigerator", "door", "window", "wall", "floor"}
)
GLASSWARE = frozenset({"glass", "wine glass", "cup", "bottle", "jar", "vase"})
DUPLICATE_IOU = 0.7
SAME_CLASS_DUPLICATE_IOU = 0.55


def is_person(detection: Detection) -> bool:
    """Whether the label is that of a person or a robot, or of a part of one."""
    return _class_of(detection.label) in PEOPLE


def may_be_glass(label: str) -> bool:
    """Whether things with this label are often made of glass.

    Such a thing is never flat, so depth that shows only the table has seen through it.
    """
    return _class_of(label) in GLASSWARE


def pick_targets(detections: Sequence[Detection], shape: tuple[int, ...]) -> list[Detection]:
    """Keep one detection for each thing that could be picked, so no people or furniture.

    Args:
        detections: What a detector found. Those with numbers that are not finite are dropped.
        shape: The picture's height and width first. The boxes are clipped to it.

    Returns:
        The detections that are left, the highest score first.
    """
    height, width = shape[:2]
    usable = [each for each in detections if all(map(math.isfinite, (*each.box, each.score)))]
    targets = []
    for each in sorted(usable, key=lambda each: (-each.score, tuple(each.box), each.label)):
        x1, y1, x2, y2 = map(float, each.box)
        box = (max(x1, 0.0), max(y1, 0.0), min(x2, float(width)), min(y2, float(height)))
        if area(box) >= 1 and not is_person(each) and _class_of(each.label) not in FURNITURE:
            targets.append(replace(each, box=box))
    if not targets:
        return []
    ranks = np.arange(len(targets))
    found = Detections(
        np.array([each.box for each in targets]),
        confidence=1 / (1 + ranks),  # Equal scores are then suppressed in a fixed order too.
        class_id=np.unique([each.label for each in targets], return_inverse=True)[1],
        data={"rank": ranks},
    )
    kept = found.with_nms(SAME_CLASS_DUPLICATE_IOU).with_nms(DUPLICATE_IOU, class_agnostic=True)
    return [targets[rank] for rank in kept.data["rank"]]


def _class_of(label: str) -> str:
    return label.strip().lower().replace("_", " ").replace("-", " ")
