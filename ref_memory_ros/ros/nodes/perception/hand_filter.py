"""Hears where the arm's fingertips are, and takes its hand out of what the camera saw."""

from collections import deque
from dataclasses import replace

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from std_msgs.msg import Header

from ref_memory_ros.core.errors import TransformError
from ref_memory_ros.core.types import TrackedFrame
from ref_memory_ros.io.image_messages import stamp_s_of
from ref_memory_ros.perception.own_hand import is_own_hand
from ref_memory_ros.ros.common.conversions import xyz
from ref_memory_ros.ros.common.topics import FINGERTIPS
from ref_memory_ros.ros.common.transforms import Transforms

_KEPT = 300
"""Half a minute at 10 Hz, since a frame may take long to perceive."""
_WITHIN_S = 1.0


class HandFilter:
    """Subscribes `node` to `fingertips`. If `transforms` is None, it makes its own when needed."""

    def __init__(self, node: Node, transforms: Transforms | None) -> None:
        self._node, self._transforms = node, transforms
        self._heard: deque[PointStamped] = deque(maxlen=_KEPT)
        node.create_subscription(PointStamped, FINGERTIPS, self._hear, 10)

    def without_hand(self, tracked: TrackedFrame, header: Header) -> TrackedFrame:
        """Give the frame without the tracks that are the robot's own hand.

        `header` names the frame of the tracks' positions. Every track stays unless the fingertips
        were heard within a second of the capture, and a transform leads to them.
        """

        def skew_s(point: PointStamped) -> float:
            return abs(stamp_s_of(point) - tracked.stamp_s)

        tips = min(self._heard.copy(), key=skew_s, default=None)
        if tips is None or self._transforms is None or skew_s(tips) > _WITHIN_S:
            return tracked
        try:
            matrix = self._transforms.lookup(tips.header.frame_id, header.frame_id, None)
        except TransformError:
            return tracked
        tips_m = np.array(xyz(tips.point))
        things = [
            track
            for track in tracked.tracks
            if not (track.solid and is_own_hand(track.solid.transformed(matrix), tips_m))
        ]
        return replace(tracked, tracks=things)

    def _hear(self, point: PointStamped) -> None:
        # Only a robot with an arm pays for listening to /tf.
        self._transforms = self._transforms or Transforms(self._node)
        self._heard.append(point)
