"""Spares the simulator the compiling that many tests repeat exactly. Physics always runs."""

from copy import copy
from functools import lru_cache

from ref_memory_ros.sim import room, world

_compiled = lru_cache(maxsize=6)(room.build_model)


def _build_model(items, robot, finger_slot):
    """Each world gets a copy, as it changes its model. Items are the same only by identity."""
    return copy(_compiled(tuple(items), robot, finger_slot))


def install(monkeypatch):
    monkeypatch.setattr(world, "build_model", _build_model)
