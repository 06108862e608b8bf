"""The pick sequence."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.manipulation.arm import Arm, Cancelled, Clock, HandPose
from ref_memory_ros.manipulation.footprint import vertical_range_m
from ref_memory_ros.manipulation.grasp import Grasp, choose_grasp
from ref_memory_ros.manipulation.outcome import PickCode, PickError, PickResult, Stage
from ref_memory_ros.manipulation.sighting import Look, Sighting, Survey

Feedback = Callable[[Stage], None]

_LOOK_PERIOD_S = 0.2
_MAX_CHASES = 3
_GRIP_CHECK_S = 0.3
_IN_HAND_M = 0.03


@dataclass(frozen=True)
class _Plan:
    sighting: Sighting
    grasp: Grasp
    travel_z_m: float
    """The empty hand clears everything at this height."""
    carry_z_m: float
    """So does the object that it holds."""


@dataclass
class _Request:
    feedback: Feedback | None
    cancelled: Cancelled
    stage: Stage = Stage.PLAN

    def enter(self, stage: Stage) -> None:
        self.stage = stage
        if self.feedback is not None:
            self.feedback(stage)
        self.check()

    def check(self) -> None:
        if self.cancelled():
            raise PickError(PickCode.CANCELLED, "Cancelled.")


class Picker:
    """Carries out one request at a time. Each blocks, and reports a failure in its result.

    A request's `feedback` hears of each stage as it starts. Once its `cancelled` returns True the
    arm halts where it is, and the gripper gets no further command. A request that comes during
    another ends with `BUSY`.

    Args:
        arm: The robot.
        clock: The clock of the sightings' stamps.
        settings: The gripper, the workspace, the speeds and what follows a lift.
        survey: Shows the table, so that nothing is put down on something that has taken its place.
    """

    def __init__(
        self, arm: Arm, clock: Clock, settings: PickSettings, survey: Survey = lambda: None
    ) -> None:
        self._arm = arm
        self._survey = survey
        self._clock = clock
        self._settings = settings
        self._busy = threading.Lock()
        self._taken: _Plan | None = None
        self._top_m = np.nan
        """The tallest thing in the newest sighting since the arm parked, or NaN."""

    def pick(
        self, look: Look, feedback: Feedback | None = None, cancelled: Cancelled = lambda: False
    ) -> PickResult:
        """Lift the object that `look` reports, then do what `after_lift` says."""
        return self._run(lambda request: self._pick(look, request), feedback, cancelled)

    def put_down(
        self, feedback: Feedback | None = None, cancelled: Cancelled = lambda: False
    ) -> PickResult:
        """Put the held object back where it came from, and park."""
        return self._run(self._put_down, feedback, cancelled)

    def release(
        self, feedback: Feedback | None = None, cancelled: Cancelled = lambda: False
    ) -> PickResult:
        """Open the gripper where it is, as when a person takes the object, and park."""
        return self._run(self._release, feedback, cancelled)

    def resume(
        self, feedback: Feedback | None = None, cancelled: Cancelled = lambda: False
    ) -> PickResult:
        """Finish a pick that was stopped with the object in the gripper."""
        return self._run(self._resume, feedback, cancelled)

    def home(
        self, feedback: Feedback | None = None, cancelled: Cancelled = lambda: False
    ) -> PickResult:
        """Park from wherever a stop left the hand. What it holds is put back first."""
        return self._run(self._home, feedback, cancelled)

    def _run(
        self, work: Callable[[_Request], None], feedback: Feedback | None, cancelled: Cancelled
    ) -> PickResult:
        request = _Request(feedback, cancelled)
        if not self._busy.acquire(blocking=False):
            message = "The arm is busy. Wait for it, or stop it."
            return PickResult(PickCode.BUSY, message, request.stage, self._arm.holding())
        try:
            request.enter(Stage.PLAN)
            self._arm.prepare(cancelled)
            work(request)
        except PickError as error:
            return PickResult(error.code, str(error), request.stage, self._arm.holding())
        finally:
            self._busy.release()
        return PickResult(PickCode.OK, "Done.", request.stage, self._arm.holding())

    def _pick(self, look: Look, request: _Request) -> None:
        if self._arm.holding():
            raise PickError(
                PickCode.ALREADY_HOLDING, "The gripper holds something. Put it down or release it."
            )
        self._taken = None
        sighting = self._without_hand(self._first_sighting(look))
        plan = self._plan(sighting)
        try:
            for _ in range(self._settings.retries + 1):
                sighting, plan = self._hover(look, sighting, plan, request)
                if self._grasp_and_lift(plan, request):
                    break
            else:
                raise PickError(PickCode.GRASP_MISSED, "The gripper came up empty.")
        except PickError as error:
            halted = error.code in (PickCode.CANCELLED, PickCode.ROBOT_DISABLED, PickCode.TIMEOUT)
            is_walled_in = self._top_m > self._settings.workspace_max_m[2]
            if not (halted or is_walled_in or self._arm.holding()):
                failed_at = request.stage
                self._retreat(request)
                request.stage = failed_at
            raise
        self._after_lift(plan, request)

    def _resume(self, request: _Request) -> None:
        plan = self._held_plan()
        request.enter(Stage.CLOSE)
        self._arm.close(request.cancelled)
        if not (self._arm.holding() and self._lift(plan, request)):
            raise PickError(PickCode.GRASP_MISSED, "The gripper came up empty.")
        self._after_lift(plan, request)

    def _after_lift(self, plan: _Plan, request: _Request) -> None:
        if self._settings.after_lift == "put_down":
            self._put_down(request)
        elif self._settings.after_lift == "hand_over":
            self._hand_over(plan, request)

    def _first_sighting(self, look: Look) -> Sighting:
        sighting = look()
        if sighting is None:
            raise PickError(PickCode.OBJECT_GONE, "The object is not in view.")
        age_s = self._clock.now_s() - sighting.stamp_s
        # A stamp far in the future means two clocks, and then no age can be trusted.
        if not abs(age_s) <= self._settings.max_pose_age_s:
            raise PickError(
                PickCode.STALE_POSE,
                f"The pose is {age_s:.1f} s old; max_pose_age_s is {self._settings.max_pose_age_s}."
                " Check the camera and that all nodes share a clock.",
            )
        return sighting

    def _next_sighting(self, look: Look, request: _Request) -> Sighting:
        """Wait for the target in a frame taken from now on."""
        start_s = self._clock.now_s()
        while (sighting := look()) is None or sighting.stamp_s < start_s:
            if self._clock.now_s() - start_s >= self._settings.look_timeout_s:
                if sighting is None:
                    raise PickError(PickCode.OBJECT_GONE, "The object is no longer in view.")
                age_s = self._clock.now_s() - sighting.stamp_s
                raise PickError(
                    PickCode.STALE_POSE, f"No new picture for {age_s:.1f} s. Check the camera."
                )
            self._wait(_LOOK_PERIOD_S, request)
        return sighting

    def _without_hand(self, sighting: Sighting) -> Sighting:
        above_m = vertical_range_m(sighting.target)[1] + self._settings.approach_height_m
        return sighting.without_hand(max(self._arm.pose().z_m, above_m))

    def _plan(self, sighting: Sighting) -> _Plan:
        settings, hand = self._settings, self._arm.pose()
        bottom_m, self._top_m = vertical_range_m(sighting.target)[0], sighting.top_m()
        grasp = choose_grasp(sighting.target, sighting.neighbours, settings, hand.yaw_rad)
        ceiling_m = settings.workspace_max_m[2]
        if self._top_m > ceiling_m:
            raise PickError(
                PickCode.BLOCKED,
                f"Something reaches up to z = {self._top_m:.2f} m, and the workspace ends at"
                f" {ceiling_m} m: the hand cannot pass over it.",
            )
        travel_z_m = min(self._top_m + settings.approach_height_m, ceiling_m)
        carry_z_m = min(travel_z_m + grasp.pose.z_m - bottom_m, ceiling_m)
        plan = _Plan(sighting, grasp, travel_z_m, carry_z_m)
        self._arm.check_path([*self._route(grasp.pose, travel_z_m), grasp.pose, self._lifted(plan)])
        return plan

    def _lifted(self, plan: _Plan) -> HandPose:
        z_m = plan.grasp.pose.z_m + self._settings.lift_height_m
        return plan.grasp.pose.at_height(min(z_m, self._settings.workspace_max_m[2]))

    def _route(self, goal: HandPose, z_m: float) -> list[HandPose]:
        """Up, if the hand is below `z_m`, and across to that height above `goal`."""
        hand = self._arm.pose()
        rise = [hand.at_height(z_m)] if hand.z_m < z_m - 0.005 else []
        return [*rise, goal.at_height(z_m)]

    def _travel(self, goal: HandPose, z_m: float, request: _Request) -> None:
        *rise, across = self._route(goal, z_m)
        for pose in rise:
            self._arm.move(pose, self._settings.near_speed_m_s, request.cancelled)
        self._arm.move(across, self._settings.travel_speed_m_s, request.cancelled)

    def _hover(
        self, look: Look, sighting: Sighting, plan: _Plan, request: _Request
    ) -> tuple[Sighting, _Plan]:
        """Go above the target, following it until a new frame shows it where it was."""
        for _ in range(_MAX_CHASES):
            request.enter(Stage.APPROACH)
            self._travel(plan.grasp.pose, plan.travel_z_m, request)
            request.enter(Stage.LOOK)
            latest = self._without_hand(self._next_sighting(look, request))
            latest = latest.completed_by(sighting, np.array(self._arm.pose()[:3]))
            shift_m = np.linalg.norm(latest.target.center_m - sighting.target.center_m)
            still = shift_m <= self._settings.moved_tolerance_m
            sighting = latest
            plan = self._plan(sighting)
            if still:
                return sighting, plan
        raise PickError(PickCode.STALE_POSE, "The object keeps moving. Let go of it.")

    def _grasp_and_lift(self, plan: _Plan, request: _Request) -> bool:
        arm, speed_m_s = self._arm, self._settings.near_speed_m_s
        request.enter(Stage.DESCEND)
        self._travel(plan.grasp.pose, plan.travel_z_m, request)
        arm.open(plan.grasp.opening_m, request.cancelled)
        arm.move(plan.grasp.pose, speed_m_s, request.cancelled)
        request.enter(Stage.CLOSE)
        self._taken = plan
        arm.close(request.cancelled)
        if not arm.holding():
            arm.open(plan.grasp.opening_m, request.cancelled)
            return False
        return self._lift(plan, request)

    def _lift(self, plan: _Plan, request: _Request) -> bool:
        request.enter(Stage.LIFT)
        if self._arm.pose().z_m < (lifted := self._lifted(plan)).z_m - 0.005:
            self._arm.move(lifted, self._settings.near_speed_m_s, request.cancelled)
        request.enter(Stage.CHECK)
        self._wait(_GRIP_CHECK_S, request)
        return self._arm.holding()

    def _hand_over(self, plan: _Plan, request: _Request) -> None:
        request.enter(Stage.HAND_OVER)
        offer = HandPose(*self._settings.hand_over_position_m, self._arm.pose().yaw_rad)
        self._travel(offer, max(plan.carry_z_m, offer.z_m), request)
        self._arm.move(offer, self._settings.near_speed_m_s, request.cancelled)
        if not self._arm.holding():
            raise PickError(PickCode.GRASP_MISSED, "The object slipped out on the way.")

    def _held_plan(self) -> _Plan:
        if self._taken is None or not self._arm.holding():
            raise PickError(
                PickCode.NOT_HOLDING,
                "The gripper holds nothing from a known place. Use release to open it.",
            )
        return self._taken

    def _put_down(self, request: _Request) -> None:
        plan = self._held_plan()
        request.enter(Stage.PUT_DOWN)
        place = plan.grasp.pose
        if self._arm.pose().z_m > place.z_m + _IN_HAND_M:
            self._check_place(plan.sighting, request)
        if np.hypot(*np.subtract(self._arm.pose()[:2], place[:2])) > 0.01:
            self._travel(place, plan.carry_z_m, request)
        self._arm.move(place, self._settings.near_speed_m_s, request.cancelled)
        self._arm.open(plan.grasp.opening_m, request.cancelled)
        self._retreat(request)

    def _check_place(self, before: Sighting, request: _Request) -> None:
        start_s = self._clock.now_s()
        while (seen := self._survey()) and seen[1] < start_s:
            if self._clock.now_s() - start_s >= self._settings.look_timeout_s:
                raise PickError(
                    PickCode.STALE_POSE, "No new picture shows its place. Check the camera."
                )
            self._wait(_LOOK_PERIOD_S, request)
        hand_m = np.array(self._arm.pose()[:3])
        loose = [each for each in (seen[0] if seen else []) if each.distance_m(hand_m) > _IN_HAND_M]
        if any(map(before.is_displaced_by, loose)):
            raise PickError(PickCode.BLOCKED, "Something stands in its place. Move that first.")

    def _release(self, request: _Request) -> None:
        self._arm.open(self._settings.gripper_open_m, request.cancelled)
        self._retreat(request)

    def _home(self, request: _Request) -> None:
        if self._arm.holding():
            self._put_down(request)
            return
        if self._taken:  # The fingers may have been stopped against the object.
            self._arm.open(self._taken.grasp.opening_m, request.cancelled)
        self._retreat(request)

    def _retreat(self, request: _Request) -> None:
        request.enter(Stage.RETREAT)
        self._taken = None
        settings, hand = self._settings, self._arm.pose()
        clear_z_m = self._top_m + settings.approach_height_m
        if np.isnan(clear_z_m):
            clear_z_m = hand.z_m + settings.lift_height_m
        clear_z_m = min(clear_z_m, settings.workspace_max_m[2])
        if hand.z_m < clear_z_m:
            self._arm.move(hand.at_height(clear_z_m), settings.near_speed_m_s, request.cancelled)
        self._arm.park(request.cancelled)
        self._top_m = np.nan

    def _wait(self, duration_s: float, request: _Request) -> None:
        self._clock.sleep(duration_s)
        request.check()
        self._arm.check()
