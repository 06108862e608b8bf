"""What the camera of `benchmark live` shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ref_memory_ros.benchmarks.speed.real_frames import loneliest, with_noise, without
from ref_memory_ros.benchmarks.tables import read_tables
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.types import Frame

RATE_HZ = 30
_TAKES, _TABLES, _SIMULATED_THINGS = 3, 4, 10


@dataclass(frozen=True, eq=False)
class Clip:
    """A few takes of one still table, and a description of each thing that is on it."""

    frames: Sequence[Frame]
    descriptions: Sequence[str]


def real_clips(folder: Path, seed: int) -> list[Clip]:
    """Four real tables, each first without one of its things and then with it.

    Raises:
        InputError: `folder` has no frames.jsonl as for `benchmark tables`, or no frame with depth.
    """
    if not (tables := [each for each in read_tables(folder) if each.depth]):
        raise InputError(f"No frame in {folder} has depth, which a pose needs.")
    random, clips = np.random.default_rng(seed), []
    for table in tables[:: max(len(tables) // _TABLES, 1)][:_TABLES]:
        whole, added = table.read(folder), loneliest([each.box for each in table.objects])
        staying = [each for each in table.objects if each.box != added] or table.objects
        descriptions = [f"the {each.colour} {each.category}" for each in staying]
        for frame in (without(whole, added), whole):
            clips.append(Clip([with_noise(frame, random) for _ in range(_TAKES)], descriptions))
    return clips


def simulated_clips(seed: int) -> list[Clip]:
    """The same for one simulated table."""
    from ref_memory_ros.sim.generated import generate_items
    from ref_memory_ros.sim.world import World

    added, *staying = items = generate_items(seed, _SIMULATED_THINGS)
    with World(items, seed, depth_noise_m=0.002) as world:
        whole = [world.frame() for _ in range(_TAKES)]
        world.hide(added.name)
        fewer = [world.frame() for _ in range(_TAKES)]
    return [Clip(frames, [each.description for each in staying]) for frames in (fewer, whole)]
