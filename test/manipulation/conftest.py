from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from typing import Any

import pytest
from pick_rig import NAMES, MakeRig, Rig

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.settings.arm_presets import cell_parameters
from ref_memory_ros.sim.generated import make_dish, make_item
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.world import World


@cache
def item_called(name: str) -> Item:
    colour, kind = name.split("_")
    return (make_dish if kind in ("bowl", "plate") else make_item)(kind, colour)


@pytest.fixture
def make_rig(cached_simulator: None, monkeypatch: pytest.MonkeyPatch) -> Iterator[MakeRig]:
    monkeypatch.setattr("ref_memory_ros.sim.link._SCAN_EVERY_S", 0.5)
    with ExitStack() as worlds:

        def make(
            names: Sequence[str] = NAMES, robot: str = "baxter", scans: bool = False, **options: Any
        ) -> Rig:
            settings = PickSettings(**cell_parameters(robot) | options)
            items = [item_called(name) for name in names]
            world = World(items, seed=3, robot=robot, side=settings.side, depth_noise_m=0.002)
            return Rig(worlds.enter_context(world), settings, scans)

        yield make


@pytest.fixture
def rig(make_rig: MakeRig) -> Rig:
    return make_rig()
