"""The taught names of what the robot sees, from the `objects` topic."""

import time
from itertools import chain, zip_longest

import rclpy
from rclpy.node import Node

from ref_memory_ros.msg import Objects
from ref_memory_ros.ros.common.topics import OBJECTS

_DISCOVERY_S = 1.0
_FIRST_MESSAGE_S = 10.0


class NamesInView:
    """Subscribes `node` to `objects`, and keeps the names in the last message."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._names: list[str] = []
        self._has_heard = self._has_waited = False
        self._topic = node.create_subscription(Objects, OBJECTS, self._on_objects, 1).topic_name

    def latest(self) -> list[str]:
        """Give the names that were heard last. Each object's newest comes before any's second."""
        return self._names

    def poll(self) -> list[str]:
        """Spin the node for a moment and give `latest`, for a node that nothing else spins.

        The first call waits for a message: up to 10 s if the topic has a publisher, and else 1 s.
        """
        start_s = time.monotonic()
        while not (self._has_heard or self._has_waited):
            rclpy.spin_once(self._node, timeout_sec=0.05)
            patience_s = (
                _FIRST_MESSAGE_S if self._node.count_publishers(self._topic) else _DISCOVERY_S
            )
            self._has_waited = time.monotonic() - start_s > patience_s
        rclpy.spin_once(self._node, timeout_sec=0.02)
        return self._names

    def _on_objects(self, message: Objects) -> None:
        by_age = zip_longest(*(each.names for each in message.objects))
        self._names, self._has_heard = list(filter(None, chain.from_iterable(by_age))), True


def watch_names() -> NamesInView:
    """Hear the names on a new node, which the caller must `poll`. rclpy must be running."""
    return NamesInView(Node("ref_memory_listener", start_parameter_services=False))
