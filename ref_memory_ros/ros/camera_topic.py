"""A subscription that takes on the QoS of whatever publishes its topic."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy


class CameraTopic:
    """With Fast DDS's stock buffers a picture seldom arrives whole unless it is sent again.

    So it is heard reliably if every publisher offers that. `reliability` may also fix the choice.
    With `may_be_latched`, what was published once, before this node started, is heard too.
    """

    def __init__(
        self,
        node: Node,
        kind: Any,
        topic: str,
        hear: Callable[[Any], None],
        reliability: str,
        may_be_latched: bool = False,
    ) -> None:
        self._node, self._kind, self._topic, self._hear = node, kind, topic, hear
        self._reliability, self._may_be_latched = reliability, may_be_latched
        self._qos = self._matching()
        self._subscription: Any = node.create_subscription(kind, topic, hear, self._qos)

    def follow_publishers(self) -> None:
        """Call it now and then, on the executor's thread."""
        if self._subscription and (qos := self._matching()) != self._qos:
            self.close()
            self._qos = qos
            self._subscription = self._node.create_subscription(
                self._kind, self._topic, self._hear, qos
            )

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _matching(self) -> QoSProfile:
        publishers = self._node.get_publishers_info_by_topic(
            self._node.resolve_topic_name(self._topic)
        )
        offered = [each.qos_profile for each in publishers]
        is_reliable = self._reliability == "reliable" or (
            self._reliability == "auto"
            and {each.reliability for each in offered} == {ReliabilityPolicy.RELIABLE}
        )
        is_latched = {each.durability for each in offered} == {DurabilityPolicy.TRANSIENT_LOCAL}
        qos = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        if is_reliable:
            qos.reliability = ReliabilityPolicy.RELIABLE
        if is_latched and self._may_be_latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        return qos
