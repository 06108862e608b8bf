from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import pytest
from pick_rig import NAMES, MakeRig, Rig

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.sim.generated import make_item
from ref_memory_ros.sim.world import World


@pytest.fixture
def make_rig() -> Iterator[MakeRig]:
    with ExitStack() as worlds:

        def make(names: Sequence[str] = NAMES, **options: Any) -> Rig:
            settings = PickSettings(**options)
            items = [make_item(name.split("_")[1], name.split("_")[0]) for name in names]
            world = World(items, seed=3, side=settings.side, depth_noise_m=0.002)
            return Rig(worlds.enter_context(world), settings)

        yield make


@pytest.fixture
def rig(make_rig: MakeRig) -> Rig:
    return make_rig()
