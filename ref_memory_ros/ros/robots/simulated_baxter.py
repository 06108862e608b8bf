"""Baxter's topics and IK services, in front of the simulated robot."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from baxter_bridge.srv import Open
from baxter_core_msgs import msg
from baxter_core_msgs.srv import SolvePositionIK
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Empty, Float64, Header

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.arm import Side
from ref_memory_ros.core.settings.nodes import SimulatorNodeSettings
from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.drivers.baxter_link import joint_names
from ref_memory_ros.ros.common.conversions import pose_matrix, pose_message
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.robots.baxter_names import BASE_FRAME, BRIDGE_OPEN, baxter_names
from ref_memory_ros.sim.baxter import SimulatedBaxter, SimulatedLimb

_ELECTRIC_GRIPPER_ID = 65538


class BaxterInterfaces:
    """Has `node` take Baxter's commands for both arms of `robot`, and serve their IK."""

    def __init__(self, node: SettingsNode[SimulatorNodeSettings], robot: SimulatedBaxter) -> None:
        self._robot = robot
        self._limbs = [_Limb(node, side, limb) for side, limb in robot.limbs.items()]
        names = baxter_names(node.settings.side)
        self._state = node.create_publisher(msg.AssemblyState, names.state, 1)
        self._joints = node.create_publisher(JointState, names.joint_states, 1)
        node.create_subscription(Bool, names.enable, lambda m: robot.set_enabled(m.data), 10)
        node.create_subscription(Empty, names.stop, lambda _: robot.press_stop(), 10)
        node.create_subscription(Empty, names.reset, lambda _: robot.reset(), 10)
        node.create_service(Open, BRIDGE_OPEN, self._serve_open)

    def _serve_open(self, request: Open.Request, response: Open.Response) -> Open.Response:
        response.open = any(limb.open(request.topic) for limb in self._limbs)
        return response

    def publish(self, header: Header) -> None:
        """Publish the state of the robot, its joints, hands and grippers, under this header."""
        state = self._robot.state()
        message = msg.AssemblyState(
            ready=state.enabled, enabled=state.enabled, stopped=state.stopped, error=state.error
        )
        if state.stopped:
            message.estop_button = msg.AssemblyState.ESTOP_BUTTON_PRESSED
            message.estop_source = msg.AssemblyState.ESTOP_SOURCE_USER
        self._state.publish(message)
        limbs = self._robot.limbs
        names = [name for side in limbs for name in joint_names(side)]
        angles_rad = np.concatenate([limb.joint_state().angles_rad for limb in limbs.values()])
        self._joints.publish(JointState(header=header, name=names, position=angles_rad.tolist()))
        for limb in self._limbs:
            limb.publish(header)

    def close(self) -> None:
        """Do nothing: topics and services end with their node."""


class _Limb:
    def __init__(
        self, node: SettingsNode[SimulatorNodeSettings], side: Side, limb: SimulatedLimb
    ) -> None:
        self._node, self._limb, self._joint_names = node, limb, joint_names(side)
        names = baxter_names(side)
        self._endpoint = node.create_publisher(msg.EndpointState, names.endpoint_state, 1)
        self._gripper = node.create_publisher(msg.EndEffectorState, names.gripper_state, 1)
        self._listen(msg.JointCommand, names.joint_command, self._on_joint_command, 1)
        self._listen(msg.EndEffectorCommand, names.gripper_command, self._on_gripper_command, 10)
        # Nothing on the robot publishes these, so the bridge passes them on only when asked to.
        self._unopened = {
            names.speed_ratio: limb.set_speed_ratio,
            names.command_timeout: limb.set_command_timeout,
        }
        node.create_service(SolvePositionIK, names.solve_ik, self._serve_ik)

    def open(self, topic: str) -> bool:
        """True if that topic of this limb was not heard until now."""
        if (obey := self._unopened.pop(topic, None)) is None:
            return False
        self._listen(Float64, topic, lambda m: obey(m.data), 1)
        return True

    def publish(self, header: Header) -> None:
        if self._endpoint.get_subscription_count():
            hand = self._limb.endpoint_state().base_from_hand
            pose = pose_message(hand[:3, 3], hand[:3, :3])
            self._endpoint.publish(msg.EndpointState(header=header, pose=pose))
        if self._gripper.get_subscription_count():
            state = self._limb.gripper.state()
            message = msg.EndEffectorState(
                timestamp=header.stamp,
                id=_ELECTRIC_GRIPPER_ID,
                enabled=msg.EndEffectorState.STATE_TRUE,
                calibrated=int(state.calibrated),
                ready=int(not state.moving),
                moving=int(state.moving),
                gripping=int(state.gripping),
                missed=int(state.missed),
                error=int(state.error),
                command_sequence=state.command_sequence,
            )
            self._gripper.publish(message)

    def _listen(self, kind: Any, topic: str, obey: Callable[[Any], None], depth: int) -> None:
        def callback(message: Any) -> None:
            try:
                obey(message)
            except ValueError as error:
                self._node.warn(topic, f"Ignored a message on {topic}. {error}")

        self._node.create_subscription(kind, topic, callback, depth)

    def _on_joint_command(self, command: msg.JointCommand) -> None:
        if command.mode != msg.JointCommand.POSITION_MODE:
            raise InputError(f"The mode is {command.mode}; only POSITION_MODE is simulated.")
        self._limb.command_joints(self._angles_rad(command.names, command.command))

    def _on_gripper_command(self, command: msg.EndEffectorCommand) -> None:
        args = json.loads(command.args or "{}")
        if command.id != _ELECTRIC_GRIPPER_ID or not isinstance(args, dict):
            raise InputError(f"It needs id {_ELECTRIC_GRIPPER_ID}, and a JSON object as args.")
        self._limb.gripper.command(command.command, args, command.sequence)

    def _serve_ik(self, request: Any, response: Any) -> Any:
        seeds = [] if request.seed_mode == request.SEED_CURRENT else request.seed_angles
        for index, goal in enumerate(request.pose_stamp):
            seed = seeds[index] if index < len(seeds) else JointState()
            angles_rad = None
            if goal.header.frame_id.lstrip("/") in ("", BASE_FRAME):
                try:
                    seed_rad = self._angles_rad(seed.name, seed.position)
                    angles_rad = self._limb.solve_ik(pose_matrix(goal.pose), seed_rad)
                except ValueError as error:
                    self._node.warn("ik", f"An IK request cannot be used. {error}")
            joints, result_type = JointState(), response.RESULT_INVALID
            if angles_rad is not None:
                joints = JointState(name=self._joint_names, position=angles_rad.tolist())
                result_type = request.SEED_USER if seed.name else request.SEED_CURRENT
            response.joints.append(joints)
            response.is_valid.append(angles_rad is not None)
            response.result_type.append(result_type)
        return response

    def _angles_rad(self, names: list[str], values: list[float]) -> Floats:
        """A joint that is not named stays where it is."""
        given = dict(zip(names, values, strict=True))
        present = zip(self._joint_names, self._limb.joint_state().angles_rad, strict=True)
        return np.array([given.get(name, angle_rad) for name, angle_rad in present])
