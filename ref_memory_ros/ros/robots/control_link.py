"""The ros2_control driver's link to an arm's topics and actions."""

from collections.abc import Mapping, Sequence
from functools import partial

from control_msgs import action
from control_msgs.msg import GripperCommand, JointTolerance
from rclpy.clock import Clock as WallClock
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from ref_memory_ros.core.settings.nodes import PickNodeSettings
from ref_memory_ros.manipulation.arm import Clock, Trajectory
from ref_memory_ros.manipulation.drivers.control_link import ActionGoal, JointReading, Tolerances
from ref_memory_ros.ros.common.conversions import duration_message, joint_positions
from ref_memory_ros.ros.common.topics import JOINT_STATES, ROBOT_DESCRIPTION
from ref_memory_ros.ros.robots.goal_sender import GoalSender

_GRIPPER_TYPES = ("GripperCommand", "ParallelGripperCommand")
_FIND_EVERY_S = 0.2


class RosControlLink:
    """A `ControlLink` to the arm that `settings` name, over the topics and actions of `node`.

    The executor's thread fills it, and the driver's thread uses it. Each joint's position is
    stamped by `clock` as it arrives.

    Attributes:
        gripper_type: "GripperCommand" or "ParallelGripperCommand", once a server shows which.
    """

    def __init__(self, node: Node, clock: Clock, settings: PickNodeSettings) -> None:
        self._node, self._clock, self._settings = node, clock, settings
        self._description: str | None = None
        self._joints: dict[str, JointReading] = {}
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(String, ROBOT_DESCRIPTION, self._on_description, latched)
        # Arm and gripper may publish apart, so the newest message need not be the only news.
        qos = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
        for topic in filter(None, {JOINT_STATES, settings.gripper_states_topic}):
            node.create_subscription(JointState, topic, partial(self._on_joints, topic), qos)
        # Not every distribution remaps an action's name, but all remap a topic's.
        self._arm_name = node.resolve_topic_name(settings.trajectory_action)
        self._gripper_name = node.resolve_topic_name(settings.gripper_action)
        self._arm = GoalSender(node, action.FollowJointTrajectory, self._arm_name)
        self._gripper: GoalSender | None = None
        self.gripper_type = ""
        self._finder = node.create_timer(_FIND_EVERY_S, self._find_gripper, clock=WallClock())

    def description(self) -> str | None:
        """Give the last URDF on `robot_description`, or None before the first."""
        return self._description

    def joints(self) -> Mapping[str, JointReading]:
        """Give the last reading of each joint, by name."""
        return self._joints

    def unserved(self) -> Sequence[str]:
        """Give the resolved name of each of the two actions that nothing serves now."""
        senders = {self._arm_name: self._arm, self._gripper_name: self._gripper}
        return [name for name, sender in senders.items() if not (sender and sender.is_served)]

    def send_trajectory(self, trajectory: Trajectory, tolerances: Tolerances) -> ActionGoal:
        """Send a path. It has no stamp, so it starts at once whatever the controller's clock."""
        names = self._settings.joint_names
        rows = trajectory.times_s, trajectory.angles_rad, trajectory.speeds_rad_s
        points = [
            JointTrajectoryPoint(
                time_from_start=duration_message(time_s), positions=angles, velocities=speeds
            )
            for time_s, angles, speeds in zip(*(each.tolist() for each in rows), strict=True)
        ]

        def within(angle_rad: float) -> list[JointTolerance]:
            return [JointTolerance(name=name, position=angle_rad) for name in names]

        goal = action.FollowJointTrajectory.Goal(
            trajectory=JointTrajectory(joint_names=names, points=points),
            path_tolerance=within(tolerances.path_rad),
            goal_tolerance=within(tolerances.goal_rad),
            goal_time_tolerance=duration_message(tolerances.goal_time_s),
        )
        return self._arm.send(goal)

    def send_gripper(self, position: float, effort: float) -> ActionGoal:
        """Send the position of `gripper_joint`. With no server yet seen, the goal is rejected."""
        if self._gripper is None:
            return ActionGoal(status="rejected")
        if self.gripper_type == "GripperCommand":
            command = GripperCommand(position=position, max_effort=effort)
        else:
            name = self._settings.gripper_joint
            command = JointState(name=[name], position=[position], effort=[effort])
        return self._gripper.send(getattr(action, self.gripper_type).Goal(command=command))

    def _find_gripper(self) -> None:
        """Both types go by one name. Only a server publishes feedback, so that tells its type."""
        feedback = f"{self._gripper_name}/_action/feedback"
        served = {each.topic_type for each in self._node.get_publishers_info_by_topic(feedback)}
        for name in _GRIPPER_TYPES:
            # Humble has no ParallelGripperCommand.
            if f"control_msgs/action/{name}_FeedbackMessage" in served and hasattr(action, name):
                self.gripper_type = name
                self._gripper = GoalSender(self._node, getattr(action, name), self._gripper_name)
                self._finder.cancel()
                return

    def _on_description(self, description: String) -> None:
        self._description = description.data

    def _on_joints(self, topic: str, state: JointState) -> None:
        settings, now_s, positions = self._settings, self._clock.now_s(), joint_positions(state)
        if topic != (settings.gripper_states_topic or JOINT_STATES):
            # joint_state_publisher makes up a position for a joint that it does not hear.
            positions.pop(settings.gripper_joint, None)
        news = {name: JointReading(position, now_s) for name, position in positions.items()}
        self._joints = self._joints | news  # A new one, since another thread may be reading.
