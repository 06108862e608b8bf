"""How far two boxes overlap. A library's call costs a hundred times as much for a single pair."""

from ref_memory_ros.core.geometry import area
from ref_memory_ros.core.types import Box


def iou(first: Box, second: Box) -> float:
    """The intersection of two boxes over their union, from 0 to 1."""
    shared = _intersection(first, second)
    return shared and shared / float(area(first) + area(second) - shared)


def share_inside(box: Box, other: Box) -> float:
    """The share of `box` that `other` covers, from 0 to 1."""
    shared = _intersection(box, other)
    return shared and shared / float(area(box))


def _intersection(first: Box, second: Box) -> float:
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    return float(width) * float(height) if width > 0 and height > 0 else 0.0
