"""The drivers' links to a simulator in the same process."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ref_memory_ros.core.depth_scan import DepthScan
from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.settings.arm import Side
from ref_memory_ros.core.types import Floats
from ref_memory_ros.depth.scanning import scan_of
from ref_memory_ros.manipulation.arm import Arm, Trajectory
from ref_memory_ros.manipulation.baxter import BaxterArm
from ref_memory_ros.manipulation.drivers.baxter_link import GripperState, JointState, RobotState
from ref_memory_ros.manipulation.drivers.control_link import ActionGoal, JointReading, Tolerances
from ref_memory_ros.manipulation.drivers.ros2_control import Ros2ControlArm
from ref_memory_ros.sim.world import World

_SCAN_EVERY_S = 0.25


class SimulatedClock:
    """A `Clock` and a camera: physics runs while the driver sleeps, as fast as it can.

    Attributes:
        on_tick: Called after every sleep, to record an animation or to disturb the scene.
    """

    def __init__(self, world: World) -> None:
        self.on_tick: Callable[[], None] | None = None
        self._world = world
        self._scan: DepthScan | None = None

    def now_s(self) -> float:
        """The world's simulated time."""
        return self._world.time_s

    def sleep(self, duration_s: float) -> None:
        """Run the world for this long."""
        self._world.step(duration_s)
        if self.on_tick is not None:
            self.on_tick()

    def scan(self) -> DepthScan | None:
        """The newest depth scan in `base`, for a `Picker`. There are four a simulated second."""
        if self._scan is None or self.now_s() - self._scan.stamp_s >= _SCAN_EVERY_S:
            frame = self._world.frame()
            scan = scan_of(frame)
            self._scan = scan and scan.transformed(frame.target_from_camera)
        return self._scan


class SimulatedLink(SimulatedClock):
    """A `BaxterLink`, and its clock.

    Args:
        world: The simulator.
        side: The arm to drive. The default is the one that the world was laid out for.
    """

    def __init__(self, world: World, side: Side | None = None) -> None:
        super().__init__(world)
        self._limb = world.robot.limbs[side or world.side]
        self._last: tuple[RobotState, JointState, GripperState] | None = None

    @property
    def connected(self) -> bool:
        """Whether messages pass. While it is False, states are frozen and commands are lost."""
        return self._last is None

    @connected.setter
    def connected(self, connected: bool) -> None:
        states = self.robot_state(), self.joint_state(), self.gripper_state()
        self._last = None if connected else states

    def robot_state(self) -> RobotState:
        """Whether the robot is enabled or stopped, as last heard."""
        return self._last[0] if self._last else self._world.robot.state()

    def joint_state(self) -> JointState:
        """The newest angles to have arrived."""
        if self._last:
            return self._last[1]
        return replace(self._limb.joint_state(), others=self._world.robot.positions())

    def gripper_state(self) -> GripperState:
        """The newest gripper state to have arrived."""
        return self._last[2] if self._last else self._limb.gripper.state()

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


class SimulatedControlLink(SimulatedClock):
    """A `ControlLink` to the Panda or the UR5, and its clock.

    Attributes:
        connected: While False no joint states come. Goals still pass, as another process has them.
    """

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.connected, self._robot = True, world.controllers
        self._joints: dict[str, JointReading] = {}

    def description(self) -> str:
        """The robot's URDF."""
        return self._robot.description

    def joints(self) -> Mapping[str, JointReading]:
        """The newest positions to have arrived."""
        if self.connected:
            positions = self._robot.positions().items()
            self._joints = {name: JointReading(at, self.now_s()) for name, at in positions}
        return self._joints

    def unserved(self) -> Sequence[str]:
        """None, since both actions are always served."""
        return []

    def send_trajectory(self, trajectory: Trajectory, tolerances: Tolerances) -> ActionGoal:
        """Give the arm's controller a goal."""
        return self._robot.arm.send(self._world.settings.joint_names, trajectory, tolerances)

    def send_gripper(self, position: float, effort: float) -> ActionGoal:
        """Give the gripper's controller a goal."""
        return self._robot.gripper.send(position, effort)


def connect(
    world: World, settings: PickSettings
) -> tuple[Arm, SimulatedLink | SimulatedControlLink]:
    """Give the driver of the world's robot, and its link, which is the clock and the camera too."""
    if world.settings.robot == "baxter":
        link = SimulatedLink(world)
        return BaxterArm(link, link, settings), link
    controls = SimulatedControlLink(world)
    return Ros2ControlArm(controls, controls, settings), controls
