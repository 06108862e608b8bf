"""Converts between the library's types and vision_msgs."""

import math
from collections.abc import Mapping

from vision_msgs.msg import (
    BoundingBox3D,
    Detection2DArray,
    Detection3D,
    Detection3DArray,
    ObjectHypothesisWithPose,
)

from ref_memory_ros.core.types import Detection
from ref_memory_ros.msg import Objects


def detections_from(message: Detection2DArray) -> list[Detection]:
    """Convert an outside detector's boxes, each with the label and score of its best result.

    A turned box becomes the upright one around it. One that is not finite is left out.
    """
    detections = []
    for each in message.detections:
        center, width, height = each.bbox.center, each.bbox.size_x, each.bbox.size_y
        x, y = center.position.x, center.position.y
        if not all(map(math.isfinite, (x, y, center.theta, width, height))):
            continue
        cos, sin = abs(math.cos(center.theta)), abs(math.sin(center.theta))
        reach_x, reach_y = (width * cos + height * sin) / 2, (width * sin + height * cos) / 2
        guesses = ((result.hypothesis.score, result.hypothesis.class_id) for result in each.results)
        score, label = max(guesses, default=(1.0, ""))
        box = x - reach_x, y - reach_y, x + reach_x, y + reach_y
        detections.append(Detection(box, label, score))
    return detections


def detections_3d(objects: Objects, scores: Mapping[int, float]) -> Detection3DArray:
    """Convert the objects that have a position, with their lasting IDs and their `scores` by ID."""
    message = Detection3DArray(header=objects.header)
    for each in objects.objects:
        if each.solid.valid:
            result = ObjectHypothesisWithPose()
            result.hypothesis.class_id, result.hypothesis.score = each.label, scores[each.id]
            result.pose.pose = each.solid.pose
            box = BoundingBox3D(center=each.solid.pose, size=each.solid.size)
            message.detections.append(
                Detection3D(header=objects.header, results=[result], bbox=box, id=str(each.id))
            )
    return message
