"""The topics and actions of ros2_control, in front of the simulated Panda or UR5."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np
from control_msgs import action
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.manipulation.arm import Trajectory
from ref_memory_ros.manipulation.drivers.control_link import ActionGoal, Tolerances
from ref_memory_ros.ros.common.conversions import seconds_of
from ref_memory_ros.ros.common.futures import finished
from ref_memory_ros.ros.common.topics import JOINT_STATES, ROBOT_DESCRIPTION
from ref_memory_ros.sim.controllers import SimulatedArm


class ControlInterfaces:
    """Has `node` stand in for an arm's driver.

    Args:
        node: Carries the topics and actions.
        robot: The simulated controllers.
        settings: Names the actions and the gripper's joint.
        gripper_states_topic: Where the gripper reports as well, or "".
    """

    def __init__(
        self, node: Node, robot: SimulatedArm, settings: PickSettings, gripper_states_topic: str
    ) -> None:
        self._robot, self._settings = robot, settings
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        description = node.create_publisher(String, ROBOT_DESCRIPTION, latched)
        description.publish(String(data=robot.description))
        self._joints = node.create_publisher(JointState, JOINT_STATES, 1)
        self._fingers = None
        if gripper_states_topic:
            self._fingers = node.create_publisher(JointState, gripper_states_topic, 1)
        # Humble has no ParallelGripperCommand, and its Robotiq takes the older type.
        self._is_parallel = settings.robot == "ur5" and hasattr(action, "ParallelGripperCommand")
        gripper_type = action.ParallelGripperCommand if self._is_parallel else action.GripperCommand
        arm_type = action.FollowJointTrajectory
        self._servers = [
            _Server(node, arm_type, settings.trajectory_action, self._follow, _describe_path),
            _Server(node, gripper_type, settings.gripper_action, self._grip, self._describe_grip),
        ]

    def publish(self, header: Header) -> None:
        """Publish the joints' positions under this header, and the results of goals that ended."""
        positions, finger = self._robot.positions(), self._settings.gripper_joint
        for publisher, names in ((self._joints, [*positions]), (self._fingers, [finger])):
            if publisher:
                values = [positions[name] for name in names]
                publisher.publish(JointState(header=header, name=names, position=values))
        for server in self._servers:
            server.report()

    def close(self) -> None:
        """Stop serving the actions."""
        for server in self._servers:
            server.close()

    def _follow(self, goal: Any) -> ActionGoal:
        names, points = goal.trajectory.joint_names, goal.trajectory.points
        angles_rad = [list(each.positions) for each in points]
        speeds_rad_s = [list(each.velocities) or [0.0] * len(names) for each in points]
        if any(len(row) != len(names) for row in (*angles_rad, *speeds_rad_s)):
            return ActionGoal(status="rejected")
        times_s = [seconds_of(each.time_from_start) for each in points]
        path = Trajectory(np.array(times_s), np.array(angles_rad), np.array(speeds_rad_s))
        limits_rad = _tightest_rad(goal.path_tolerance), _tightest_rad(goal.goal_tolerance)
        tolerances = Tolerances(*limits_rad, seconds_of(goal.goal_time_tolerance))
        return self._robot.arm.send(names, path, tolerances)

    def _grip(self, goal: Any) -> ActionGoal:
        gripper, command = self._robot.gripper, goal.command
        if not self._is_parallel:
            return gripper.send(command.position, command.max_effort)
        if len(command.position) != 1:
            return ActionGoal(status="rejected")
        return gripper.send(command.position[0], command.effort[0] if command.effort else 0.0)

    def _describe_grip(self, goal: ActionGoal, result: Any) -> None:
        gripper = self._robot.gripper
        result.reached_goal = goal.status == "succeeded"
        if self._is_parallel:
            result.state.position, result.stalled = [gripper.position()], gripper.has_stalled
        else:  # A Franka is asked for half the width, answers with all of it, and never stalls.
            is_franka = self._settings.gripper_needs_width
            result.position = gripper.gap_m() if is_franka else gripper.position()
            result.stalled = gripper.has_stalled and not is_franka


class _Server:
    """One action, whose goals a simulated controller takes or refuses with `start`."""

    def __init__(
        self,
        node: Node,
        kind: Any,
        name: str,
        start: Callable[[Any], ActionGoal],
        describe: Callable[[ActionGoal, Any], None],
    ) -> None:
        self._node, self._kind, self._start, self._describe = node, kind, start, describe
        self._newest = ActionGoal()
        self._running: dict[bytes, tuple[ActionGoal, Future[None]]] = {}
        self._server = ActionServer(
            node,
            kind,
            node.resolve_topic_name(name),  # Not every distribution remaps an action's name.
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
        )

    def report(self) -> None:
        for goal, ended in self._running.values():
            if goal.is_over and not ended.done():
                ended.set_result(None)

    def close(self) -> None:
        self._server.destroy()

    def _on_goal(self, message: Any) -> GoalResponse:
        self._newest = self._start(message)
        return GoalResponse.REJECT if self._newest.status == "rejected" else GoalResponse.ACCEPT

    def _on_accepted(self, handle: Any) -> None:
        """rclpy calls it straight after `_on_goal`."""
        self._running[bytes(handle.goal_id.uuid)] = self._newest, Future()
        handle.execute()

    def _on_cancel(self, handle: Any) -> CancelResponse:
        if running := self._running.get(bytes(handle.goal_id.uuid)):
            running[0].cancel()
        return CancelResponse.ACCEPT

    async def _execute(self, handle: Any) -> Any:
        goal, ended = self._running[bytes(handle.goal_id.uuid)]
        await finished(self._node, ended)
        del self._running[bytes(handle.goal_id.uuid)]
        if goal.status == "succeeded":
            handle.succeed()
        elif goal.status == "cancelled" and handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        result = self._kind.Result()
        self._describe(goal, result)
        return result


def _describe_path(goal: ActionGoal, result: Any) -> None:
    result.error_code, result.error_string = goal.error_code, goal.error_string


def _tightest_rad(tolerances: Sequence[Any]) -> float:
    return float(min((each.position for each in tolerances if each.position > 0), default=0))
