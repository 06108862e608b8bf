"""Things that differ in pattern only, and things whose sides differ, in the simulator."""

import numpy as np
import pytest

from ref_memory_ros.session import Session
from ref_memory_ros.sim.demo_table import MUG_PATTERNS
from ref_memory_ros.sim.generated import make_item, twin_of
from ref_memory_ros.sim.world import World

pytestmark = pytest.mark.slow

MUGS = [make_item("mug", "blue", pattern) for pattern in MUG_PATTERNS]


def by_name(world, things):
    """`things` have solids in the camera's frame."""
    turn, shift = world.view.base_from_camera[:3, :3], world.view.base_from_camera[:3, 3]
    centers_m = np.array([turn @ each.solid.center_m + shift for each in things])
    return {
        name: things[np.linalg.norm(centers_m - world.center_m(name), axis=1).argmin()]
        for name in world.shown()
    }


def look(session, world):
    """The ID of each item, and whether it is uncertain, long after the last look."""
    world.step(3.0)
    frame = world.frame()
    seen = session.observe(frame.rgb, frame.depth_m, frame.intrinsics, frame.stamp_s)
    return {name: (each.id, each.uncertain) for name, each in by_name(world, seen).items()}


def test_mugs_that_differ_in_pattern_are_no_twins_after_a_shuffle_and_restart(tmp_path):
    looks = []
    with World(MUGS, depth_noise_m=0.002) as world:
        for _ in range(3):
            with Session.open(tmp_path / "memory.db", detector="none") as session:
                looks.append(look(session, world))
            world.shuffle()
    assert looks == [{name: (number, False) for name, (number, _) in looks[0].items()}] * 3


def test_a_mug_of_another_pattern_is_not_silently_taken_and_a_copy_is_doubted(session):
    striped, dotted, copy = MUGS[0], MUGS[1], twin_of(MUGS[0])
    with World([striped], spares=[dotted, copy], depth_noise_m=0.002) as world:
        assert look(session, world) == {striped.name: (1, False)}
        world.hide(striped.name)
        world.show(dotted.name)
        assert look(session, world)[dotted.name] != (1, False)
        world.show(striped.name)
        world.show(copy.name)
        look(session, world)
        world.shuffle()
        world.shuffle()  # The first leaves one twin where the other stood, which nobody can notice.
        doubted = {name for name, (_, uncertain) in look(session, world).items() if uncertain}
    assert doubted == {striped.name, copy.name}
