"""Publishes `situation`, from which the console shows the dialogue, while someone subscribes."""

import time

from rclpy.clock import Clock

from ref_memory_ros import msg
from ref_memory_ros.console.memory_view import MemoryView
from ref_memory_ros.console.records import Situation
from ref_memory_ros.console.situation import situation_of
from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.core.settings.nodes import GroundingNodeSettings
from ref_memory_ros.ros.common.lifecycle_node import ManagedNode
from ref_memory_ros.ros.common.record_messages import record_message
from ref_memory_ros.ros.common.topics import SITUATION
from ref_memory_ros.session import Session

_CHECK_EVERY_S, _REPEAT_EVERY_S = 0.2, 1.0


class SituationPublisher:
    """Looks at the session five times a second, on the worker of `node`.

    It publishes each change, and repeats the last message every second for late listeners.
    """

    def __init__(self, node: ManagedNode[GroundingNodeSettings]) -> None:
        self._node, self._publisher = node, node.create_publisher(msg.Situation, SITUATION, 1)
        self._source: tuple[Session, MemoryView] | None = None
        self._last, self._due_s, self._is_queued = Situation(), 0.0, False
        node.create_timer(_CHECK_EVERY_S, self._check_soon, clock=Clock())

    def open(self, session: Session, view: MemoryView) -> None:
        """From now on, tell of this session."""
        self._source = session, view

    def close(self) -> None:
        """From now on, tell that no memory is open."""
        self._source = None

    def _check_soon(self) -> None:
        if not self._is_queued and self._publisher.get_subscription_count():
            self._is_queued = True
            self._node.submit(self._check)

    def _check(self) -> None:
        self._is_queued = False
        try:
            situation = situation_of(*self._source) if self._source else Situation()
        except RefMemoryError:  # The node's diagnostics tell of a memory that cannot be read.
            situation = Situation()
        if situation != self._last or time.monotonic() >= self._due_s:
            self._last, self._due_s = situation, time.monotonic() + _REPEAT_EVERY_S
            self._publisher.publish(record_message(situation))
