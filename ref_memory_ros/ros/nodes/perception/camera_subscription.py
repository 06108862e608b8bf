"""A subscription that takes on the QoS of whatever publishes its topic."""

from collections.abc import Callable, Sequence
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy


class CameraSubscription:
    """Subscribes to one camera topic, reliably if every publisher offers that.

    With Fast DDS's stock buffers a picture seldom arrives whole unless it is sent again.

    Args:
        node: Carries the subscription.
        kind: The message type.
        names: The resolved names that the topic may have, the likeliest first.
        hear: Called with each message.
        reliability: "auto" follows the publishers. "reliable" and "best_effort" fix the choice.
        may_be_latched: Also hear what was published once, before this node started.

    Attributes:
        name: The one of `names` that is heard: the first with a publisher.
    """

    def __init__(
        self,
        node: Node,
        kind: Any,
        names: Sequence[str],
        hear: Callable[[Any], None],
        reliability: str,
        may_be_latched: bool = False,
    ) -> None:
        self._node, self._kind, self._names, self._hear = node, kind, names, hear
        self._reliability, self._may_be_latched = reliability, may_be_latched
        self.name = names[0]
        self.name, self._qos = self._matching()
        self._subscription = self._subscribe()

    def follow_publishers(self) -> None:
        """Subscribe anew if the name or the QoS has changed. Call it often, on the executor."""
        if self._subscription and (matching := self._matching()) != (self.name, self._qos):
            self.close()
            self.name, self._qos = matching
            self._subscription = self._subscribe()

    def close(self) -> None:
        """Unsubscribe for good."""
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _subscribe(self) -> Any:
        return self._node.create_subscription(self._kind, self.name, self._hear, self._qos)

    def _matching(self) -> tuple[str, QoSProfile]:
        name = next(filter(self._node.count_publishers, self._names), self.name)
        offered = [each.qos_profile for each in self._node.get_publishers_info_by_topic(name)]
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
        return name, qos
