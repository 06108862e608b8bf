"""Finds where a thing can be set down: on, in or by another, at a point, or anywhere free."""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.types import Box3D, Floats
from ref_memory_ros.manipulation.footprint import (
    Footprint,
    both_sides_m,
    is_hollow,
    surface_points_m,
    vertical_range_m,
)
from ref_memory_ros.manipulation.sighting import Destination
from ref_memory_ros.manipulation.surroundings import TABLE_BAND_M, Surroundings

_TURNS_RAD = np.radians([0, 45, -45, 90, -90, 135, -135, 180])
_RELEASE_M, _MOST_DROP_M = 0.003, 0.035
_GAP_M, _BESIDE_M, _SEEN_M = 0.02, 0.08, 0.025
_LEVEL_M, _STEADY_M = 0.006, 0.021
"""A thing stands on a patch that is this level, and reaches this far on all sides of its centre."""
_STEP_AND_REACH_M = {"at": (0.01, 0.03), "by": (0.025, 0.3), "free": (0.04, 0.5)}


def spots(
    thing: Box3D, destination: Destination, other: Box3D | None, surroundings: Surroundings
) -> Iterator[Floats]:
    """Give the places that suit a destination, best first. The thing stays upright.

    Args:
        thing: What is to be set down, where it was picked.
        destination: Where it is to go. A person is no place.
        other: The thing that `destination` is on, in or by; one of `surroundings.things`.
        surroundings: All that is known of the table.

    Returns:
        For each place, the 4x4 motion that takes `thing` from where it was picked to there.
    """
    relative_m = surface_points_m(thing) - thing.center_m
    turns = [Rotation.from_euler("z", each).as_matrix() for each in _TURNS_RAD]
    outlines = [Footprint(relative_m @ turn.T) for turn in turns]
    if other is not None and destination.relation != "by":
        found = _on_top(outlines, other, destination.relation == "in", surroundings)
    else:
        aim_m = (other or thing).center_m if destination.point_m is None else destination.point_m
        found = _on_table(outlines, thing, aim_m, destination.relation, other, surroundings)
    foot_m = np.append(thing.center_m[:2], vertical_range_m(thing)[0])
    for index, place_m in found:
        motion = np.eye(4)
        motion[:3, :3] = turns[index]
        motion[:3, 3] = place_m - turns[index] @ foot_m + np.array([0, 0, _RELEASE_M])
        yield motion


def _on_top(
    outlines: list[Footprint], support: Box3D, must_enter: bool, surroundings: Surroundings
) -> Iterator[tuple[int, Floats]]:
    is_open, points_m = is_hollow(support), surroundings.surface_m(support)
    if must_enter and not is_open:
        return
    bottom_m, top_m = vertical_range_m(support)
    centre_m = Footprint(points_m[points_m[:, 2] > top_m - _LEVEL_M]).centroid_m()
    for at_m in _around_m(centre_m, 0.015, float(support.size_m[:2].min()) / 4):
        fitting = []
        for index, outline in enumerate(outlines):
            under_m = points_m[outline.outside_m(points_m[:, :2] - at_m) < 0.003]
            z_m = float(under_m[:, 2].max(initial=bottom_m + 0.005))
            # A hollow thing's floor is often hidden by its wall.
            is_inside = is_open and z_m - bottom_m <= _MOST_DROP_M
            if is_inside or (not must_enter and _is_steady(under_m if is_open else points_m, at_m)):
                fitting.append((index, z_m, is_inside))
        yield from ((index, np.append(at_m, z_m)) for index, z_m, _ in fitting)
        # The hand may not fit in as deep as the thing does.
        for index, z_m, is_inside in fitting:
            if is_inside and z_m < bottom_m + _MOST_DROP_M - 0.005:
                yield index, np.append(at_m, bottom_m + _MOST_DROP_M)


def _is_steady(under_m: Floats, at_m: Floats) -> bool:
    if len(under_m) < 3:
        return False
    touching = Footprint(under_m[under_m[:, 2] > under_m[:, 2].max() - _LEVEL_M])
    return bool(touching.outside_m(at_m[None])[0] < -_STEADY_M)


def _on_table(
    outlines: list[Footprint],
    thing: Box3D,
    aim_m: Floats,
    relation: str,
    other: Box3D | None,
    surroundings: Surroundings,
) -> Iterator[tuple[int, Floats]]:
    table_z_m, seen_m = surroundings.table_z_m, surroundings.points_m
    step_m, reach_m = _STEP_AND_REACH_M[relation]
    covered_m = [
        Footprint(both_sides_m(each)).filled_m(aim_m[:2], reach_m + 0.2, 0.008)
        for each in surroundings.things
    ]
    taken_m = np.vstack([surroundings.clutter_m([thing])[:, :2], *covered_m])
    taken = cKDTree(taken_m)
    # Where the thing itself stood is table too, although no picture may have shown that.
    own_m = Footprint(surface_points_m(thing)).filled_m(thing.center_m[:2], 0.3, 0.01)
    is_table = np.abs(seen_m[:, 2] - table_z_m) < TABLE_BAND_M
    stood_on_table = vertical_range_m(thing)[0] < table_z_m + TABLE_BAND_M
    table = cKDTree(np.vstack([seen_m[is_table, :2], own_m[: len(own_m) * stood_on_table]]))
    radius_m = float(np.linalg.norm(outlines[0].corners_m, axis=1).max())
    beside_m = both_sides_m(other)[:, :2] if other else None
    for at_m in _around_m(aim_m[:2], step_m, reach_m):
        if taken.query(at_m)[0] < _GAP_M:
            continue
        near_m = taken_m[taken.query_ball_point(at_m, radius_m + _GAP_M)] - at_m
        fitting = (
            index
            for index, outline in enumerate(outlines)
            if outline.outside_m(near_m).min(initial=np.inf) >= _GAP_M
            and (beside_m is None or outline.outside_m(beside_m - at_m).min() <= _BESIDE_M)
            and (not len(seen_m) or table.query(outline.corners_m + at_m)[0].max() < _SEEN_M)
        )
        for index in itertools.islice(fitting, None if relation == "at" else 3):
            yield index, np.append(at_m, table_z_m)


def _around_m(centre_m: Floats, step_m: float, reach_m: float) -> Floats:
    """N x 2 points of a grid, nearest to the centre first."""
    steps_m = step_m * np.arange(-(count := int(reach_m / step_m)), count + 1)
    offsets_m = np.array([*itertools.product(steps_m, steps_m)])
    distances_m = np.linalg.norm(offsets_m, axis=1)
    order = np.argsort(distances_m, kind="stable")
    return np.asarray(centre_m + offsets_m[order[distances_m[order] <= reach_m]])
