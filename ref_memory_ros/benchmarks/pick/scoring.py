"""Judges a trial by the simulator's true poses and contacts."""

import numpy as np

from ref_memory_ros.benchmarks.pick.tables import Task
from ref_memory_ros.manipulation.footprint import Footprint
from ref_memory_ros.sim.contacts import ARM, FINGER, TABLE
from ref_memory_ros.sim.placement import gap_m
from ref_memory_ros.sim.room import TABLE_Z_M

_BESIDE_M, _TOPPLED_SHARE = 0.1, 0.8


def collisions(task: Task, taken: str, destination: str) -> list[str]:
    """Name each contact of the robot, or of the item that it took, that should not have been.

    The fingers may touch that item, and it may touch the table and what it is put in or on.
    """
    allowed = [{FINGER, taken}, {taken, TABLE}, {FINGER}]
    allowed += [{taken, destination}] if task.relation in ("in", "on") else []
    return sorted(
        " and ".join(sorted(pair))
        for pair in task.world.contacts.pairs
        if pair & {ARM, FINGER, taken} and pair not in allowed
    )


def is_placed(task: Task) -> bool:
    """Whether the target rests, free of the robot and not toppled, where it was to go."""
    world, target, other = task.world, task.target, task.destination
    assert other
    world.contacts.clear()
    world.step(0.1)
    touched = set[str]().union(*(pair for pair in world.contacts.pairs if target.name in pair))
    touched.discard(target.name)
    corners_m, others_m = world.corners_m(target.name), world.corners_m(other.name)
    if np.ptp(corners_m[:, 2]) < _TOPPLED_SHARE * np.ptp(target.corners_m[:, 2]):
        return False
    if task.relation == "by":
        is_on_table = touched == {TABLE} and corners_m[:, 2].min() > TABLE_Z_M - 0.01
        return bool(is_on_table and gap_m(corners_m, others_m) <= _BESIDE_M)
    is_within = Footprint(others_m).outside_m(world.center_m(target.name)[None])[0] < 0
    return bool(is_within and touched == {other.name})
