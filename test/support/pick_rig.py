"""A picker on the simulated arm, which a test can interrupt."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.depth.depth_maps import DepthMaps
from ref_memory_ros.depth.mask_lifting import Region
from ref_memory_ros.manipulation.outcome import PickResult, Stage
from ref_memory_ros.manipulation.pick import Picker
from ref_memory_ros.manipulation.sighting import Destination, Look, Sighting
from ref_memory_ros.sim.contacts import ARM, FINGER
from ref_memory_ros.sim.link import connect
from ref_memory_ros.sim.world import World

MUG, CAN, BOX, BALL = "red_mug", "blue_can", "green_box", "yellow_ball"
BOWL, PLATE = "white_bowl", "purple_plate"
NAMES = (MUG, CAN, BOX, BALL, "white_mug", "black_can")


class Rig:
    """With `scans`, the picker also gets depth scans, which take long to draw."""

    def __init__(self, world: World, settings: PickSettings, scans: bool = False) -> None:
        self.world, self.settings = world, settings
        self.arm, self.link = connect(world, settings)
        self.picker = Picker(self.arm, self.link, settings, *[self.link.scan] * scans)
        self.stages: list[Stage] = []
        self.cancelled = False

    def look_at(self, name: str) -> Look:
        """True masks stand in for the segmenter. The boxes come from the camera's noisy depth."""

        def look() -> Sighting | None:
            frame = self.world.frame()
            depth_maps = DepthMaps.of(frame, 2.5)
            solids = {
                key: solid.transformed(frame.target_from_camera)
                for key, mask in self.world.masks().items()
                if (solid := Region(mask, depth_maps).solid())
            }
            target = solids.pop(name, None)
            return target and Sighting(target, list(solids.values()), frame.stamp_s)

        return look

    def pick(self, target: str | Look) -> PickResult:
        look = self.look_at(target) if isinstance(target, str) else target
        return self.picker.pick(look, self.stages.append, lambda: self.cancelled)

    def place(self, name: str | None, relation: str, where: Any = None) -> PickResult:
        """`where` is an item's name or a point. With no `name`, what is held is placed."""
        if isinstance(where, str):
            destination = Destination(relation, self.look_at(where))
        else:
            destination = Destination(relation, point_m=where and np.array(where))
        look = name and self.look_at(name)
        return self.picker.place(destination, look, self.stages.append, lambda: self.cancelled)

    def bumps(self, *handled: str) -> list[set[str]]:
        """What the robot has touched, other than these items with its fingers."""
        allowed = [{FINGER}, *({FINGER, name} for name in handled)]
        pairs = self.world.contacts.pairs
        return [set(pair) for pair in pairs if pair & {ARM, FINGER} and pair not in allowed]

    def rests_on(self, name: str) -> set[str]:
        self.world.step(1.0)
        self.world.contacts.clear()
        self.world.step(0.05)
        return {it for pair in self.world.contacts.pairs if name in pair for it in pair} - {name}

    def during(self, stage: Stage, event: Callable[[], object], after_s: float = 0.3) -> None:
        """Make something happen once, this long into the stage."""
        started_s = np.inf

        def tick() -> None:
            nonlocal started_s
            if stage in self.stages:
                started_s = min(started_s, self.world.time_s)
            if self.world.time_s >= started_s + after_s:
                self.link.on_tick = None
                event()

        self.link.on_tick = tick

    def cancel(self) -> None:
        self.cancelled = True

    def hand_m(self) -> Any:
        return self.world.fingertips_m()

    def drift_m(self) -> float:
        """How far the hand still goes when left alone."""
        before_m = self.hand_m()
        self.world.step(2.0)
        return float(np.linalg.norm(self.hand_m() - before_m))


MakeRig = Callable[..., Rig]
