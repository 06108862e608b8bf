"""The `pick` action, and the services that move or halt the arm, for one arm of Baxter."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from geometry_msgs.msg import Point, PointStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from ref_memory_ros.action import Pick
from ref_memory_ros.core.settings.nodes import PickNodeSettings
from ref_memory_ros.manipulation.arm import Cancelled
from ref_memory_ros.manipulation.baxter import BaxterArm
from ref_memory_ros.manipulation.outcome import PickCode, PickError, PickResult, Stage
from ref_memory_ros.manipulation.pick import Feedback, Picker
from ref_memory_ros.ros.common.diagnostics import Diagnostics
from ref_memory_ros.ros.common.futures import finished
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.common.topics import FINGERTIPS
from ref_memory_ros.ros.nodes.pick.targets import Targets
from ref_memory_ros.ros.robots.baxter_link import NodeClock, RosBaxterLink
from ref_memory_ros.ros.robots.baxter_names import BASE_FRAME

_Work = Callable[[Feedback, Cancelled], PickResult]


class PickNode(SettingsNode[PickNodeSettings]):
    """The node that moves the arm. It carries out one request at a time, on a thread of its own."""

    def __init__(self) -> None:
        super().__init__("pick", PickNodeSettings)
        clock = NodeClock(self, self.settings.settle_timeout_s)
        self._link = RosBaxterLink(self, clock, self.settings)
        self._arm = BaxterArm(self._link, clock, self.settings)
        self._targets = Targets(self, clock, BASE_FRAME)
        self._picker = Picker(self._arm, clock, self.settings, self._targets.survey)
        # Moves block, and the executor must go on hearing the robot and any request to stop.
        self._mover = ThreadPoolExecutor(1)
        self._halted: threading.Event | None = None
        self._status = self.create_publisher(String, "arm_status", 10)
        self._fingertips = self.create_publisher(PointStamped, FINGERTIPS, 10)
        self.create_timer(0.1, self._tell_fingertips)
        group = ReentrantCallbackGroup()
        self._server = ActionServer(
            self,
            Pick,
            "pick",
            self._execute,
            callback_group=group,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        picker = self._picker
        for work in (picker.put_down, picker.release, picker.resume, picker.home):
            self.create_service(Trigger, work.__name__, self._service(work), callback_group=group)
        diagnostics = Diagnostics(self)
        self.create_timer(1.0, lambda: diagnostics.publish("", {}), clock=Clock())
        self.create_service(Trigger, "halt", self._serve_halt)
        self.get_logger().info(f"Ready to pick with the {self.settings.side} arm.")

    def close(self) -> None:
        """Halt the arm if it is moving, and stop serving `pick`."""
        if self._halted:
            self._halted.set()
        self._mover.shutdown(wait=False)
        self._server.destroy()

    async def _execute(self, handle: Any) -> Pick.Result:
        def pick(feedback: Feedback, halted: Cancelled) -> PickResult:
            def report(stage: Stage) -> None:
                feedback(stage)
                handle.publish_feedback(Pick.Feedback(stage=stage.value))

            def cancelled() -> bool:
                return halted() or bool(handle.is_cancel_requested)

            look = self._targets.look_for(handle.request, cancelled)
            return self._picker.pick(look, report, cancelled)

        result = await self._carry_out(pick)
        if result.ok:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        code, stage = result.code.value, result.stage.value
        return Pick.Result(code=code, message=result.message, stage=stage, holding=result.holding)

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
        if self._halted:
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

    def _tell_fingertips(self) -> None:
        if state := self._link.endpoint_state():
            x, y, z = state.base_from_hand[:3, 3].tolist()
            header = Header(stamp=self.get_clock().now().to_msg(), frame_id=BASE_FRAME)
            self._fingertips.publish(PointStamped(header=header, point=Point(x=x, y=y, z=z)))

    def _announce(self, stage: Stage) -> None:
        self._status.publish(String(data=stage.value))


NODE = PickNode
