"""The Baxter driver's link to the robot's ROS interfaces."""

import json
from collections.abc import Mapping

import numpy as np
from baxter_bridge.srv import Open
from baxter_core_msgs import msg
from rclpy.clock import Clock as WallClock
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState as JointStateMessage
from std_msgs.msg import Float64

from ref_memory_ros.core.settings.arm import ArmSettings
from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.arm import Clock
from ref_memory_ros.manipulation.drivers.baxter_link import (
    GripperState,
    JointState,
    RobotState,
    joint_names,
)
from ref_memory_ros.ros.common.conversions import joint_positions
from ref_memory_ros.ros.robots.baxter_names import BRIDGE_OPEN, baxter_names


class RosBaxterLink:
    """A `BaxterLink` to the arm that `settings` name, over the topics and services of `node`.

    The executor's thread fills it, and the driver's thread uses it. Each state is stamped by
    `clock` as it arrives.
    """

    def __init__(self, node: Node, clock: Clock, settings: ArmSettings) -> None:
        self._clock = clock
        self._joint_names = joint_names(settings.side)
        self._robot: RobotState | None = None
        self._joints: JointState | None = None
        self._others: dict[str, float] = {}
        self._gripper: GripperState | None = None
        self._gripper_id = 0
        names = baxter_names(settings.side)
        # The grippers publish on joint_states too, so its newest message need not be the arm's.
        for kind, name, callback, depth in (
            (msg.AssemblyState, names.state, self._on_robot, 1),
            (JointStateMessage, names.joint_states, self._on_joints, 3),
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
        self._bridge, self._is_bridged = node.create_client(Open, BRIDGE_OPEN), False
        self._commanded = (
            names.joint_command,
            names.speed_ratio,
            names.command_timeout,
            names.gripper_command,
        )
        node.create_timer(0.5, self._open_bridge, clock=WallClock())

    def robot_state(self) -> RobotState | None:
        """Give the robot's last enable, stop and error flags, or None before the first."""
        return self._robot

    def joint_state(self) -> JointState | None:
        """Give this arm's last joint angles and those of the rest, or None before the first."""
        return self._joints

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

    def _open_bridge(self) -> None:
        """By itself the bridge opens only the topics that something on ROS 1 publishes."""
        was_bridged, self._is_bridged = self._is_bridged, self._bridge.service_is_ready()
        for topic in self._commanded if self._is_bridged and not was_bridged else ():
            self._bridge.call_async(Open.Request(topic=topic))

    def _on_robot(self, state: msg.AssemblyState) -> None:
        self._robot = RobotState(self._clock.now_s(), state.enabled, state.stopped, state.error)

    def _on_joints(self, state: JointStateMessage) -> None:
        positions = joint_positions(state)
        own_rad = [positions.pop(name) for name in self._joint_names if name in positions]
        self._others = self._others | positions
        if len(own_rad) == len(self._joint_names):
            self._joints = JointState(self._clock.now_s(), np.array(own_rad), self._others)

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
