"""The Baxter driver's link to a simulator in the same process."""

from collections.abc import Callable, Mapping

from ref_memory_ros.core.pick_settings import Side
from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.baxter_link import (
    EndpointState,
    GripperState,
    JointState,
    RobotState,
)
from ref_memory_ros.manipulation.outcome import PickCode, PickError
from ref_memory_ros.sim.world import World


class SimulatedLink:
    """A `BaxterLink` and a `Clock`: physics runs while the driver sleeps, as fast as it can.

    Args:
        world: The simulator.
        side: The arm to drive. The default is the one that the world was laid out for.

    Attributes:
        on_tick: Called after every sleep, to record an animation or to disturb the scene.
    """

    def __init__(self, world: World, side: Side | None = None) -> None:
        self.on_tick: Callable[[], None] | None = None
        self._world = world
        self._limb = world.robot.limbs[side or world.side]
        self._last: tuple[RobotState, JointState, EndpointState, GripperState] | None = None

    @property
    def connected(self) -> bool:
        """Whether messages pass. While it is False, states are frozen and commands are lost."""
        return self._last is None

    @connected.setter
    def connected(self, connected: bool) -> None:
        states = self.robot_state(), self.joint_state(), self.endpoint_state(), self.gripper_state()
        self._last = None if connected else states

    def now_s(self) -> float:
        """The world's simulated time."""
        return self._world.time_s

    def sleep(self, duration_s: float) -> None:
        """Run the world for this long."""
        self._world.step(duration_s)
        if self.on_tick is not None:
            self.on_tick()

    def robot_state(self) -> RobotState:
        """Whether the robot is enabled or stopped, as last heard."""
        return self._last[0] if self._last else self._world.robot.state()

    def joint_state(self) -> JointState:
        """The newest angles to have arrived."""
        return self._last[1] if self._last else self._limb.joint_state()

    def endpoint_state(self) -> EndpointState:
        """The newest hand pose to have arrived."""
        return self._last[2] if self._last else self._limb.endpoint_state()

    def gripper_state(self) -> GripperState:
        """The newest gripper state to have arrived."""
        return self._last[3] if self._last else self._limb.gripper.state()

    def command_joints(self, angles_rad: Floats) -> None:
        """Send seven target angles, shoulder first. Raises InputError unless all are finite."""
        if self.connected:
            self._limb.command_joints(angles_rad)

    def set_speed_ratio(self, ratio: float) -> None:
        """Limit the joints to this share, 0 to 1, of their top speeds."""
        if self.connected:
            self._limb.set_speed_ratio(ratio)

    def set_command_timeout(self, timeout_s: float) -> None:
        """Make the arm halt when no command has come for this long."""
        if self.connected:
            self._limb.set_command_timeout(timeout_s)

    def command_gripper(self, command: str, args: Mapping[str, float], sequence: int) -> None:
        """Send a gripper command, with the arguments and errors of `SimulatedGripper.command`."""
        if self.connected:
            self._limb.gripper.command(command, args, sequence)

    def solve_ik(self, base_from_hand: Floats, seed_rad: Floats) -> Floats | None:
        """Seven angles near `seed_rad` that give the hand this 4x4 pose, or None if none is found.

        Raises:
            PickError: With the code `TIMEOUT`, while the link is not connected.
        """
        if not self.connected:
            raise PickError(PickCode.TIMEOUT, "The IK service does not answer.")
        return self._limb.solve_ik(base_from_hand, seed_rad)
