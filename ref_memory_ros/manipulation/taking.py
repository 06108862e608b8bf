"""The steps that take a thing off the table."""

import itertools
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Box3D
from ref_memory_ros.manipulation.arm import Arm
from ref_memory_ros.manipulation.grasp import Grasp, grasps
from ref_memory_ros.manipulation.guarded_arm import GuardedArm
from ref_memory_ros.manipulation.outcome import PickCode, PickError, Stage
from ref_memory_ros.manipulation.placing import Goal, Load, leave
from ref_memory_ros.manipulation.planning.collision import Hand
from ref_memory_ros.manipulation.plans import Reach
from ref_memory_ros.manipulation.request import Request
from ref_memory_ros.manipulation.sighting import Look, Sighting

_MAX_CHASES, _GRIP_CHECK_S = 3, 0.3


@dataclass(frozen=True, eq=False)
class _Plan:
    sighting: Sighting
    grasp: Grasp
    reach: Reach


class Taker:
    """Picks things up. Its methods raise `PickError`.

    Args:
        arm: The driver, for its gripper.
        guarded: The same arm, for its moves.
        settings: The gripper's measures, and how often to try.

    Attributes:
        load: What the fingers last closed on. It is None once they are known to be empty.
        standing: The thing that the hand went for, for as long as it has not been lifted.
    """

    def __init__(self, arm: Arm, guarded: GuardedArm, settings: PickSettings) -> None:
        self._arm, self._guarded, self._settings = arm, guarded, settings
        self.load: Load | None = None
        self.standing: Box3D | None = None

    def take(self, look: Look, request: Request, goal: Goal | None) -> Load:
        """Lift the thing that `look` shows, by a grasp from which it can be set down at `goal`."""
        self.let_go()
        sighting = request.recent_sighting(look, "object")
        self._guarded.expected = [sighting.target]
        self._guarded.survey()
        plan = self._plan(sighting, goal)
        for attempt in range(self._settings.retries + 1):
            if attempt:
                plan = self._plan(plan.sighting, goal)
            plan = self._hover(look, plan, request, goal)
            request.enter(Stage.DESCEND)
            self._arm.open(plan.grasp.opening_m, request.cancelled)
            self._guarded.creep(plan.reach.line_rad)
            self.load = load = Load(plan.sighting.target, plan.grasp)
            if self.grip_and_lift(load, request):
                return load
            self.let_go()
            self._arm.open(plan.grasp.opening_m, request.cancelled)
        raise PickError(PickCode.GRASP_MISSED, "The gripper came up empty.")

    def grip_and_lift(self, load: Load, request: Request) -> bool:
        """Close the fingers where they are and rise. False if they hold nothing."""
        guarded = self._guarded
        request.enter(Stage.CLOSE)
        guarded.carry(load.thing, load.grasp.pose)
        guarded.surroundings.forget_points(load.thing)
        self._arm.close(load.grasp.width_m, request.cancelled)
        if not self._arm.holding():
            return False
        request.enter(Stage.LIFT)
        with guarded.planner(guarded.surroundings.obstacles(load.thing, is_held=True)) as planner:
            path_rad = planner.lift(load.grasp, guarded.angles_rad())
        if path_rad is None:
            raise PickError(PickCode.BLOCKED, "There is no room to lift it.")
        guarded.creep(path_rad)
        self.standing = None
        request.enter(Stage.CHECK)
        guarded.wait(_GRIP_CHECK_S)
        return self._arm.holding()

    def let_go(self) -> None:
        """Note that the gripper holds nothing."""
        self.load = None
        self._guarded.carry(None)

    def _plan(self, sighting: Sighting, goal: Goal | None) -> _Plan:
        """It moves only if a stop or a miss has left the hand among the things."""
        guarded, target = self._guarded, sighting.target
        closing = guarded.tool_pose()[:2, 1]
        options = grasps(target, sighting.neighbours, self._settings, np.arctan2(*closing[::-1]))
        with guarded.timing():
            first = next(options)
        support = self._note(sighting, goal)
        obstacles = guarded.surroundings.obstacles(target, support=support)
        with guarded.timing():
            motions = goal.motions(target, guarded.surroundings) if goal else None
        leave(guarded, obstacles, Hand(self._settings.gripper_open_m))
        with guarded.planner(obstacles) as planner:
            grasp, reach = planner.to_grasp(
                target,
                itertools.chain([first], options),
                lambda each: motions is None or planner.can_set_down(each, motions),
            )
        return _Plan(sighting, grasp, reach)

    def _note(self, sighting: Sighting, goal: Goal | None) -> Box3D | None:
        """Take in a sighting, and give the thing that the target is to go on or in, if any."""
        self._guarded.expected, self.standing = [sighting.target], sighting.target
        self._guarded.surroundings.note_things(sighting.target, sighting.neighbours)
        return goal.note_in(self._guarded.surroundings) if goal else None

    def _hover(self, look: Look, plan: _Plan, request: Request, goal: Goal | None) -> _Plan:
        """Go near the target, following it until a new frame shows it where it was."""
        guarded = self._guarded
        for _ in range(_MAX_CHASES):
            request.enter(Stage.APPROACH)
            guarded.travel(plan.reach.route_rad)
            request.enter(Stage.LOOK)
            before = plan.sighting
            latest = request.next_sighting(look, "object").completed_by(before)
            guarded.survey()
            shift_m = np.linalg.norm(latest.target.center_m - before.target.center_m)
            if latest.target is before.target:
                support = self._note(latest, goal)
                obstacles = guarded.surroundings.obstacles(latest.target, support=support)
                with guarded.planner(obstacles) as planner:
                    if planner.is_still_clear(plan.reach):
                        return _Plan(latest, plan.grasp, plan.reach)
            plan = self._plan(latest, goal)
            if shift_m <= self._settings.moved_tolerance_m:
                guarded.travel(plan.reach.route_rad)
                return plan
        raise PickError(PickCode.STALE_POSE, "The object keeps moving. Let go of it.")
