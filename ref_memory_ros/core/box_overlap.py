"""How far two boxes overlap: supervision's measures, for boxes that are tuples."""

from supervision import box_iou

from ref_memory_ros.core.geometry import area
from ref_memory_ros.core.types import Box


def iou(first: Box, second: Box) -> float:
    """The intersection of two boxes over their union, from 0 to 1."""
    return box_iou([*first], [*second])


def share_inside(box: Box, other: Box) -> float:
    """The share of `box` that `other` covers, from 0 to 1."""
    of_the_smaller = box_iou([*box], [*other], "IOS")
    return of_the_smaller and of_the_smaller * min(area(other) / area(box), 1)
