"""Simulated RGB-D clips of ten objects, in which something moves in every frame."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ref_memory_ros.core.types import Frame
from ref_memory_ros.sim.camera import CHEST_VIEW
from ref_memory_ros.sim.generated import generate_items
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.placement import TablePose, corners_at_m, gap_m
from ref_memory_ros.sim.world import World

OBJECTS, RATE_HZ = 10, 30
_SLIDE_M, _SLIDE_FRAMES = 0.08, 20
_AWAY_EVERY, _AWAY_FRAMES = 150, 45


def items(seed: int) -> list[Item]:
    """The objects that stand in the clips of this seed."""
    return generate_items(seed, OBJECTS)


def sliding_objects(world: World, random: np.random.Generator) -> Iterator[None]:
    """One object after another slides at 12 cm/s. Every 5 s one leaves, and returns elsewhere."""
    path: list[TablePose] = []
    for index in itertools.count(1):
        while not path:
            name = str(random.choice(world.shown()))
            path = _free_path(world, name, random)
        world.arrange({name: path.pop(0)})
        if index % _AWAY_EVERY == _AWAY_EVERY // 3:
            world.hide(str(random.choice([each for each in world.shown() if each != name])))
        elif index % _AWAY_EVERY == _AWAY_EVERY // 3 + _AWAY_FRAMES:
            (away,) = set(world.items) - set(world.shown())
            world.move(away)
            path = []
        yield


def moving_camera(world: World, _: np.random.Generator) -> Iterator[None]:
    """The camera sways by 5 cm and pans by as much, once in 4 s."""
    for index in itertools.count():
        phase = 2 * np.pi * index / (4 * RATE_HZ)
        (x_m, y_m, z_m), aim_m = CHEST_VIEW.position_m, CHEST_VIEW.target_m
        world.view = replace(
            CHEST_VIEW,
            position_m=(x_m, y_m + 0.05 * np.sin(phase), z_m + 0.02 * np.cos(phase)),
            target_m=(aim_m[0], aim_m[1] - 0.05 * np.cos(phase), aim_m[2]),
        )
        yield


Script = Callable[[World, np.random.Generator], Iterator[None]]
"""Changes the world for the next frame, and yields, without end."""
SCRIPTS: tuple[Script, ...] = (sliding_objects, moving_camera)


def clip(script: Script, seed: int, frames: int) -> Iterator[Frame]:
    """Render `frames` frames of a seeded table that `script` moves, stamped at `RATE_HZ`."""
    with World(items(seed), seed, depth_noise_m=0.002) as world:
        for index, _ in zip(
            range(frames), script(world, np.random.default_rng(seed)), strict=False
        ):
            yield replace(world.frame(), stamp_s=index / RATE_HZ)


def _free_path(world: World, name: str, random: np.random.Generator) -> list[TablePose]:
    """Empty if the way that was drawn leaves the picture or touches something."""
    start, heading = world.place(name), random.uniform(-np.pi, np.pi)
    path = [
        TablePose(
            start.x_m + way_m * np.cos(heading), start.y_m + way_m * np.sin(heading), start.yaw_rad
        )
        for way_m in np.linspace(0, _SLIDE_M, _SLIDE_FRAMES + 1)[1:]
    ]
    others_m = [world.corners_m(other) for other in world.shown() if other != name]
    for place in path[::-4]:
        corners_m, view = corners_at_m(world.items[name], place), world.view
        pixels = view.project(corners_m)
        is_out = (pixels < 0).any() or (pixels > (view.width, view.height)).any()
        if is_out or any(gap_m(corners_m, other_m) < 0.005 for other_m in others_m):
            return []
    return path
