"""Runs the arm's errands one at a time, on a thread of their own, and ends them at a halt."""

import threading
import time
from collections.abc import Callable
from concurrent import futures
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node
from std_srvs.srv import Trigger

from ref_memory_ros.core.errors import RefMemoryError

_POLL_S = 0.05
_DISCOVERY_S = 5.0


class Errands:
    """Any thread calls `start` and `halt`, which never wait. An errand calls `send` and `call`.

    Args:
        node: Carries the `halt` client. Its executor must be running.
    """

    def __init__(self, node: Node) -> None:
        self._node, self._halt = node, node.create_client(Trigger, "halt")
        self._thread = futures.ThreadPoolExecutor(1)
        self._newest: futures.Future[None] | None = None
        self._newest_halted = self._running_halted = threading.Event()
        self._halts: list[Any] = []

    @property
    def is_idle(self) -> bool:
        """Whether every errand has ended."""
        return self._newest is None or self._newest.done()

    @property
    def is_busy(self) -> bool:
        """Whether an errand is under way that has not been halted."""
        return not (self.is_idle or self._newest_halted.is_set())

    @property
    def is_halted(self) -> bool:
        """Whether the errand that asks has been halted."""
        return self._running_halted.is_set()

    def start(self, errand: Callable[[], None]) -> futures.Future[None]:
        """Run an errand once those before it have ended, and give its future."""
        halted = self._newest_halted = threading.Event()

        def run() -> None:
            self._running_halted = halted
            self._await_halts()
            errand()

        self._newest = self._thread.submit(run)
        return self._newest

    def halt(self) -> None:
        """End what the arm is doing, for whomever, and drop what has not begun."""
        self._newest_halted.set()
        self._call_halt()

    def send(
        self, client: ActionClient, action: str, goal: Any, on_stage: Callable[[str], None]
    ) -> Any:
        """Send a goal to the action of this name, and give its result. A halt cancels it.

        Raises:
            RefMemoryError: Nothing serves it, it was refused, or its node has gone away.
        """
        if not client.wait_for_server(_DISCOVERY_S):
            raise RefMemoryError(f"I have no arm: nothing serves the {action} action.")
        is_alive = self._watch(client.server_is_ready, action)
        self._raise_if_halted()
        sent = client.send_goal_async(goal, lambda message: on_stage(message.feedback.stage))
        handle = self._wait(sent, is_alive, self._call_halt)
        if not handle.accepted:
            raise RefMemoryError(f"The arm refuses to {action} it.")
        return self._wait(handle.get_result_async(), is_alive, handle.cancel_goal_async).result

    def call(self, client: Any, deed: str) -> Trigger.Response:
        """Call one of the arm's services, whose job `deed` names, and give the response.

        Raises:
            RefMemoryError: Nothing serves it, or its node has gone away.
        """
        if not client.wait_for_service(_DISCOVERY_S):
            raise RefMemoryError(f"I cannot {deed}: nothing serves {client.srv_name}.")
        is_alive = self._watch(client.service_is_ready, "pick")
        self._raise_if_halted()
        return self._wait(client.call_async(Trigger.Request()), is_alive, self._call_halt)

    def _raise_if_halted(self) -> None:
        if self.is_halted:
            raise RefMemoryError("The arm was halted first.")

    def _call_halt(self) -> None:
        """An errand repeats this, as a halt may overtake the request that it was meant to end."""
        if self._halt.service_is_ready():
            pending = [each for each in self._halts if not each.done()]
            self._halts = [*pending, self._halt.call_async(Trigger.Request())]

    def _await_halts(self) -> None:
        """A halt still on its way would end the next errand. One to a dead node never returns."""
        deadline_s = time.monotonic() + _DISCOVERY_S
        while not all(each.done() for each in self._halts):
            if time.monotonic() > deadline_s or not self._halt.service_is_ready():
                self._halts = []
            time.sleep(_POLL_S)

    def _watch(self, is_served: Callable[[], bool], action: str) -> Callable[[], bool]:
        """Whether the node that serves now still does. A restarted one would never answer."""
        topic = f"{self._node.resolve_topic_name(action)}/_action/status"

        def servers() -> set[bytes]:
            return {bytes(e.endpoint_gid) for e in self._node.get_publishers_info_by_topic(topic)}

        first = servers()
        return lambda: is_served() and (not first or not first.isdisjoint(servers()))

    def _wait(self, future: Any, is_alive: Callable[[], bool], end: Callable[[], object]) -> Any:
        while not future.done():
            if not is_alive():
                raise RefMemoryError("The arm's node has gone away.")
            if self.is_halted:
                end()
            time.sleep(_POLL_S)
        return future.result()
