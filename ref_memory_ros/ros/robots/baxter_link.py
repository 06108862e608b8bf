"""The Baxter driver's link to the robot's ROS interfaces, and its clock."""

import json
import threading
import time
from collections.abc import Mapping

import numpy as np
from baxter_bridge.srv import Open
from baxter_core_msgs import msg
from baxter_core_msgs.srv import SolvePositionIK
from geometry_msgs.msg import PoseStamped
from rclpy.clock import Clock
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState as JointStateMessage
from std_msgs.msg import Float64, Header

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.baxter_link import (
    EndpointState,
    GripperState,
    JointState,
    RobotState,
    joint_names,
)
from ref_memory_ros.manipulation.outcome import PickCode, PickError
from ref_memory_ros.ros.common.conversions import pose_matrix, pose_message, xyz, xyzw
from ref_memory_ros.ros.robots.baxter_names import BASE_FRAME, BRIDGE_OPEN, baxter_names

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


class RosBaxterLink:
    """A `BaxterLink` to the arm that `settings` name, over the topics and services of `node`.

    The executor's thread fills it, and the driver's thread uses it. Each state is stamped by
    `clock` as it arrives.
    """

    def __init__(self, node: Node, clock: NodeClock, settings: PickSettings) -> None:
        self._node, self._clock = node, clock
        self._timeout_s = settings.settle_timeout_s
        self._joint_names = joint_names(settings.side)
        self._robot: RobotState | None = None
        self._joints: JointState | None = None
        self._endpoint: EndpointState | None = None
        self._gripper: GripperState | None = None
        self._gripper_id = 0
        names = baxter_names(settings.side)
        # The grippers publish on joint_states too, so its newest message need not be the arm's.
        for kind, name, callback, depth in (
            (msg.AssemblyState, names.state, self._on_robot, 1),
            (JointStateMessage, names.joint_states, self._on_joints, 3),
            (msg.EndpointState, names.endpoint_state, self._on_endpoint, 1),
            (msg.EndEffectorState, names.gripper_state, self._on_gripper, 1),
        ):
            qos = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
            node.create_subscription(kind, name, callback, qos)
        self._joint_command = node.create_publisher(msg.JointCommand, names.joint_command, 1)
        self._speed_ratio = node.create_publisher(Float64, names.speed_ratio, 1)
        self._command_timeout = node.create_publisher(Float64, names.command_timeout, 1)
        self._gripper_command = node.create_publisher(
            msg.EndEffectorCommand, names.gripper_command, 10
        )
        self._ik = node.create_client(SolvePositionIK, names.solve_ik)
        self._bridge, self._is_bridged = node.create_client(Open, BRIDGE_OPEN), False
        self._commanded = (
            names.joint_command,
            names.speed_ratio,
            names.command_timeout,
            names.gripper_command,
        )
        node.create_timer(0.5, self._open_bridge, clock=Clock())

    def robot_state(self) -> RobotState | None:
        """Give the robot's last enable, stop and error flags, or None before the first."""
        return self._robot

    def joint_state(self) -> JointState | None:
        """Give this arm's last joint angles, or None before the first."""
        return self._joints

    def endpoint_state(self) -> EndpointState | None:
        """Give the hand's last pose in the base frame, or None before the first."""
        return self._endpoint

    def gripper_state(self) -> GripperState | None:
        """Give the gripper's last flags, or None before the first."""
        return self._gripper

    def command_joints(self, angles_rad: Floats) -> None:
        """Send the seven joint angles, in the order of `joint_names`, in position mode."""
        command = msg.JointCommand(mode=msg.JointCommand.POSITION_MODE, names=self._joint_names)
        command.command = angles_rad.tolist()
        self._joint_command.publish(command)

    def set_speed_ratio(self, ratio: float) -> None:
        """Limit the joints to this share, from 0 to 1, of their top speeds."""
        self._speed_ratio.publish(Float64(data=ratio))

    def set_command_timeout(self, timeout_s: float) -> None:
        """Have Baxter halt the arm when joint commands stop for this long."""
        self._command_timeout.publish(Float64(data=timeout_s))

    def command_gripper(self, command: str, args: Mapping[str, float], sequence: int) -> None:
        """Send a gripper command, such as "go", once. The gripper's state echoes `sequence`."""
        message = msg.EndEffectorCommand(id=self._gripper_id, command=command, sequence=sequence)
        message.args, message.sender = json.dumps(dict(args)) if args else "", "ref_memory_ros"
        self._gripper_command.publish(message)

    def solve_ik(self, base_from_hand: Floats, seed_rad: Floats) -> Floats | None:
        """Ask Baxter for the seven joint angles that give the hand a pose. It blocks.

        Args:
            base_from_hand: The hand's 4x4 pose in the base frame.
            seed_rad: The joint angles that the search starts from.

        Returns:
            The angles, or None if there is no solution.

        Raises:
            PickError: The service did not answer within `settle_timeout_s`.
        """
        pose = pose_message(base_from_hand[:3, 3], base_from_hand[:3, :3])
        request = SolvePositionIK.Request(
            pose_stamp=[PoseStamped(header=Header(frame_id=BASE_FRAME), pose=pose)],
            seed_angles=[JointStateMessage(name=self._joint_names, position=seed_rad.tolist())],
            seed_mode=SolvePositionIK.Request.SEED_USER,
        )
        if self._ik.wait_for_service(self._timeout_s):
            answered, future = threading.Event(), self._ik.call_async(request)
            future.add_done_callback(lambda _: answered.set())
            if answered.wait(self._timeout_s):
                response = future.result()
                is_valid = response.joints and response.is_valid and response.is_valid[0]
                return self._angles_rad(response.joints[0]) if is_valid else None
            self._ik.remove_pending_request(future)
        name = self._node.resolve_service_name(self._ik.srv_name)
        raise PickError(PickCode.TIMEOUT, f"{name} does not answer. Check baxter_bridge.")

    def _open_bridge(self) -> None:
        """By itself the bridge opens only the topics that something on ROS 1 publishes."""
        was_bridged, self._is_bridged = self._is_bridged, self._bridge.service_is_ready()
        for topic in self._commanded if self._is_bridged and not was_bridged else ():
            self._bridge.call_async(Open.Request(topic=topic))

    def _angles_rad(self, message: JointStateMessage) -> Floats | None:
        by_name = dict(zip(message.name, message.position, strict=False))
        angles_rad = np.array([by_name.get(name, np.nan) for name in self._joint_names])
        return angles_rad if np.isfinite(angles_rad).all() else None

    def _on_robot(self, state: msg.AssemblyState) -> None:
        self._robot = RobotState(self._clock.now_s(), state.enabled, state.stopped, state.error)

    def _on_joints(self, state: JointStateMessage) -> None:
        if (angles_rad := self._angles_rad(state)) is not None:
            self._joints = JointState(self._clock.now_s(), angles_rad)

    def _on_endpoint(self, state: msg.EndpointState) -> None:
        numbers = [*xyz(state.pose.position), *xyzw(state.pose.orientation)]
        if np.isfinite(numbers).all() and any(numbers[3:]):
            self._endpoint = EndpointState(self._clock.now_s(), pose_matrix(state.pose))

    def _on_gripper(self, state: msg.EndEffectorState) -> None:
        true = msg.EndEffectorState.STATE_TRUE
        self._gripper_id = state.id
        self._gripper = GripperState(
            stamp_s=self._clock.now_s(),
            calibrated=state.calibrated == true,
            moving=state.moving == true,
            gripping=state.gripping == true,
            missed=state.missed == true,
            error=state.error == true,
            command_sequence=state.command_sequence,
        )
