"""The firmware of Baxter's electric gripper."""

from collections.abc import Mapping

import mujoco
import numpy as np

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.arm import Side
from ref_memory_ros.manipulation.drivers.baxter_link import GripperState
from ref_memory_ros.sim.baxter_model import FINGER_FORCE_N, FINGER_TRAVEL_M, finger_joints

_COMMANDS = (
    "calibrate",
    "clear_calibration",
    "configure",
    "reset",
    "go",
    "grip",
    "release",
    "stop",
)
_TOP_SPEED_PERCENT_S = 400.0
_STILL_PERCENT_S = 8.0
_STILL_FOR_S = 0.08


class SimulatedGripper:
    """The gripper on one `side` of the model. It ignores moves until it has been calibrated.

    Positions are per cent of the stroke, where 0 is closed.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, side: Side) -> None:
        self._model, self._data = model, data
        self._joint = data.joint(finger_joints(side)[0])
        self._drives = [model.actuator(name).id for name in finger_joints(side)]
        model.actuator_forcelimited[self._drives] = True
        self._parameters = {
            "velocity": 50.0,
            "moving_force": 40.0,
            "holding_force": 30.0,
            "dead_zone": 5.0,
        }
        self._goal_percent = self._setpoint_percent = 0.0
        self._calibrated = self._calibrating = self._gripping = False
        self._still_s = _STILL_FOR_S
        self._sequence = 0

    def command(self, command: str, args: Mapping[str, float], sequence: int = 0) -> None:
        """Take an `EndEffectorCommand`.

        Args:
            command: `calibrate`, `clear_calibration`, `configure`, `reset`, `go`, `grip`, `release`
                or `stop`.
            args: Values in per cent: `position` for `go`, and any of `velocity`, `moving_force`,
                `holding_force` and `dead_zone` for `configure`.
            sequence: The command's number, which `state` then reports.

        Raises:
            InputError: The command is unknown, a value is no finite number, or `go` has no
                position.
        """
        if command not in _COMMANDS:
            raise InputError(f"The gripper has no command {command!r}; use one of {_COMMANDS}.")
        if not all(isinstance(v, int | float) and np.isfinite(v) for v in args.values()):
            raise InputError(f"The gripper's arguments must be finite numbers, not {dict(args)}.")
        if command == "go" and "position" not in args:
            raise InputError("The gripper's 'go' needs a position from 0 to 100.")
        self._sequence = sequence
        percents = {key: float(np.clip(value, 0, 100)) for key, value in args.items()}
        if command == "configure":
            self._parameters.update({k: v for k, v in percents.items() if k in self._parameters})
        elif command == "calibrate":
            self._calibrated, self._calibrating = False, True
            self._go(100.0)
        elif command == "clear_calibration":
            self._calibrated = False
        elif command == "stop" and not self._gripping:
            self._go(self.position_percent())
        elif command in ("go", "grip", "release") and self._calibrated:
            self._go({"grip": 0.0, "release": 100.0}.get(command, percents.get("position", 0.0)))

    def state(self) -> GripperState:
        """What its `state` topic says through baxter_bridge, which leaves the position out."""
        moving, position = self._moving(), self.position_percent()
        closed = max(position, self._goal_percent) <= self._parameters["dead_zone"]
        return GripperState(
            stamp_s=self._data.time,
            calibrated=self._calibrated,
            moving=moving,
            gripping=self._gripping,
            missed=self._calibrated and closed and not moving,
            error=False,
            command_sequence=self._sequence,
        )

    def control(self, duration_s: float) -> None:
        """Set the motor for the next `duration_s`."""
        parameters = self._parameters
        step = _TOP_SPEED_PERCENT_S * parameters["velocity"] / 100 * duration_s
        self._setpoint_percent += min(max(self._goal_percent - self._setpoint_percent, -step), step)
        still = abs(self._joint.qvel[0]) / FINGER_TRAVEL_M * 100 < _STILL_PERCENT_S
        arrived = abs(self._setpoint_percent - self._goal_percent) < 1e-6
        self._still_s = self._still_s + duration_s if still and arrived else 0.0
        held_open = self.position_percent() - self._goal_percent > parameters["dead_zone"]
        self._gripping = held_open and (self._gripping or not self._moving())
        if self._calibrating and not self._moving():
            self._calibrated, self._calibrating = True, False
        force_percent = parameters["holding_force" if self._gripping else "moving_force"]
        force_n = FINGER_FORCE_N * force_percent / 100
        self._model.actuator_forcerange[self._drives] = (-force_n, force_n)
        offset_m = FINGER_TRAVEL_M * self._setpoint_percent / 100
        self._data.ctrl[self._drives] = (offset_m, -offset_m)

    def _go(self, percent: float) -> None:
        if percent > self._setpoint_percent and self._gripping:
            self._setpoint_percent = min(percent, self.position_percent())
        self._goal_percent, self._still_s = percent, 0.0

    def _moving(self) -> bool:
        return self._still_s < _STILL_FOR_S

    def position_percent(self) -> float:
        """How far the fingers are open, from 0 to 100."""
        return min(max(float(self._joint.qpos[0]) / FINGER_TRAVEL_M * 100, 0.0), 100.0)
