"""Plans whole reaches: which grasp or spot, and every path to it and away from it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Box3D, Floats
from ref_memory_ros.manipulation.footprint import surface_points_m
from ref_memory_ros.manipulation.grasp import Grasp
from ref_memory_ros.manipulation.outcome import PickCode, PickError
from ref_memory_ros.manipulation.planning.collision import Hand
from ref_memory_ros.manipulation.planning.paths import UP, PathFinder, is_clear_route

_HALF_TURN = np.array([-1, -1, 1, 1])
MOST_SPOTS, _MOST_SEARCHES = 60, 2
_RELEASE_SLACK_M, _LOWERING_M = 0.016, 0.06


@dataclass(frozen=True, eq=False)
class Reach:
    """A way to one pose of the hand.

    Attributes:
        route_rad: The corners of the travel from where the arm is to the start of the line.
        line_rad: The straight, slow approach from there.
        hand: The gripper's state on that line.
        pose: The 4x4 tool pose at its end.
    """

    route_rad: Floats
    line_rad: Floats
    hand: Hand
    pose: Floats


class Planner:
    """Plans from where the arm is, among one set of obstacles.

    Args:
        paths: Finds single paths.
        settings: The workspace and the distances.
    """

    def __init__(self, paths: PathFinder, settings: PickSettings) -> None:
        self._paths, self._settings = paths, settings
        self._was_in_reach, self._searches = False, 0

    def to_grasp(
        self, target: Box3D, options: Iterable[Grasp], suits: Callable[[Grasp], bool]
    ) -> tuple[Grasp, Reach]:
        """Plan the first grasp that the arm can reach and lift from, and that `suits`.

        Returns:
            The grasp, turned the way that the hand will take it, and the way there.

        Raises:
            PickError: With `UNREACHABLE` or `BLOCKED`, or `NO_ROOM` if only `suits` refused.
        """
        settings, unsuited = self._settings, 0
        for option in options:
            for pose in self._either_way(option.pose):
                grasp, approach = Grasp(pose, option.width_m, option.opening_m), pose[:3, 2]
                depth_m = float(((pose[:3, 3] - surface_points_m(target)) @ approach).max())
                length_m, hand = depth_m + settings.approach_height_m, Hand(grasp.opening_m)
                for line_rad in self._lines(pose, -approach, length_m, hand):
                    if self.lift(grasp, line_rad[-1]) is None:
                        continue
                    if not suits(grasp):
                        unsuited += 1
                    elif reach := self._reach(line_rad, hand, pose):
                        return grasp, reach
            if unsuited >= 4:
                break
        if unsuited:
            raise PickError(PickCode.NO_ROOM, "The hand has no room or reach to set it down there.")
        raise self._refusal(f"the object at {np.round(target.center_m, 2).tolist()} m")

    def lift(self, grasp: Grasp, from_rad: Floats) -> Floats | None:
        """The straight path up with the thing in the hand, or None if it cannot rise enough."""
        height_m = self._paths.robot.tool_pose(from_rad)[2, 3]
        top_m = min(
            grasp.pose[2, 3] + self._settings.lift_height_m, self._settings.workspace_max_m[2]
        )
        path_rad = self._paths.withdrawal(from_rad, UP, top_m - height_m, holding(grasp), False)
        risen_m = (
            self._paths.robot.tool_pose(path_rad[-1])[2, 3] if path_rad is not None else -np.inf
        )
        return path_rad if risen_m >= (grasp.pose[2, 3] + top_m) / 2 else None

    def can_set_down(self, grasp: Grasp, motions: Iterable[Floats]) -> bool:
        """Whether the hand can lower the thing, held so, at any of these spots."""
        return next(self._lowerings(grasp, motions, True), None) is not None

    def to_spot(self, grasp: Grasp, motions: Iterable[Floats], minds_load: bool = True) -> Reach:
        """Plan to set the held thing down at the first spot that the arm can reach.

        Args:
            grasp: How the thing was taken.
            motions: For each spot, the 4x4 motion from where it was taken to there.
            minds_load: With False, the thing may touch its neighbours as it is lowered.

        Raises:
            PickError: With `UNREACHABLE` or `BLOCKED`.
        """
        for line_rad, hand, pose in self._lowerings(grasp, motions, minds_load):
            if reach := self._reach(line_rad, hand, pose):
                return reach
        raise self._refusal("that place")

    def to_offer(self, grasp: Grasp) -> Floats:
        """Plan the route to `hand_over_position_m`. Raises `PickError` if there is none."""
        for turn_deg in (0, 45, -45, 90, -90, 180):
            pose = self._paths.robot.tool_pose(self._paths.start_rad)
            pose[:3, :3] = Rotation.from_euler("z", turn_deg, True).as_matrix() @ pose[:3, :3]
            pose[:3, 3] = self._settings.hand_over_position_m
            for angles_rad in self._paths.solutions(pose):
                self._was_in_reach = True
                if (route_rad := self._route(angles_rad, holding(grasp))) is not None:
                    return route_rad
        raise self._refusal("hand_over_position_m")

    def way_out(self, hand: Hand) -> Floats:
        """The straight path from among the things to where the arm may travel; it may be one row.

        An empty hand backs out the way it points, and a full one rises.
        """
        start_rad = self._paths.start_rad
        backwards = -self._paths.robot.tool_pose(start_rad)[:3, 2]
        direction = backwards if hand.grasp_pose is None else UP
        path_rad = self._paths.withdrawal(start_rad, direction, 0.0, hand, False)
        return start_rad[None] if path_rad is None else path_rad

    def to_rest(self, hand: Hand) -> Floats:
        """Plan the route to the rest pose. Raises `PickError` with `BLOCKED` if there is none."""
        self._was_in_reach = True
        if (route_rad := self._route(np.array(self._settings.rest_angles_rad), hand)) is None:
            raise self._refusal("its rest pose")
        return route_rad

    def is_still_clear(self, reach: Reach) -> bool:
        """Whether the line of a reach that was planned among other obstacles can be kept."""
        rule = self._paths.checker.rule(reach.hand, np.array(self._settings.rest_angles_rad), True)
        return is_clear_route(reach.line_rad, rule)

    def _either_way(self, pose: Floats) -> list[Floats]:
        """The grasp and its half turn, the one that is nearer to the rest pose's wrist first."""
        closing = self._paths.robot.tool_pose(np.array(self._settings.rest_angles_rad))[:3, 1]
        return sorted([pose, pose * _HALF_TURN], key=lambda each: -each[:3, 1] @ closing)

    def _lowerings(
        self, grasp: Grasp, motions: Iterable[Floats], minds_load: bool
    ) -> Iterator[tuple[Floats, Hand, Floats]]:
        hand = Hand(release_gap_m(grasp), grasp.pose, minds_load)
        for motion in motions:
            pose = motion @ grasp.pose
            for line_rad in self._lines(pose, UP, _LOWERING_M, hand):
                yield line_rad, hand, pose

    def _lines(self, pose: Floats, back: Floats, length_m: float, hand: Hand) -> Iterator[Floats]:
        if not self._settings.in_workspace(tuple(pose[:3, 3])):
            return
        for angles_rad in self._paths.solutions(pose):
            self._was_in_reach = True
            line_rad = self._paths.withdrawal(angles_rad, back, length_m, hand, True)
            if line_rad is not None:
                yield line_rad[::-1]

    def _reach(self, line_rad: Floats, hand: Hand, pose: Floats) -> Reach | None:
        route_rad = self._route(line_rad[0], Hand(hand.gap_m, hand.grasp_pose))
        return None if route_rad is None else Reach(route_rad, line_rad, hand, pose)

    def _route(self, to_rad: Floats, hand: Hand) -> Floats | None:
        if self._searches >= _MOST_SEARCHES:
            raise self._refusal("there")
        route_rad = self._paths.route(self._paths.start_rad, to_rad, hand)
        self._searches += route_rad is None
        return route_rad

    def _refusal(self, what: str) -> PickError:
        if self._was_in_reach:
            message = f"The arm finds no clear way to {what}. Move what is in the way."
            return PickError(PickCode.BLOCKED, message)
        low_m, high_m = self._settings.workspace_min_m, self._settings.workspace_max_m
        return PickError(
            PickCode.UNREACHABLE,
            f"The arm cannot reach {what}, within the workspace {low_m} to {high_m}.",
        )


def holding(grasp: Grasp) -> Hand:
    """The gripper's state while it holds a thing by this grasp."""
    return Hand(grasp.width_m, grasp.pose)


def release_gap_m(grasp: Grasp) -> float:
    """How far the fingers open to let go, which is little since there may be little room."""
    return min(grasp.opening_m, grasp.width_m + _RELEASE_SLACK_M)
