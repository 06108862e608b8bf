"""The simulated Panda's and UR5's controllers, with the refusals of ros2_control's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.arm import Trajectory
from ref_memory_ros.manipulation.drivers.control_link import ActionGoal, Status, Tolerances
from ref_memory_ros.sim.arm_models import FINGER_JOINTS, description_of
from ref_memory_ros.sim.urdf_model import SERVO_LAG_S

_PREEMPTED, _PATH_VIOLATED, _GOAL_VIOLATED = -1, -4, -5
_FINGER_SPEED_M_S, _STILL_M_S, _STALL_S = 0.05, 0.002, 0.2
_REACHED_M, _GRASP_EPSILON_M = 0.001, 0.005
_IDLE_FORCE_N = 10.0


@dataclass(frozen=True)
class _Run:
    goal: ActionGoal
    angles_at: Callable[[float], Floats]
    start_s: float
    duration_s: float
    tolerances: Tolerances


class TrajectoryController:
    """A `joint_trajectory_controller` for the arm that `settings` name.

    Attributes:
        is_active: While False it rejects every goal. Switching it off aborts the one under way.
        is_jammed: While True the joints do not follow, as after a protective stop.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, settings: PickSettings) -> None:
        self.is_active, self.is_jammed = True, False
        self._data, self._names = data, settings.joint_names
        self._drives = [model.actuator(name).id for name in self._names]
        self._places = [model.joint(name).qposadr[0] for name in self._names]
        self._run: _Run | None = None
        data.qpos[self._places] = data.ctrl[self._drives] = settings.rest_angles_rad

    def positions(self) -> dict[str, float]:
        """The measured angles, by name."""
        return dict(zip(self._names, self._data.qpos[self._places].tolist(), strict=True))

    def send(self, names: Sequence[str], path: Trajectory, tolerances: Tolerances) -> ActionGoal:
        """Take a goal, in place of any that is under way.

        It rejects one with other joints than its own, no points, times that do not rise, or a last
        speed that is not zero. A tolerance of 0 or less is none.
        """
        shape = len(path.times_s), len(self._names)
        if not (
            self.is_active
            and sorted(names) == sorted(self._names)
            and len(path.times_s)
            and path.angles_rad.shape == path.speeds_rad_s.shape == shape
            and np.isfinite([path.angles_rad, path.speeds_rad_s]).all()
            and (np.diff(path.times_s) > 0).all()
            and not path.speeds_rad_s[-1].any()
        ):
            return ActionGoal(status="rejected")
        self._end("aborted", _PREEMPTED, "Another goal has replaced it.")
        order = [list(names).index(name) for name in self._names]
        later = path.times_s > 0  # It starts from where the arm is.
        whole = Trajectory(
            np.append(0, path.times_s[later] if later.any() else 0.01),
            np.vstack(
                [self._data.qpos[self._places], path.angles_rad[later | ~later.any()][:, order]]
            ),
            np.vstack([np.zeros(shape[1]), path.speeds_rad_s[later | ~later.any()][:, order]]),
        )
        goal = ActionGoal(status="active")
        goal.cancel = lambda: self._end("cancelled") if not goal.is_over else None
        self._run = _Run(goal, whole.interpolant(), self._data.time, whole.times_s[-1], tolerances)
        return goal

    def control(self) -> None:
        """Set the motors for the next step."""
        if not self.is_active:
            self._end("aborted", _PREEMPTED, "The controller was deactivated.")
        if (run := self._run) is None:
            return
        elapsed_s, (path_rad, goal_rad, goal_time_s) = self._data.time - run.start_s, run.tolerances
        if not self.is_jammed:
            self._data.ctrl[self._drives] = run.angles_at(elapsed_s + SERVO_LAG_S)
        off_rad = np.abs(run.angles_at(elapsed_s) - self._data.qpos[self._places]).max()
        if elapsed_s < run.duration_s:
            if 0 < path_rad < off_rad:
                self._end("aborted", _PATH_VIOLATED, "The path tolerance was violated.")
        elif not 0 < goal_rad < off_rad:
            run.goal.status, self._run = "succeeded", None
        elif 0 < goal_time_s < elapsed_s - run.duration_s:
            self._end("aborted", _GOAL_VIOLATED, "The goal tolerance was violated.")

    def _end(self, status: Status, code: int = 0, text: str = "") -> None:
        if run := self._run:
            self._data.ctrl[self._drives] = self._data.qpos[self._places]
            run.goal.error_code, run.goal.error_string, run.goal.status = code, text, status
            self._run = None


class GripperController:
    """The Panda's `franka_gripper`, or the UR5's `parallel_gripper_action_controller`.

    The first takes any narrowing for a grasp: it closes all the way, and keeps pressing only if it
    ends within 5 mm of the width asked for. The second goes to its goal, and a stall aborts that.

    Attributes:
        is_active: While False it rejects every goal.
        has_stalled: Whether the last goal ended with the fingers held up.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, settings: PickSettings) -> None:
        self.is_active, self.has_stalled = True, False
        self._model, self._data, self._settings = model, data, settings
        self._joints = [data.joint(name) for name in FINGER_JOINTS[settings.robot]]
        self._drives = [model.actuator(name).id for name in FINGER_JOINTS[settings.robot]]
        self._goal: ActionGoal | None = None
        self._asked_m = self._aim_m = self._setpoint_m = settings.gripper_open_m
        self._still_s = 0.0
        model.actuator_forcelimited[self._drives] = True
        self._limit_force(_IDLE_FORCE_N)
        for joint in self._joints:
            joint.qpos = settings.gripper_open_m / 2

    def gap_m(self) -> float:
        """The gap between the pads."""
        return float(sum(joint.qpos[0] for joint in self._joints))

    def position(self) -> float:
        """The position of `gripper_joint`, in the real gripper's unit."""
        closed, opened = (
            self._settings.gripper_closed_position,
            self._settings.gripper_open_position,
        )
        return closed + (opened - closed) * self.gap_m() / self._settings.gripper_open_m

    def send(self, position: float, effort: float) -> ActionGoal:
        """Take a goal for `gripper_joint`, in place of any that is under way."""
        settings = self._settings
        if not (self.is_active and np.isfinite([position, effort]).all()):
            return ActionGoal(status="rejected")
        closed, opened = settings.gripper_closed_position, settings.gripper_open_position
        asked_m = settings.gripper_open_m * (position - closed) / (opened - closed)
        if settings.gripper_needs_width and not -1e-6 <= asked_m <= settings.gripper_open_m + 1e-6:
            return ActionGoal(status="aborted")
        self._end("cancelled")
        self._asked_m, self._setpoint_m = asked_m, self.gap_m()
        is_grasp = settings.gripper_needs_width and asked_m < self.gap_m()
        self._aim_m = 0.0 if is_grasp else min(max(asked_m, 0.0), settings.gripper_open_m)
        self._limit_force(max(effort, _IDLE_FORCE_N))
        goal = self._goal = ActionGoal(status="active")
        goal.cancel = lambda: self._stop("cancelled") if not goal.is_over else None
        return goal

    def control(self, duration_s: float) -> None:
        """Set the motors for the next `duration_s`."""
        step_m = 2 * _FINGER_SPEED_M_S * duration_s
        # Aiming past the stop keeps the force on a thin thing.
        aim_m = self._aim_m or -0.02
        self._setpoint_m += min(max(aim_m - self._setpoint_m, -step_m), step_m)
        self._data.ctrl[self._drives] = self._setpoint_m / 2
        is_still = abs(self._joints[0].qvel[0]) < _STILL_M_S
        self._still_s = self._still_s + duration_s if is_still and self._goal else 0.0
        if self._still_s < _STALL_S:
            return
        off_m = abs(self.gap_m() - self._asked_m)
        self.has_stalled = off_m > _REACHED_M
        if not self._settings.gripper_needs_width:
            self._end("aborted" if self.has_stalled else "succeeded")
        elif off_m <= _GRASP_EPSILON_M:
            self._end("succeeded")
        else:
            self._stop("aborted")

    def _stop(self, status: Status) -> None:
        self._aim_m = self._setpoint_m = max(self.gap_m(), 1e-6)
        self._end(status)

    def _end(self, status: Status) -> None:
        if self._goal:
            self._goal.status, self._goal, self._still_s = status, None, 0.0

    def _limit_force(self, force_n: float) -> None:
        self._model.actuator_forcerange[self._drives] = (-force_n, force_n)


class SimulatedArm:
    """The Panda or the UR5 that `settings` name.

    Attributes:
        arm: The controller of its joints.
        gripper: That of its fingers.
        description: Its URDF.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, settings: PickSettings) -> None:
        self.arm = TrajectoryController(model, data, settings)
        self.gripper = GripperController(model, data, settings)
        self.description, self._gripper_joint = (
            description_of(settings.robot),
            settings.gripper_joint,
        )

    def positions(self) -> dict[str, float]:
        """What `joint_states` says."""
        return self.arm.positions() | {self._gripper_joint: self.gripper.position()}

    def control(self, duration_s: float) -> None:
        """Set every motor for the next `duration_s`."""
        self.arm.control()
        self.gripper.control(duration_s)
