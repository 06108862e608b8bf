"""Listens to an arm for `ref-memory doctor --arm`. It sends no goal and no command."""

import time
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from rclpy.node import Node

from ref_memory_ros.core.errors import ModelError, TransformError
from ref_memory_ros.core.settings.nodes import PickNodeSettings
from ref_memory_ros.manipulation.drivers.ros2_control import Ros2ControlArm
from ref_memory_ros.manipulation.outcome import PickError
from ref_memory_ros.manipulation.planning.robot_model import load_robot
from ref_memory_ros.ros.common.node_clock import NodeClock
from ref_memory_ros.ros.common.transforms import Transforms
from ref_memory_ros.ros.nodes.perception.camera_input import Capture
from ref_memory_ros.ros.robots.drivers import Driver, connect
from ref_memory_ros.ros.tools.calibration_checks import check_calibration
from ref_memory_ros.ros.tools.doctor_findings import Finding

if TYPE_CHECKING:
    from ref_memory_ros.ros.robots.control_link import RosControlLink

_POLL_S, _TRANSFORM_WAIT_S = 0.1, 1.0


class ArmDoctor:
    """Has `node` hear the arm that `settings` name, through the pick node's own driver.

    Raises:
        ImportError: The driver's messages are not installed.
        SettingsError: `arm_driver` names no driver.
    """

    def __init__(self, node: Node, settings: PickNodeSettings) -> None:
        self._settings, self._transforms = settings, Transforms(node)
        self._link: RosControlLink | None = None
        clock = NodeClock(node, settings.settle_timeout_s)
        if settings.arm_driver == "ros2_control":
            from ref_memory_ros.ros.robots import control_link

            self._link = control_link.RosControlLink(node, clock, settings)
            arm = Ros2ControlArm(self._link, clock, settings)
            self._driver = Driver(arm, arm.joint_positions)
        else:
            self._driver = connect(node, clock, settings)

    def examine(self, capture: Capture | None, end_s: float) -> Iterator[Finding]:
        """Check the driver and the camera's calibration. Call it off the executor's thread.

        Args:
            capture: A frame in the camera's own optical frame, if one has come.
            end_s: Until when to wait for the driver, by `time.monotonic`.
        """
        while not self._is_all_heard() and time.monotonic() < end_s:
            time.sleep(_POLL_S)
        (joints, positions), actions = self._of_joints(), [*self._of_actions()]
        description = self._of_description()
        yield from (description, joints, *actions)
        if capture is None or capture.frame.depth_m is None:
            yield Finding("calibration", "note", "It cannot be checked without a depth picture.")
            return
        base, camera = self._settings.base_frame, capture.header.frame_id
        try:
            matrix = self._transforms.lookup(base, camera, None, _TRANSFORM_WAIT_S)
        except TransformError as error:
            yield Finding("calibration", "fault", f"{error} A hand-eye calibration gives it.")
            return
        yield Finding("calibration", "ok", f"A transform leads from '{camera}' to '{base}'.")
        positions = positions if description.verdict == "ok" else {}
        yield from check_calibration(capture.frame, matrix, self._urdf(), self._settings, positions)

    def _is_all_heard(self) -> bool:
        findings = self._of_joints()[0], *self._of_actions()
        return bool(self._urdf()) and all(each.verdict == "ok" for each in findings)

    def _urdf(self) -> str:
        try:
            return self._driver.arm.urdf()
        except PickError:
            return ""

    def _of_description(self) -> Finding:
        if not (description := self._urdf()):
            text = "None has come. Start the robot's driver, which publishes robot_description."
            return Finding("URDF", "fault", text)
        try:
            load_robot(description, self._settings)
        except ModelError as error:
            return Finding("URDF", "fault", str(error))
        return Finding("URDF", "ok", "It has the arm's joints, links and collision shapes.")

    def _of_joints(self) -> tuple[Finding, Mapping[str, float]]:
        try:
            positions = self._driver.positions()
        except PickError as error:
            return Finding("joints", "fault", str(error)), {}
        return Finding("joints", "ok", f"{len(positions)} report their positions."), positions

    def _of_actions(self) -> Iterator[Finding]:
        if self._link is None:
            return
        if unserved := self._link.unserved():
            remedy = "Compare trajectory_action and gripper_action with `ros2 action list -t`."
            yield Finding("actions", "fault", f"Nothing serves {' or '.join(unserved)}. {remedy}")
        else:
            text = f"Both are served. The gripper takes {self._link.gripper_type}."
            yield Finding("actions", "ok", text)
