"""The driver for any arm behind ros2_control's trajectory and gripper actions."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np

from ref_memory_ros.core.settings.arm import DriverSettings
from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.arm import Cancelled, Clock, Trajectory
from ref_memory_ros.manipulation.drivers.control_link import ActionGoal, ControlLink, Tolerances
from ref_memory_ros.manipulation.outcome import PickCode, PickError, raise_if

_THINNEST_M, _GAP_TOLERANCE_M = 0.0015, 0.004
_STILL_M, _STILL_RAD, _STILL_S = 0.0003, 0.002, 0.15
_CONFIRM_S, _SLOW_START_S = 1.0, 0.5
_ERRORS = {
    -1: "the goal was invalid, or another one replaced it",
    -2: "it has other joints than arm_joints",
    -3: "the goal was too old",
    -4: "the arm fell behind its path",
    -5: "the arm did not reach its goal",
}


class Ros2ControlArm:
    """One arm and its gripper. It never activates a controller: the robot's own launch does that.

    Every method but `holding` raises `PickError`: with `REJECTED` or `ABORTED` as the controller
    says, with `TIMEOUT` if that is silent or the arm makes no headway, and with `CANCELLED` once
    `cancelled` returns True. A move that fails cancels its goal, and waits for the arm to stand.

    Args:
        link: The robot's topics and actions.
        clock: The clock that stamps the link's readings.
        settings: The joints, the gripper's units, and the limits on time.
    """

    def __init__(self, link: ControlLink, clock: Clock, settings: DriverSettings) -> None:
        self._link, self._clock, self._settings = link, clock, settings
        self._has_closed: bool | None = None
        """Whether the last gripper command was to grip. None before the first."""

    def prepare(self, cancelled: Cancelled) -> None:
        """Wait for the description, the joints' positions and both actions."""
        link, start_s = self._link, self._clock.now_s()
        while missing := [
            *["robot_description"] * (link.description() is None),
            *(f"{name} on joint_states" for name in self._silent_joints()),
            *link.unserved(),
        ]:
            if abs(self._clock.now_s() - start_s) > self._settings.settle_timeout_s:
                message = f"Not heard: {', '.join(missing)}. Run `ref-memory doctor` with --arm."
                raise PickError(PickCode.TIMEOUT, message)
            self._tick(cancelled)

    def urdf(self) -> str:
        """The URDF on `robot_description`."""
        return self._link.description() or ""

    def joint_positions(self) -> Mapping[str, float]:
        """Where the joints are. It is the watchdog too: every use of their state passes here."""
        if silent := self._silent_joints():
            raise PickError(
                PickCode.TIMEOUT,
                f"Nothing of {', '.join(silent)} on joint_states for"
                f" {self._settings.silence_timeout_s} s or more. Check the robot's driver.",
            )
        return {name: each.position for name, each in self._link.joints().items()}

    def holding(self) -> bool:
        """Whether something keeps closed fingers apart.

        Controllers disagree on how a grip ends, some calling it a stall and an abort, so only the
        fingers' position is believed. Before the first command, half-open fingers may hold a thing.
        """
        settings = self._settings
        if self._has_closed is False or settings.gripper_joint not in self._link.joints():
            return False
        gap_m = self._gap_m()
        widest_m = settings.gripper_open_m - (_THINNEST_M if self._has_closed else _GAP_TOLERANCE_M)
        return bool(settings.gripper_closed_m + _THINNEST_M < gap_m < widest_m)

    def follow(self, trajectory: Trajectory, cancelled: Cancelled) -> None:
        """Send the trajectory as one goal, and watch the arm until it has ended."""
        settings = self._settings
        raise_if(cancelled)
        limits = settings.max_lag_rad, settings.joint_tolerance_rad, settings.settle_timeout_s
        goal = self._link.send_trajectory(trajectory, Tolerances(*limits))
        try:
            # A pendant may slow the arm at will, so the limit is on standing still.
            moved_s, last_rad = self._clock.now_s(), self._angles_rad()
            while not goal.is_over:
                self._tick(cancelled)
                if np.abs((now_rad := self._angles_rad()) - last_rad).max() > _STILL_RAD:
                    moved_s, last_rad = self._clock.now_s(), now_rad
                elif abs(self._clock.now_s() - moved_s) > settings.settle_timeout_s + 1:
                    message = f"The arm stands still, and {settings.trajectory_action} is silent."
                    raise PickError(PickCode.TIMEOUT, message)
            self._check(goal)
            self._await(lambda: self._is_at(trajectory.angles_rad[-1]), "The arm's move", cancelled)
        except PickError as error:
            if not self._halt(goal):
                warning = "The controller has not confirmed the halt: use the emergency stop."
                raise PickError(error.code, f"{error} {warning}") from error
            raise
        finally:
            if not goal.is_over:  # As after Ctrl-C, which must not leave the path running.
                goal.cancel()

    def open(self, gap_m: float, cancelled: Cancelled) -> None:
        """Set the gap between the fingers, as near to `gap_m` as their stroke allows."""
        settings = self._settings
        gap_m = min(max(gap_m, settings.gripper_closed_m), settings.gripper_open_m)
        raise_if(cancelled)
        if self.holding():  # The thing may be wider than it looked.
            gap_m = max(gap_m, min(self._gap_m() + _GAP_TOLERANCE_M, settings.gripper_open_m))
        elif settings.gripper_needs_width and gap_m < self._gap_m():
            if self._gap_m() - gap_m < 0.001:
                self._has_closed = False
                return
            # Such a gripper takes every narrowing for a grasp, and closes all the way.
            self._move_fingers(settings.gripper_closed_m)
        self._move_fingers(gap_m)
        if self._gap_m() < gap_m - _GAP_TOLERANCE_M:
            message = f"The gripper opened to {self._gap_m() * 1e3:.0f} of {gap_m * 1e3:.0f} mm."
            raise PickError(PickCode.ABORTED, f"{message} Is something in its way?")
        self._has_closed = False
        raise_if(cancelled)

    def close(self, width_m: float, cancelled: Cancelled) -> None:
        """Close until the fingers grip or meet. A cancel waits for that, so `holding` is true."""
        settings = self._settings
        raise_if(cancelled)
        is_holding, self._has_closed = self.holding(), True
        if not settings.gripper_needs_width:
            self._move_fingers(settings.gripper_closed_m)
        elif (is_holding or self._move_fingers(width_m).status != "succeeded") and self.holding():
            # The fingers have found the true width, which must be asked for if they are to press.
            self._move_fingers(self._gap_m() - _THINNEST_M)
        raise_if(cancelled)

    def _move_fingers(self, gap_m: float) -> ActionGoal:
        settings = self._settings
        stroke_m = settings.gripper_open_m - settings.gripper_closed_m
        span = settings.gripper_open_position - settings.gripper_closed_position
        position = (
            settings.gripper_closed_position + span * (gap_m - settings.gripper_closed_m) / stroke_m
        )
        before_m = self._gap_m()
        goal = self._link.send_gripper(position, settings.gripper_effort)
        self._await(lambda: goal.is_over, f"The goal for {settings.gripper_action}", lambda: False)
        if goal.status == "rejected":
            message = f"{settings.gripper_action} rejected the goal. Is the gripper active?"
            raise PickError(PickCode.REJECTED, message)
        # A short `stall_timeout` can end the goal before the fingers have started.
        if abs(self._gap_m() - before_m) < _STILL_M and abs(gap_m - before_m) > _THINNEST_M:
            self._clock.sleep(_SLOW_START_S)
        self._stand_still(lambda: np.array([self._gap_m()]), _STILL_M)
        return goal

    def _check(self, goal: ActionGoal) -> None:
        action = self._settings.trajectory_action
        if goal.status == "rejected":
            message = f"{action} rejected the path. Is the controller active, with these joints?"
            raise PickError(PickCode.REJECTED, message)
        if goal.status != "succeeded" or goal.error_code:
            reason = _ERRORS.get(goal.error_code, f"it was {goal.status}")
            message = f"{action} gave up: {reason}. {goal.error_string}"
            raise PickError(PickCode.ABORTED, message.strip())

    def _halt(self, goal: ActionGoal) -> bool:
        """Whether the goal is known to be over."""
        if not goal.is_over:
            goal.cancel()
        with suppress(PickError):  # Its time may have stopped, or its joints be silent.
            start_s = self._clock.now_s()
            while not goal.is_over and abs(self._clock.now_s() - start_s) < _CONFIRM_S:
                self._tick(lambda: False)
            self._stand_still(self._angles_rad, _STILL_RAD)
        return goal.is_over

    def _stand_still(self, read: Callable[[], Floats], tolerance: float) -> None:
        for _ in range(int(self._settings.settle_timeout_s / _STILL_S) + 1):
            before = read()
            self._clock.sleep(_STILL_S)
            if np.abs(read() - before).max() < tolerance:
                return

    def _await(self, done: Callable[[], bool], what: str, cancelled: Cancelled) -> None:
        start_s, allowed_s = self._clock.now_s(), self._settings.settle_timeout_s
        while not done():
            if abs(self._clock.now_s() - start_s) > allowed_s:
                raise PickError(PickCode.TIMEOUT, f"{what} did not end within {allowed_s:g} s.")
            self._tick(cancelled)
            self.joint_positions()

    def _tick(self, cancelled: Cancelled) -> None:
        self._clock.sleep(1 / self._settings.command_rate_hz)
        raise_if(cancelled)

    def _is_at(self, angles_rad: Floats) -> bool:
        """A continuous joint may report its angle within one turn."""
        off_rad = (self._angles_rad() - angles_rad + np.pi) % (2 * np.pi) - np.pi
        return bool(np.abs(off_rad).max() <= self._settings.joint_tolerance_rad)

    def _angles_rad(self) -> Floats:
        positions = self.joint_positions()
        return np.array([positions[name] for name in self._settings.joint_names])

    def _gap_m(self) -> float:
        settings = self._settings
        closed, opened = settings.gripper_closed_position, settings.gripper_open_position
        share = (self._link.joints()[settings.gripper_joint].position - closed) / (opened - closed)
        closed_m = settings.gripper_closed_m
        return closed_m + share * (settings.gripper_open_m - closed_m)

    def _silent_joints(self) -> list[str]:
        settings, joints, now_s = self._settings, self._link.joints(), self._clock.now_s()
        return [
            name
            for name in (*settings.joint_names, settings.gripper_joint)
            if name not in joints or abs(now_s - joints[name].stamp_s) > settings.silence_timeout_s
        ]
