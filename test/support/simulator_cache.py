"""Spares the simulator two computations that many tests repeat exactly. Physics always runs."""

from copy import copy
from functools import lru_cache

from ref_memory_ros.sim import room, world
from ref_memory_ros.sim.kinematics import ArmKinematics

_compiled = lru_cache(maxsize=4)(room.build_model)
_solve, _solutions = ArmKinematics.solve, {}


def _build_model(items, finger_slot):
    """Each world gets a copy, as it changes its model. Items are the same only by identity."""
    return copy(_compiled(tuple(items), finger_slot))


def _solve_once(arm, base_from_hand, seed_rad):
    key = arm.site, base_from_hand.tobytes(), seed_rad.tobytes()
    if key not in _solutions:
        _solutions[key] = _solve(arm, base_from_hand, seed_rad)
    return copy(_solutions[key])


def install(monkeypatch):
    monkeypatch.setattr(world, "build_model", _build_model)
    monkeypatch.setattr(ArmKinematics, "solve", _solve_once)
