"""Tells whether the perception node or the pick node has fallen behind simulated time."""

from functools import partial
from typing import Any

from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2

from ref_memory_ros.io.image_messages import stamp_s_of
from ref_memory_ros.msg import Tracks
from ref_memory_ros.ros.common.topics import FINGERTIPS, OBSTACLES, TRACKS

_FINGERTIPS_EVERY_S = 0.1
_SLACK_S = 0.2
"""With the period above, this stays under the pick node's default `silence_timeout_s`."""


class NodeLag:
    """Reads how far each node has come from the stamps on `tracks`, `obstacles` and `fingertips`.

    Args:
        node: Subscribes to those topics.
        frame_period_s: The simulated time between two camera frames.
    """

    def __init__(self, node: Node, frame_period_s: float) -> None:
        self._node = node
        self._due_s: dict[str, float] = {}
        for kind, name, period_s in (
            (Tracks, TRACKS, frame_period_s),
            (PointCloud2, OBSTACLES, frame_period_s),
            (PointStamped, FINGERTIPS, _FINGERTIPS_EVERY_S),
        ):
            topic = node.resolve_topic_name(name)
            self._due_s[topic] = 0.0
            node.create_subscription(kind, name, partial(self._hear, topic, period_s), 1)

    def is_behind(self, time_s: float) -> bool:
        """Tell whether a node that is running owes a message at this simulated time."""
        overdue = (topic for topic, due_s in self._due_s.items() if time_s > due_s)
        return any(map(self._node.count_publishers, overdue))

    def _hear(self, topic: str, period_s: float, message: Any) -> None:
        self._due_s[topic] = stamp_s_of(message) + period_s + _SLACK_S
