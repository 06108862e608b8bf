"""The front door of manipulation: pick, place, put down, release, resume and go home."""

import threading
from collections.abc import Callable

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.manipulation.arm import Arm, Cancelled, Clock
from ref_memory_ros.manipulation.guarded_arm import GuardedArm
from ref_memory_ros.manipulation.outcome import PickCode, PickError, PickResult, Stage
from ref_memory_ros.manipulation.placing import Goal, Load, Placer, leave
from ref_memory_ros.manipulation.planning.collision import Hand
from ref_memory_ros.manipulation.plans import release_gap_m
from ref_memory_ros.manipulation.request import Feedback, Request
from ref_memory_ros.manipulation.sighting import Destination, Look, Scan
from ref_memory_ros.manipulation.taking import Taker

_HALTS = {
    PickCode.CANCELLED,
    PickCode.ROBOT_DISABLED,
    PickCode.HAND_NEAR,
    PickCode.REJECTED,
    PickCode.ABORTED,
    PickCode.TIMEOUT,
}
"""After these the arm stays where it is."""


class Picker:
    """Carries out one request at a time. Each blocks, and reports a failure in its result.

    A request's `feedback` hears of each stage as it starts. Once its `cancelled` returns True the
    arm halts where it is, and the gripper gets no further command. A request that comes during
    another ends with `BUSY`.

    Args:
        arm: The robot.
        clock: The clock of the sightings' and scans' stamps.
        settings: The robot's measures, the workspace, the speeds and what follows a lift.
        scan: Shows all that the depth camera sees. Without it, the arm keeps clear only of the
            boxes in its sightings, and cannot see a hand come near.
    """

    def __init__(
        self, arm: Arm, clock: Clock, settings: PickSettings, scan: Scan = lambda: None
    ) -> None:
        self._arm, self._clock, self._settings = arm, clock, settings
        self._guarded = GuardedArm(arm, clock, settings, scan)
        self._taker, self._placer = Taker(arm, self._guarded, settings), Placer(arm, self._guarded)
        self._busy = threading.Lock()
        self._destination: Destination | None = None
        """Where the last pick or place was to end, for `resume`."""

    def pick(
        self, look: Look, feedback: Feedback | None = None, cancelled: Cancelled = lambda: False
    ) -> PickResult:
        """Lift the object that `look` reports, then do what `after_lift` says."""
        return self._run(lambda request: self._fetch(look, None, request), feedback, cancelled)

    def place(
        self,
        destination: Destination,
        look: Look | None = None,
        feedback: Feedback | None = None,
        cancelled: Cancelled = lambda: False,
    ) -> PickResult:
        """Put an object somewhere, and park. For a person, it is offered and stays in the gripper.

        Args:
            destination: Where it is to go.
            look: Shows the object, which is picked only if there is room for it at the destination.
                With None, the object is the one that is held.
            feedback: Hears of each stage.
            cancelled: Halts the arm.
        """
        return self._run(lambda it: self._fetch(look, destination, it), feedback, cancelled)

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
        """Finish a pick or a place that was stopped with the object in the gripper."""
        return self._run(self._resume, feedback, cancelled)

    def home(
        self, feedback: Feedback | None = None, cancelled: Cancelled = lambda: False
    ) -> PickResult:
        """Park from wherever a stop left the hand. What it holds is put back first."""
        return self._run(self._home, feedback, cancelled)

    def _run(
        self, work: Callable[[Request], None], feedback: Feedback | None, cancelled: Cancelled
    ) -> PickResult:
        if not self._busy.acquire(blocking=False):
            message = "The arm is busy. Wait for it, or stop it."
            return PickResult(PickCode.BUSY, message, Stage.PLAN, self._arm.holding())
        request = Request(self._guarded, self._clock, self._settings, feedback, cancelled)
        code, message = PickCode.OK, "Done."
        try:
            request.enter(Stage.PLAN)
            self._guarded.prepare(cancelled)
            work(request)
        except PickError as error:
            code, message = error.code, str(error)
        finally:
            self._busy.release()
        planning_s = self._guarded.planning_s
        return PickResult(code, message, request.stage, self._arm.holding(), planning_s)

    def _fetch(self, look: Look | None, destination: Destination | None, request: Request) -> None:
        if look and self._arm.holding():
            message = "The gripper holds something. Put it down or release it."
            raise PickError(PickCode.ALREADY_HOLDING, message)
        if not look:
            self._held()
        goal = _goal(destination, request)
        self._destination = destination
        try:
            self._finish(
                self._taker.take(look, request, goal) if look else self._held(), goal, request
            )
        except PickError as error:
            failed_at = request.stage
            is_out = failed_at not in (Stage.PLAN, Stage.RETREAT)
            if is_out and error.code not in _HALTS and not self._arm.holding():
                # The first failure is the one to report, unless this one halts the arm.
                try:
                    self._retreat(request)
                except PickError as second:
                    if second.code in _HALTS:
                        raise
                request.stage = failed_at
            raise

    def _resume(self, request: Request) -> None:
        load = self._held()
        self._guarded.survey()
        if not self._taker.grip_and_lift(load, request):
            raise PickError(PickCode.GRASP_MISSED, "The gripper came up empty.")
        self._finish(load, _goal(self._destination, request), request)

    def _finish(self, load: Load, goal: Goal | None, request: Request) -> None:
        if goal:
            self._placer.place(load, goal, request)
            self._retreat(request, release_gap_m(load.grasp))
        elif self._destination or self._settings.after_lift == "hand_over":
            self._placer.offer(load, request)
        elif self._settings.after_lift == "put_down":
            self._put_down(request)

    def _held(self) -> Load:
        if self._taker.load is None or not self._arm.holding():
            message = "The gripper holds nothing from a known place. Use release to open it."
            raise PickError(PickCode.NOT_HOLDING, message)
        return self._taker.load

    def _put_down(self, request: Request) -> None:
        load = self._held()
        self._placer.put_back(load, request)
        self._retreat(request, release_gap_m(load.grasp))

    def _release(self, request: Request) -> None:
        self._arm.open(self._settings.gripper_open_m, request.cancelled)
        self._retreat(request)

    def _home(self, request: Request) -> None:
        if self._arm.holding():
            self._put_down(request)
            return
        if load := self._taker.load:  # The fingers may have been stopped against the object.
            self._arm.open(load.grasp.opening_m, request.cancelled)
        self._retreat(request)

    def _retreat(self, request: Request, gap_m: float | None = None) -> None:
        """Back out with the fingers this far apart, park, and open them fully."""
        guarded, wide_m = self._guarded, self._settings.gripper_open_m
        self._taker.let_go()
        request.enter(Stage.RETREAT)
        if not guarded.is_watching:
            guarded.survey()
        obstacles = guarded.surroundings.obstacles(self._taker.standing)
        leave(guarded, obstacles, Hand(gap_m or wide_m))
        with guarded.planner(obstacles) as planner:
            route_rad = planner.to_rest(Hand(wide_m))
        guarded.travel(route_rad)
        self._taker.standing = None
        self._arm.open(wide_m, request.cancelled)


def _goal(destination: Destination | None, request: Request) -> Goal | None:
    return Goal(destination, request) if destination and destination.relation != "person" else None
