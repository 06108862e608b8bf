"""The Baxter driver: an `Arm` on top of Baxter's topics, real or simulated."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from ref_memory_ros.core.settings.arm import DriverSettings
from ref_memory_ros.manipulation.arm import Cancelled, Clock, Trajectory
from ref_memory_ros.manipulation.drivers.baxter_link import BaxterLink, GripperState, JointState
from ref_memory_ros.manipulation.outcome import PickCode, PickError, raise_if
from ref_memory_ros.manipulation.planning.urdf import BAXTER, resolve

_DWELL_S = 0.1
_DEAD_ZONE_PERCENT = 3.0
_RESEND_S, _STROKE_S = 0.25, 0.5


class _Status(NamedTuple):
    joints: JointState
    gripper: GripperState


class BaxterArm:
    """One arm and its electric gripper. It never enables the robot: a person does that.

    Every method but `holding` raises `PickError`: with `ROBOT_DISABLED` if the robot is stopped or
    off, with `TIMEOUT` if it is silent or obstructed, and with `CANCELLED` once `cancelled` returns
    True. A move that fails halts the arm.

    Args:
        link: The robot's topics for this arm.
        clock: The clock that stamps the link's states.
        settings: The side, the gripper's measures, and the limits on speed and time.
    """

    def __init__(self, link: BaxterLink, clock: Clock, settings: DriverSettings) -> None:
        self._link = link
        self._clock = clock
        self._settings = settings
        self._sequence = 0

    def prepare(self, cancelled: Cancelled) -> None:
        """Wait for the robot's state, then calibrate the gripper if it needs it."""
        deadline_s = self._clock.now_s() + self._settings.settle_timeout_s
        while self._silent_topics() and self._clock.now_s() < deadline_s and not cancelled():
            self._clock.sleep(1 / self._settings.command_rate_hz)
        raise_if(cancelled)
        # The fingers may still be closing on an object, for a command that was never echoed.
        self._wait(lambda: not self._status().gripper.moving, "The gripper's move", cancelled)
        gripper = self._status().gripper
        if gripper.gripping:
            return
        if gripper.error:
            self._command_gripper("reset", {}, lambda state: not state.error, cancelled)
        if not self._status().gripper.calibrated:
            self._command_gripper("calibrate", {}, lambda state: state.calibrated, cancelled)
        parameters = {
            "velocity": 50.0,
            "moving_force": 40.0,
            "holding_force": self._settings.grip_force_percent,
            "dead_zone": _DEAD_ZONE_PERCENT,
        }
        self._command_gripper("configure", parameters, lambda _: True, cancelled)

    def urdf(self) -> str:
        """Baxter's description from `example-robot-data`, since the bridge carries none."""
        return _description()

    def joint_positions(self) -> Mapping[str, float]:
        """Where the joints of both arms are."""
        joints = self._status().joints
        own = zip(self._settings.joint_names, joints.angles_rad.tolist(), strict=True)
        return {**joints.others, **dict(own)}

    def holding(self) -> bool:
        """Whether the gripper last reported an object."""
        gripper = self._link.gripper_state()
        return gripper is not None and gripper.gripping

    def open(self, gap_m: float, cancelled: Cancelled) -> None:
        """Set the gap between the fingers, as near to `gap_m` as their stroke allows."""
        closed_m, open_m = self._settings.gripper_closed_m, self._settings.gripper_open_m
        percent = float(np.clip(100 * (gap_m - closed_m) / (open_m - closed_m), 0, 100))

        start_s = self._clock.now_s()

        def arrived(state: GripperState) -> bool:
            # baxter_bridge leaves the position out, and the echo may come before `moving` does.
            return not state.gripping and abs(self._clock.now_s() - start_s) >= _STROKE_S

        self._command_gripper("go", {"position": percent}, arrived, cancelled)

    def close(self, width_m: float, cancelled: Cancelled) -> None:
        """Close until the fingers grip or miss. It sends `go`, as Rethink's own SDK does."""

        def ended(state: GripperState) -> bool:
            return state.gripping or state.missed

        self._command_gripper("go", {"position": 0.0}, ended, cancelled)

    def follow(self, trajectory: Trajectory, cancelled: Cancelled) -> None:
        """Stream the trajectory as position commands."""
        settings, angles_at = self._settings, trajectory.interpolant()
        duration_s = float(trajectory.times_s[-1])
        period_s = 1 / settings.command_rate_hz
        # Sent with every move: the bridge opens topics on demand and loses what came before.
        self._link.set_speed_ratio(settings.speed_ratio)
        self._link.set_command_timeout(settings.command_timeout_s)
        elapsed_s, last_s = 0.0, self._clock.now_s()

        def advance() -> bool:
            nonlocal elapsed_s, last_s
            now_s = self._clock.now_s()
            # After a stall on this computer the path resumes; catching up would cut a corner.
            elapsed_s, last_s = elapsed_s + float(np.clip(now_s - last_s, 0, 3 * period_s)), now_s
            command_rad = angles_at(elapsed_s)
            lag_rad = float(np.abs(command_rad - self._status().joints.angles_rad).max())
            if lag_rad > settings.max_lag_rad:
                raise PickError(
                    PickCode.TIMEOUT,
                    f"The arm is {lag_rad:.2f} rad behind its command. Is something in its way?",
                )
            self._link.command_joints(command_rad)
            return elapsed_s >= duration_s + _DWELL_S and lag_rad <= settings.joint_tolerance_rad

        try:
            self._wait(advance, "The arm's move", cancelled, duration_s)
        except PickError:
            self._halt()
            raise

    def _halt(self) -> None:
        # Old angles would send the arm back; without new ones, its command timeout stops it.
        joints = self._link.joint_state()
        if joints is not None and not self._silent_topics():
            self._link.command_joints(joints.angles_rad)

    def _command_gripper(
        self,
        command: str,
        args: Mapping[str, float],
        done: Callable[[GripperState], bool],
        cancelled: Cancelled,
    ) -> None:
        """Repeat the command until the state echoes its number, then wait for its effect.

        A cancel ends the repeats but not the wait: the fingers go on, and `holding` must say how
        they ended.
        """
        last = max(self._sequence, self._status().gripper.command_sequence)
        self._sequence = last % 0x7FFFFFFF + 1
        sent_s = -np.inf

        def finished() -> bool:
            nonlocal sent_s
            state = self._status().gripper
            if state.command_sequence == self._sequence:
                return not state.moving and done(state)
            if self._clock.now_s() - sent_s < _RESEND_S:
                return False
            # Rethink's SDK accepts 0 too: a gripper need not echo the number.
            if np.isfinite(sent_s) and state.command_sequence == 0 and done(state):
                return not state.moving
            raise_if(cancelled)
            self._link.command_gripper(command, args, self._sequence)
            sent_s = self._clock.now_s()
            return False

        self._wait(finished, f"The gripper's '{command}'", lambda: False)
        raise_if(cancelled)

    def _wait(
        self, done: Callable[[], bool], what: str, cancelled: Cancelled, expected_s: float = 0.0
    ) -> None:
        allowed_s = expected_s + self._settings.settle_timeout_s
        start_s = self._clock.now_s()
        raise_if(cancelled)
        while not done():
            if abs(self._clock.now_s() - start_s) > allowed_s:
                raise PickError(
                    PickCode.TIMEOUT,
                    f"{what} did not end within {allowed_s:.1f} s. Is something in its way?",
                )
            self._clock.sleep(1 / self._settings.command_rate_hz)
            raise_if(cancelled)

    def _silent_topics(self) -> list[str]:
        link, side = self._link, self._settings.side
        states = {
            "/robot/state": link.robot_state(),
            "/robot/joint_states": link.joint_state(),
            f"/robot/end_effector/{side}_gripper/state": link.gripper_state(),
        }
        now_s, limit_s = self._clock.now_s(), self._settings.silence_timeout_s
        return [
            topic
            for topic, state in states.items()
            if state is None or abs(now_s - state.stamp_s) > limit_s
        ]

    def _status(self) -> _Status:
        """The watchdog: every use of the robot's state passes here."""
        silent, link = self._silent_topics(), self._link
        robot, joints, gripper = link.robot_state(), link.joint_state(), link.gripper_state()
        if silent or robot is None or joints is None or gripper is None:
            raise PickError(
                PickCode.TIMEOUT,
                f"Nothing on {', '.join(silent)} for {self._settings.silence_timeout_s} s or more."
                " Check the robot and baxter_bridge.",
            )
        if robot.stopped:
            raise PickError(
                PickCode.ROBOT_DISABLED,
                "The emergency stop is on. Release it, then reset and enable the robot.",
            )
        if robot.error or not robot.enabled:
            fault = "reports an error. Reset and enable it" if robot.error else "is off. Enable it"
            raise PickError(PickCode.ROBOT_DISABLED, f"The robot {fault}.")
        return _Status(joints, gripper)


@cache
def _description() -> str:
    return resolve(BAXTER).read_text(encoding="utf-8")
