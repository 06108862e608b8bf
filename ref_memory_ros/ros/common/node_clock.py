"""A node's time, for a driver that waits on a thread of its own."""

import time

from rclpy.node import Node

from ref_memory_ros.manipulation.outcome import PickCode, PickError

_POLL_S = 0.004


class NodeClock:
    """The time of `node`, simulated or not, as the pick sequence's `Clock`.

    `stall_timeout_s` is how long, by the wall clock, that time may stand still during a sleep.
    """

    def __init__(self, node: Node, stall_timeout_s: float) -> None:
        self._clock = node.get_clock()
        self._stall_timeout_s = stall_timeout_s

    def now_s(self) -> float:
        """Give the node's present time."""
        return float(self._clock.now().nanoseconds) / 1e9

    def sleep(self, duration_s: float) -> None:
        """Wait until that much of the node's time has passed, or until that time is turned back.

        Call it only off the executor's thread.

        Raises:
            PickError: The time has stood still for too long.
        """
        start_s = last_s = self.now_s()
        ticked_s = time.monotonic()
        while 0 <= (now_s := self.now_s()) - start_s < duration_s - 1e-6:
            if now_s != last_s:
                last_s, ticked_s = now_s, time.monotonic()
            elif time.monotonic() - ticked_s > self._stall_timeout_s:
                message = f"/clock has stood still for {self._stall_timeout_s:g} s. Is it paused?"
                raise PickError(PickCode.TIMEOUT, message)
            time.sleep(min(_POLL_S, start_s + duration_s - now_s))
