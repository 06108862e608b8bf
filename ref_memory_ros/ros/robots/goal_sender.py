"""Sends action goals for a driver's thread, which must not wait for their answers."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.node import Node

from ref_memory_ros.manipulation.drivers.control_link import ActionGoal, Status

_ENDS: dict[int, Status] = {
    GoalStatus.STATUS_SUCCEEDED: "succeeded",
    GoalStatus.STATUS_CANCELED: "cancelled",
}


class GoalSender:
    """A client of one action that any thread may use.

    rclpy's own client can lose the answer to a request that was not made on the executor's thread,
    so every request is handed to that thread.

    Args:
        node: Carries the client.
        kind: The action's type.
        name: Its resolved name.
    """

    def __init__(self, node: Node, kind: Any, name: str) -> None:
        self._client = ActionClient(node, kind, name)
        self._jobs: deque[Callable[[], None]] = deque()
        self._wake = node.create_guard_condition(self._do_jobs)

    @property
    def is_served(self) -> bool:
        """Whether a server is there."""
        return bool(self._client.server_is_ready())

    def send(self, message: Any) -> ActionGoal:
        """Send a goal. What it gives follows the goal's progress, and can cancel it at any time."""
        exchange = _Exchange()
        exchange.goal.cancel = partial(self._post, exchange.cancel)
        self._post(partial(exchange.start, self._client, message))
        return exchange.goal

    def _post(self, job: Callable[[], None]) -> None:
        self._jobs.append(job)
        self._wake.trigger()

    def _do_jobs(self) -> None:
        while self._jobs:
            self._jobs.popleft()()


class _Exchange:
    """All that passes between client and server about one goal."""

    def __init__(self) -> None:
        self.goal = ActionGoal()
        self._handle: Any = None
        self._is_unwanted = False

    def start(self, client: ActionClient, message: Any) -> None:
        client.send_goal_async(message).add_done_callback(self._on_answer)

    def cancel(self) -> None:
        """A server refuses to cancel a goal that it has not accepted, so that case has to wait."""
        self._is_unwanted = True
        if self.goal.status == "active":
            self._handle.cancel_goal_async()

    def _on_answer(self, answered: Any) -> None:
        self._handle = answered.result()
        self.goal.status = "active" if self._handle.accepted else "rejected"
        if self._is_unwanted:
            self.cancel()
        if self._handle.accepted:
            self._handle.get_result_async().add_done_callback(self._on_result)

    def _on_result(self, ended: Any) -> None:
        response = ended.result()
        self.goal.error_code = getattr(response.result, "error_code", 0)
        self.goal.error_string = getattr(response.result, "error_string", "")
        self.goal.status = _ENDS.get(response.status, "aborted")
