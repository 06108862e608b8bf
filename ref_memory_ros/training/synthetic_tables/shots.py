"""Seeded runs of pictures: random rooms, and the simulator's own table with Baxter at work."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.types import Picture
from ref_memory_ros.sim.baxter_model import SIDES
from ref_memory_ros.sim.generated import generate_items
from ref_memory_ros.sim.world import World
from ref_memory_ros.training.synthetic_tables.room import Room, Shot
from ref_memory_ros.training.synthetic_tables.textures import Painter, PlainPainter
from ref_memory_ros.training.synthetic_tables.things import random_thing

SHOTS_PER_RUN, THINGS_PER_RUN = 8, 28
_CYCLE, _PLAIN_TURNS, _BAXTER_TURN = 12, (1, 5, 9), 11


def run_of_shots(seed: Sequence[int], photos: Sequence[Picture]) -> Iterator[Shot]:
    """Yield `SHOTS_PER_RUN` pictures of one set of things. `photos` are cut up for textures.

    The seed's last number counts the runs. Of each twelve, three are in flat colours and one is of
    Baxter's own table.
    """
    random = np.random.default_rng(seed)
    if seed[-1] % _CYCLE == _BAXTER_TURN:
        yield from _with_baxter(random)
        return
    painter = PlainPainter(random) if seed[-1] % _CYCLE in _PLAIN_TURNS else Painter(random, photos)
    things = [random_thing(random, painter) for _ in range(THINGS_PER_RUN)]
    things += things[:4]  # Twins.
    with closing(Room(things, random, painter)) as room:
        for _ in range(SHOTS_PER_RUN):
            yield room.shoot(most_things=24, crowding=0.55)


def _with_baxter(random: np.random.Generator) -> Iterator[Shot]:
    seed = int(random.integers(2**31))
    side, noise_m = SIDES[seed % 2], random.choice([0, 0.002])
    with World(generate_items(seed, 5, 1), seed, side=side, depth_noise_m=noise_m) as world:
        limb = world.robot.limbs[side]
        limb.set_speed_ratio(1)
        limb.set_command_timeout(10)
        for _ in range(SHOTS_PER_RUN):
            hand = np.eye(4)
            hand[:3, :3] = Rotation.from_euler("xz", (np.pi, random.uniform(0, np.pi))).as_matrix()
            above_m = world.center_m(str(random.choice(world.shown())))
            for height_m in (0.25, random.uniform(-0.05, 0.2)):
                hand[:3, 3] = np.add(above_m, (0, 0, max(height_m, 0.015)))
                if (angles_rad := limb.solve_ik(hand)) is not None:
                    limb.command_joints(angles_rad)
                    world.step(1.2)
            world.change_light()
            world.move_camera(0.05)
            frame = world.frame()
            labels = np.zeros(frame.rgb.shape[:2], np.uint8)
            for number, mask in enumerate(world.masks().values(), 1):
                labels[mask] = number
            yield Shot(frame, labels)
