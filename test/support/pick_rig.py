"""A picker on the simulated arm, which a test can interrupt."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.manipulation.baxter import BaxterArm
from ref_memory_ros.manipulation.outcome import PickResult, Stage
from ref_memory_ros.manipulation.pick import Picker
from ref_memory_ros.manipulation.sighting import Look, Sighting
from ref_memory_ros.perception.proposals import propose
from ref_memory_ros.sim.link import SimulatedLink
from ref_memory_ros.sim.world import World

MUG, CAN, BOX, BALL = "red_mug", "blue_can", "green_box", "yellow_ball"
NAMES = (MUG, CAN, BOX, BALL, "white_mug", "black_can")


class Rig:
    def __init__(self, world: World, settings: PickSettings) -> None:
        self.world = world
        self.link = SimulatedLink(world)
        self.arm = BaxterArm(self.link, self.link, settings)
        self.picker = Picker(self.arm, self.link, settings)
        self.stages: list[Stage] = []
        self.cancelled = False

    def look_at(self, name: str) -> Look:
        """The true mask only says which proposal is meant, as grounding would."""

        def look() -> Sighting | None:
            frame, mask = self.world.frame(), self.world.masks().get(name)
            if mask is None:
                return None
            found = sorted(propose(frame, []), key=lambda each: -mask[each.mask].sum())
            solids = [p.solid.transformed(frame.target_from_camera) for p in found if p.solid]
            return Sighting(solids[0], solids[1:], frame.stamp_s)

        return look

    def pick(self, target: str | Look) -> PickResult:
        look = self.look_at(target) if isinstance(target, str) else target
        return self.picker.pick(look, self.stages.append, lambda: self.cancelled)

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
        return self.world.robot.limbs[self.world.side].endpoint_state().base_from_hand[:3, 3]

    def drift_m(self) -> float:
        """How far the hand still goes when left alone."""
        before_m = self.hand_m()
        self.world.step(2.0)
        return float(np.linalg.norm(self.hand_m() - before_m))


MakeRig = Callable[..., Rig]
