"""The topics and actions of a ros2_control arm, as plain Python."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from ref_memory_ros.manipulation.arm import Trajectory

Status = Literal["pending", "active", "rejected", "succeeded", "aborted", "cancelled"]


@dataclass(eq=False)
class ActionGoal:
    """A goal that was sent to a controller. The link updates it, from any thread, `status` last.

    Attributes:
        cancel: Asks the controller to end it. It works on a goal that is still pending, too.
        status: How far it has come.
        error_code: A trajectory result's `error_code`, in which 0 is success.
        error_string: Its `error_string`.
    """

    cancel: Callable[[], None] = lambda: None
    status: Status = "pending"
    error_code: int = 0
    error_string: str = ""

    @property
    def is_over(self) -> bool:
        """Whether the controller has finished with it, in any way."""
        return self.status not in ("pending", "active")


class JointReading(NamedTuple):
    """One joint's position, and when it arrived on the driver's clock."""

    position: float
    stamp_s: float


class Tolerances(NamedTuple):
    """When the controller is to abort a trajectory."""

    path_rad: float
    goal_rad: float
    goal_time_s: float


class ControlLink(Protocol):
    """The messages to and from one arm and its gripper. No method waits."""

    def description(self) -> str | None:
        """The URDF on `robot_description`, or None before it has come."""

    def joints(self) -> Mapping[str, JointReading]:
        """The newest reading of each joint that `joint_states` has named."""

    def unserved(self) -> Sequence[str]:
        """The names of the two actions, as far as nothing serves them now."""

    def send_trajectory(self, trajectory: Trajectory, tolerances: Tolerances) -> ActionGoal:
        """Send a `FollowJointTrajectory` goal for `arm_joints`, to begin at once."""

    def send_gripper(self, position: float, effort: float) -> ActionGoal:
        """Send a `GripperCommand` or `ParallelGripperCommand` goal, in the joint's own unit."""
