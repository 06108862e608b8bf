"""The `pick` and `place` actions, and the services that move or halt the arm."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock
from std_msgs.msg import String
from std_srvs.srv import Trigger

from ref_memory_ros.action import Pick, Place
from ref_memory_ros.core.settings.nodes import PickNodeSettings
from ref_memory_ros.manipulation.arm import Cancelled
from ref_memory_ros.manipulation.outcome import PickCode, PickError, PickResult, Stage
from ref_memory_ros.manipulation.pick import Picker
from ref_memory_ros.manipulation.request import Feedback
from ref_memory_ros.ros.common.diagnostics import Diagnostics
from ref_memory_ros.ros.common.futures import finished
from ref_memory_ros.ros.common.node_clock import NodeClock
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.nodes.pick.fingertips import Fingertips
from ref_memory_ros.ros.nodes.pick.scans import Scans
from ref_memory_ros.ros.nodes.pick.targets import Targets
from ref_memory_ros.ros.robots.drivers import connect

_Work = Callable[[Feedback, Cancelled], PickResult]
_GoalWork = Callable[[Any, Feedback, Cancelled], PickResult]
_CLOSING_S = 4.0
"""`ros2 launch` stops waiting for a node after 5 s."""


class PickNode(SettingsNode[PickNodeSettings]):
    """The node that moves the arm. It carries out one request at a time, on a thread of its own."""

    def __init__(self) -> None:
        super().__init__("pick", PickNodeSettings)
        settings = self.settings
        clock = NodeClock(self, settings.settle_timeout_s)
        driver = connect(self, clock, settings)
        self._arm, self._targets = driver.arm, Targets(self, clock)
        scans = Scans(self, self._targets.transforms)
        self._picker = picker = Picker(self._arm, clock, settings, scans.newest)
        self._fingertips = Fingertips(self, driver)
        # Moves block, and the executor must go on hearing the robot and any request to stop.
        self._mover = ThreadPoolExecutor(1)
        self._halted: threading.Event | None = None
        self._is_closing = False
        self._status = self.create_publisher(String, "arm_status", 10)
        group = ReentrantCallbackGroup()
        self._servers = [
            ActionServer(
                self,
                kind,
                name,
                partial(self._execute, kind, work),
                callback_group=group,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
            )
            for kind, name, work in ((Pick, "pick", self._pick), (Place, "place", self._place))
        ]
        for work in (picker.put_down, picker.release, picker.resume, picker.home):
            self.create_service(Trigger, work.__name__, self._service(work), callback_group=group)
        self._diagnostics = Diagnostics(self)
        self.create_timer(1.0, self._diagnose, clock=Clock())
        self.create_service(Trigger, "halt", self._serve_halt)
        arm = f"the {settings.side} arm" if settings.arm_driver == "baxter" else settings.arm_driver
        self.get_logger().info(f"Ready to pick with {arm}.")

    def close(self) -> None:
        """Halt the arm if it is moving, and stop serving."""
        if self._is_closing:
            return
        self._is_closing = True
        if self._halted:
            self._halted.set()
        # A controller runs its path to the end unless the cancel gets out, which takes spinning.
        end_s = time.monotonic() + _CLOSING_S
        while self.executor and self._halted:  # It is cleared once the request has its result.
            if time.monotonic() > end_s:
                self.get_logger().error("The arm has not confirmed the halt. Check that it stands.")
                break
            self.executor.spin_once(timeout_sec=0.02)
        self._mover.shutdown(wait=False)
        self._fingertips.close()
        for server in self._servers:
            server.destroy()

    def _pick(self, goal: Pick.Goal, feedback: Feedback, cancelled: Cancelled) -> PickResult:
        return self._picker.pick(self._targets.look_for(goal, cancelled), feedback, cancelled)

    def _place(self, goal: Place.Goal, feedback: Feedback, cancelled: Cancelled) -> PickResult:
        destination, look = self._targets.destination_of(goal, cancelled), None
        if goal.object_id:
            thing = Pick.Goal(object_id=goal.object_id, pose=goal.pose)
            look = self._targets.look_for(thing, cancelled)
        return self._picker.place(destination, look, feedback, cancelled)

    async def _execute(self, kind: Any, work: _GoalWork, handle: Any) -> Any:
        def work_on_goal(feedback: Feedback, halted: Cancelled) -> PickResult:
            def report(stage: Stage) -> None:
                feedback(stage)
                handle.publish_feedback(kind.Feedback(stage=stage.value))

            return work(handle.request, report, lambda: halted() or handle.is_cancel_requested)

        result = await self._carry_out(work_on_goal)
        if result.ok:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        code, stage = result.code.value, result.stage.value
        return kind.Result(code=code, message=result.message, stage=stage, holding=result.holding)

    def _service(self, work: _Work) -> Callable[..., Any]:
        async def serve(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            result = await self._carry_out(work)
            response.success, response.message = result.ok, f"{result.code.value}: {result.message}"
            return response

        return serve

    def _serve_halt(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success, response.message = True, "Halting." if self._halted else "It is still."
        if self._halted:
            self._halted.set()
        return response

    async def _carry_out(self, work: _Work) -> PickResult:
        if self._halted or self._is_closing:
            message = "The arm is busy. Wait for it, or stop it."
            return PickResult(PickCode.BUSY, message, Stage.PLAN, self._arm.holding())
        self._halted = threading.Event()
        try:
            moving = self._mover.submit(work, self._announce, self._halted.is_set)
            result = await finished(self, moving)
        except PickError as error:
            result = PickResult(error.code, str(error), Stage.PLAN, self._arm.holding())
        finally:
            self._halted = None
        self.get_logger().info(f"{result.code.value} at {result.stage.value}: {result.message}")
        self._status.publish(String(data="holding" if result.holding else "idle"))
        return result

    def _diagnose(self) -> None:
        self._diagnostics.report(setup=self._fingertips.fault)
        self._diagnostics.publish("", {})

    def _announce(self, stage: Stage) -> None:
        self._status.publish(String(data=stage.value))


NODE = PickNode
