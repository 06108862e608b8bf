"""The simulated Baxter's controllers: what stands behind each topic of the real one."""

from functools import cache
from typing import NamedTuple

import mujoco
import numpy as np

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.arm import ArmSettings, Side
from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.drivers.baxter_link import JointState, RobotState
from ref_memory_ros.manipulation.planning.kinematics import InverseKinematics
from ref_memory_ros.sim.baxter_gripper import SimulatedGripper
from ref_memory_ros.sim.baxter_model import SIDES, baxter_spec

_TOP_SPEEDS_RAD_S = np.array([1.5, 1.5, 1.5, 1.5, 4.0, 4.0, 4.0])


class EndpointState(NamedTuple):
    """The hand's 4x4 pose in the base frame. Its z runs out along the fingers."""

    stamp_s: float
    base_from_hand: Floats


class SimulatedLimb:
    """The arm on one `side`, in position mode. It follows the last command until that times out.

    Attributes:
        gripper: The gripper at its end.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, side: Side) -> None:
        self.gripper = SimulatedGripper(model, data, side)
        self._data = data
        self._side, arm = side, ArmSettings(side=side)
        joints = [model.joint(name).id for name in arm.joint_names]
        self._places, self._limits_rad = model.jnt_qposadr[joints], model.jnt_range[joints].T
        self._drives = [model.actuator(name).id for name in arm.joint_names]
        self._speed_ratio, self._timeout_s = 0.3, 0.2
        self._goal_rad, self._commanded_s = np.array(arm.rest_angles_rad), -np.inf
        data.qpos[self._places] = data.ctrl[self._drives] = self._goal_rad

    def command_joints(self, angles_rad: Floats) -> None:
        """Take seven target angles, shoulder first. Those past a joint's limit are clipped.

        Raises:
            InputError: There are not seven finite angles.
        """
        if np.shape(angles_rad) != (7,) or not np.isfinite(angles_rad).all():
            raise InputError(f"A joint command needs seven finite angles, not {angles_rad}.")
        low_rad, high_rad = self._limits_rad
        self._goal_rad, self._commanded_s = np.clip(angles_rad, low_rad, high_rad), self._data.time

    def set_speed_ratio(self, ratio: float) -> None:
        """Limit the joints to this share, 0 to 1, of their top speeds."""
        self._speed_ratio = float(np.clip(np.nan_to_num(ratio), 0, 1))

    def set_command_timeout(self, timeout_s: float) -> None:
        """Halt when no command has come for this long."""
        self._timeout_s = timeout_s

    def joint_state(self) -> JointState:
        """The measured angles."""
        return JointState(self._data.time, self._data.qpos[self._places])

    def endpoint_state(self) -> EndpointState:
        """The pose of the point between the fingertips, in the base frame."""
        site, pose = self._data.site(f"{self._side}_endpoint"), np.eye(4)
        pose[:3, :3], pose[:3, 3] = site.xmat.reshape(3, 3), site.xpos
        return EndpointState(self._data.time, pose)

    def solve_ik(self, base_from_hand: Floats, seed_rad: Floats | None = None) -> Floats | None:
        """Seven angles that give the hand this 4x4 pose, or None if none is found.

        They are near `seed_rad`, which defaults to the present angles.
        """
        seed_rad = self.joint_state().angles_rad if seed_rad is None else seed_rad
        if not (np.isfinite(base_from_hand).all() and np.isfinite(seed_rad).all()):
            return None
        return _kinematics(self._side).solve(base_from_hand, seed_rad)

    def control(self, duration_s: float, enabled: bool) -> None:
        """Set the motors for the next `duration_s`. Unless `enabled`, the arm drops its command."""
        self.gripper.control(duration_s)
        if not enabled:
            self._commanded_s = -np.inf
        elif self._data.time - self._commanded_s <= self._timeout_s:
            step_rad = _TOP_SPEEDS_RAD_S * self._speed_ratio * duration_s
            remaining_rad = self._goal_rad - self._data.ctrl[self._drives]
            self._data.ctrl[self._drives] += np.clip(remaining_rad, -step_rad, step_rad)


class SimulatedBaxter:
    """Both arms, the enable switch and the emergency stop. It starts enabled.

    Attributes:
        limbs: The arms, by side.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self.limbs = {side: SimulatedLimb(model, data, side) for side in SIDES}
        self._data = data
        self._names = [name for side in SIDES for name in ArmSettings(side=side).joint_names]
        self._enabled, self._stopped = True, False

    def state(self) -> RobotState:
        """What `/robot/state` says."""
        return RobotState(self._data.time, self._enabled, self._stopped, error=False)

    def positions(self) -> dict[str, float]:
        """The angles of both arms' joints, by name, as `/robot/joint_states` gives them."""
        return {name: float(self._data.joint(name).qpos[0]) for name in self._names}

    def set_enabled(self, enabled: bool) -> None:
        """Enable or disable the arms, as `/robot/set_super_enable` does. A stop overrules it."""
        self._enabled = enabled and not self._stopped

    def press_stop(self) -> None:
        """Press the emergency stop: the arms halt and the robot is disabled."""
        self._enabled, self._stopped = False, True

    def reset(self) -> None:
        """Release the stop and reset. The robot must then be enabled again."""
        self._stopped = False

    def control(self, duration_s: float) -> None:
        """Set every motor for the next `duration_s`."""
        for limb in self.limbs.values():
            limb.control(duration_s, self._enabled)


@cache
def _kinematics(side: Side) -> InverseKinematics:
    spec, names = baxter_spec(4), ArmSettings(side=side).joint_names
    for joint in spec.joints:
        joint.limited = mujoco.mjtLimited(int(joint.name in names))
    model = spec.compile()
    places = np.array([model.joint(name).qposadr[0] for name in names])
    return InverseKinematics(model, f"{side}_endpoint", places)
