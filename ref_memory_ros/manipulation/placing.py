"""The steps that carry a held thing somewhere and let go of it."""

import itertools
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.types import Box3D, Floats
from ref_memory_ros.manipulation.arm import Arm
from ref_memory_ros.manipulation.footprint import Footprint, surface_points_m, vertical_range_m
from ref_memory_ros.manipulation.grasp import Grasp
from ref_memory_ros.manipulation.guarded_arm import GuardedArm
from ref_memory_ros.manipulation.outcome import PickCode, PickError, Stage
from ref_memory_ros.manipulation.planning.collision import Hand, Obstacles
from ref_memory_ros.manipulation.plans import MOST_SPOTS, Reach, holding, release_gap_m
from ref_memory_ros.manipulation.request import Request
from ref_memory_ros.manipulation.sighting import Destination, lies_inside
from ref_memory_ros.manipulation.spots import spots
from ref_memory_ros.manipulation.surroundings import TABLE_BAND_M, Surroundings, is_gone

_MOST_TRIES, _IN_PLACE_M = 3, 0.005
_NO_ROOM = {
    "on": "It would not stand steadily on that.",
    "in": "It does not fit in that.",
    "by": "No free table is seen next to that.",
    "at": "No free table is seen at that point.",
    "free": "No free table is seen.",
}


@dataclass(frozen=True, eq=False)
class Load:
    """What the gripper holds.

    Attributes:
        thing: Its box, where it was taken from.
        grasp: How it was taken there.
    """

    thing: Box3D
    grasp: Grasp


class Goal:
    """A destination on the table, and the last sight of the thing that it is on, in or by.

    Args:
        destination: Where a thing is to go.
        request: Waits for the looks.

    Raises:
        PickError: The destination is incomplete, or its thing is not in view.
    """

    def __init__(self, destination: Destination, request: Request) -> None:
        self._destination, self._request = destination, request
        relation, point_m = destination.relation, destination.point_m
        has_point = point_m is not None and np.shape(point_m) == (3,) and np.isfinite(point_m).all()
        if (
            relation not in _NO_ROOM
            or (relation in ("on", "in", "by")) != bool(destination.look)
            or (relation == "at") != has_point
        ):
            message = "A place is on, in or by a thing, at a finite point, or free."
            raise PickError(PickCode.INVALID_GOAL, message)
        look = destination.look
        self._other = request.recent_sighting(look, "destination").target if look else None

    def note_in(self, surroundings: Surroundings) -> Box3D | None:
        """Make the destination's thing one of those known. Give it if it is to bear the load."""
        if (other := self._other) is None:
            return None
        rest = [each for each in surroundings.things if not _is_same(each, other)]
        surroundings.things = [*rest, other]
        return None if self._destination.relation == "by" else other

    def motions(self, thing: Box3D, surroundings: Surroundings) -> list[Floats]:
        """The best of `spots` for a thing. Raises `PickError` with `NO_ROOM` if there is none."""
        found = spots(thing, self._destination, self._other, surroundings)
        if not (motions := list(itertools.islice(found, MOST_SPOTS))):
            raise PickError(PickCode.NO_ROOM, _NO_ROOM[self._destination.relation])
        return motions

    def look_again(self, guarded: GuardedArm) -> bool:
        """Take in a new picture, and tell whether the destination's thing has moved."""
        scan, look, before = guarded.survey(), self._destination.look, self._other
        # Depth is enough to confirm it, and the hand and its load may hide it from the segmenter.
        if look is None or before is None or (scan and not is_gone(before, scan)):
            return False
        latest = self._request.next_sighting(look, "destination").target
        if lies_inside(latest, before):
            return False
        known = guarded.surroundings
        self._other, known.things = latest, [each for each in known.things if each is not before]
        return True


class Placer:
    """Sets down or offers what the arm holds. Its methods raise `PickError`.

    Args:
        arm: The driver, for its gripper.
        guarded: The same arm, for its moves.
    """

    def __init__(self, arm: Arm, guarded: GuardedArm) -> None:
        self._arm, self._guarded = arm, guarded

    def place(self, load: Load, goal: Goal, request: Request) -> None:
        """Carry the load to the goal, look at the spot again, lower it and let go."""
        guarded, known = self._guarded, self._guarded.surroundings
        goal.look_again(guarded)
        for _ in range(_MOST_TRIES):
            obstacles = known.obstacles(load.thing, True, goal.note_in(known))
            with guarded.timing():
                motions = goal.motions(load.thing, known)
            leave(guarded, obstacles, holding(load.grasp))
            with guarded.planner(obstacles) as planner:
                reach = planner.to_spot(load.grasp, motions)
            request.enter(Stage.CARRY)
            guarded.travel(reach.route_rad)
            request.enter(Stage.LOOK)
            if goal.look_again(guarded):
                continue
            with guarded.planner(known.obstacles(load.thing, True, goal.note_in(known))) as planner:
                is_clear = planner.is_still_clear(reach)
            if is_clear:
                request.enter(Stage.PLACE)
                self._lower(load, reach, request)
                return
        raise PickError(PickCode.STALE_POSE, "That place keeps changing. Stand clear of it.")

    def put_back(self, load: Load, request: Request) -> None:
        """Return the load to where it was taken, if a new picture shows that to be free."""
        guarded, known = self._guarded, self._guarded.surroundings
        request.enter(Stage.PUT_DOWN)
        if np.allclose(guarded.tool_pose()[:3, 3], load.grasp.pose[:3, 3], atol=_IN_PLACE_M):
            self._let_go(load, np.eye(4), request)
            return
        guarded.survey()
        seen_m = known.clutter_m()
        is_over = Footprint(surface_points_m(load.thing)).outside_m(seen_m) < 0.003
        if (is_over & (seen_m[:, 2] > vertical_range_m(load.thing)[0] + TABLE_BAND_M)).sum() >= 2:
            raise PickError(PickCode.BLOCKED, "Something stands in its place. Move that first.")
        obstacles = known.obstacles(load.thing, is_held=True)
        leave(guarded, obstacles, holding(load.grasp))
        with guarded.planner(obstacles) as planner:
            reach = planner.to_spot(load.grasp, [np.eye(4)], minds_load=False)
        guarded.travel(reach.route_rad)
        self._lower(load, reach, request)

    def offer(self, load: Load, request: Request) -> None:
        """Carry the load to `hand_over_position_m`, and keep hold of it."""
        guarded = self._guarded
        request.enter(Stage.HAND_OVER)
        guarded.survey()
        obstacles = guarded.surroundings.obstacles(load.thing, is_held=True)
        leave(guarded, obstacles, holding(load.grasp))
        with guarded.planner(obstacles) as planner:
            route_rad = planner.to_offer(load.grasp)
        guarded.travel(route_rad)
        self._check_grip()

    def _lower(self, load: Load, reach: Reach, request: Request) -> None:
        self._check_grip()
        self._guarded.creep(reach.line_rad)
        self._let_go(load, reach.pose @ np.linalg.inv(load.grasp.pose), request)

    def _let_go(self, load: Load, motion: Floats, request: Request) -> None:
        self._arm.open(release_gap_m(load.grasp), request.cancelled)
        self._guarded.surroundings.things.append(load.thing.transformed(motion))

    def _check_grip(self) -> None:
        if not self._arm.holding():
            raise PickError(PickCode.GRASP_MISSED, "The object slipped out on the way.")


def leave(guarded: GuardedArm, obstacles: Obstacles, hand: Hand) -> None:
    """Back straight out from among the things, if the hand is among them."""
    with guarded.planner(obstacles) as planner:
        path_rad = planner.way_out(hand)
    guarded.creep(path_rad)


def _is_same(one: Box3D, other: Box3D) -> bool:
    return one is other or (lies_inside(one, other) and lies_inside(other, one))
