"""The grounding node's hold on whichever node serves `pick`. No method waits for the arm."""

import threading
import time
from collections.abc import Callable
from concurrent import futures
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node
from std_srvs.srv import Trigger

from ref_memory_ros.action import Pick
from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.manipulation.outcome import Stage

_POLL_S = 0.05
_DISCOVERY_S = 5.0
_MOVES = ("put_down", "release", "resume", "home")


class _NotHoldingError(RefMemoryError):
    """The gripper holds nothing that it could put back."""


class ArmClient:
    """Runs one errand of the arm at a time, on a thread of its own, and speaks its outcome.

    Args:
        node: Carries the action and service clients. Its executor must be running.
        speak: Says a line to the person. It is called from any thread.

    Attributes:
        is_unfinished: The last errand is under way, was halted or has failed.
        words: The catalogue that outcomes are spoken from. The cause of a failure is in English.
    """

    def __init__(self, node: Node, speak: Callable[[str], None]) -> None:
        self._node, self._speak = node, speak
        self._pick = ActionClient(node, Pick, "pick")
        self._moves = {name: node.create_client(Trigger, name) for name in _MOVES}
        self._halt = node.create_client(Trigger, "halt")
        self._errands = futures.ThreadPoolExecutor(1)
        self._errand: futures.Future[None] | None = None
        self._halted = threading.Event()
        self._halts: list[Any] = []
        self._asked: tuple[int, int] | None = None
        self._held_for: int | None = None
        self.is_unfinished, self.words = False, catalogue()

    def halt(self) -> None:
        """End what the arm is doing, for whomever, and drop what has not begun."""
        self._halted.set()
        self._asked = None
        if self._halt.service_is_ready():
            pending = [each for each in self._halts if not each.done()]
            self._halts = [*pending, self._halt.call_async(Trigger.Request())]

    def fetch(self, goal: Pick.Goal, command_id: int) -> None:
        """Send a pick goal, first putting down what was wrongly picked for the same command.

        Nothing happens if the arm is going for, or holds, that object for that command already.
        """

        def errand(halted: threading.Event) -> None:
            if self._held_for == command_id:
                self._set_down(halted)
            self._lift(goal, command_id, halted)

        # A confirmation names again the object that the arm is going for, or holds.
        is_under_way = self._is_busy or self._held_for == command_id
        if not (is_under_way and self._asked == (command_id, goal.object_id)):
            self._start(errand, (command_id, goal.object_id))

    def put_down(self, or_open: bool = False) -> None:
        """Have the held object put back. With `or_open`, a gripper that has none opens instead."""
        self._start(lambda halted: self._set_down(halted, or_open), None)

    def can_resume(self, command_id: int) -> bool:
        """Tell whether the arm holds the object of this command, and can go on from there."""
        return self._held_for == command_id and self._moves["resume"].service_is_ready()

    def resume(self, command_id: int, object_id: int) -> None:
        """Have the arm finish the pick of this command, which was stopped with the object held."""

        def errand(halted: threading.Event) -> None:
            self._move("resume", "go on", self.words.say("picked", id=object_id), halted)

        self._start(errand, (command_id, object_id))

    def go_home(self) -> None:
        """Have the arm put back anything that it holds, and park."""

        def errand(halted: threading.Event) -> None:
            self._move("home", "go home", self.words.say("arm_home"), halted)

        self._start(errand, None)

    @property
    def _is_busy(self) -> bool:
        return bool(self._errand and not self._errand.done() and not self._halted.is_set())

    def _start(
        self, errand: Callable[[threading.Event], None], asked: tuple[int, int] | None
    ) -> None:
        if self._is_busy:
            self._speak(self.words.say("arm_busy"))
            return
        halted = self._halted = threading.Event()
        self._asked, self.is_unfinished = asked, True

        def run() -> None:
            self._await_halts()
            try:
                errand(halted)
                if not halted.is_set():
                    self.is_unfinished = False
            except RefMemoryError as error:
                if not halted.is_set():
                    self._asked = None
                    self._speak(str(error))

        self._errand = self._errands.submit(run)

    def _await_halts(self) -> None:
        """A halt still on its way would end the next errand. One to a dead node never returns."""
        deadline_s = time.monotonic() + _DISCOVERY_S
        while not all(each.done() for each in self._halts):
            if time.monotonic() > deadline_s or not self._halt.service_is_ready():
                self._halts = []
            time.sleep(_POLL_S)

    def _watch(self, is_served: Callable[[], bool]) -> Callable[[], bool]:
        """Whether the node that serves now still does. A restarted one would never answer."""
        topic = f"{self._node.resolve_topic_name('pick')}/_action/status"

        def servers() -> set[bytes]:
            return {bytes(e.endpoint_gid) for e in self._node.get_publishers_info_by_topic(topic)}

        first = servers()
        return lambda: is_served() and (not first or not first.isdisjoint(servers()))

    def _lift(self, goal: Pick.Goal, command_id: int, halted: threading.Event) -> None:
        if not self._pick.wait_for_server(_DISCOVERY_S):
            raise RefMemoryError("I have no arm: nothing serves the pick action.")
        if halted.is_set():
            return
        is_alive = self._watch(self._pick.server_is_ready)
        handle = _wait(self._pick.send_goal_async(goal), is_alive, halted, self._halt_again)
        if not handle.accepted:
            raise RefMemoryError("The arm refuses to pick it.")
        result = _wait(handle.get_result_async(), is_alive, halted, handle.cancel_goal_async).result
        is_refused = result.code in (Pick.Result.ALREADY_HOLDING, Pick.Result.BUSY)
        if not result.holding:
            self._held_for = None
        elif not is_refused and result.stage != Stage.PLAN.value:
            self._held_for = command_id
        if result.code != Pick.Result.OK:
            failure = self.words.say("not_picked", id=goal.object_id)
            raise RefMemoryError(f"{failure} {result.message}")
        self._speak(self.words.say("picked", id=goal.object_id))

    def _set_down(self, halted: threading.Event, or_open: bool = False) -> None:
        try:
            self._move("put_down", "put it down", self.words.say("put_down"), halted)
        except _NotHoldingError as error:
            self._held_for = None
            if or_open:
                self._move("release", "open the gripper", self.words.say("gripper_open"), halted)
            else:
                self._speak(str(error))

    def _move(self, service: str, deed: str, done: str, halted: threading.Event) -> None:
        """Call one of the arm's services, and say `done` if it succeeds."""
        client = self._moves[service]
        if not client.wait_for_service(_DISCOVERY_S):
            raise RefMemoryError(f"I cannot {deed}: nothing serves {service}.")
        if halted.is_set():
            return
        is_alive = self._watch(client.service_is_ready)
        response = _wait(client.call_async(Trigger.Request()), is_alive, halted, self._halt_again)
        code, _, reason = response.message.partition(": ")
        if code == Pick.Result.NOT_HOLDING:
            raise _NotHoldingError(reason)
        if not response.success:
            raise RefMemoryError(f"I could not {deed}. {reason or code}")
        if service != "resume":
            self._held_for = None
        self._speak(done)

    def _halt_again(self) -> None:
        """The first halt may have overtaken the request that it was meant to end."""
        if self._halt.service_is_ready():
            self._halts.append(self._halt.call_async(Trigger.Request()))


def _wait(
    future: Any, is_alive: Callable[[], bool], halted: threading.Event, end: Callable[[], object]
) -> Any:
    while not future.done():
        if not is_alive():
            raise RefMemoryError("The arm's node has gone away.")
        if halted.is_set():
            end()
        time.sleep(_POLL_S)
    return future.result()
