from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from typing import Any

import pytest
from pick_rig import NAMES, MakeRig, Rig

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.sim.generated import make_item
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.world import World


@cache
def item_called(name: str) -> Item:
    colour, kind = name.split("_")
    return make_item(kind, colour)


@pytest.fixture
def make_rig(cached_simulator: None) -> Iterator[MakeRig]:
    with ExitStack() as worlds:

        def make(names: Sequence[str] = NAMES, **options: Any) -> Rig:
            settings = PickSettings(**options)
            items = [item_called(name) for name in names]
            world = World(items, seed=3, side=settings.side, depth_noise_m=0.002)
            return Rig(worlds.enter_context(world), settings)

        yield make


@pytest.fixture
def rig(make_rig: MakeRig) -> Rig:
    return make_rig()
