"""IDs while an arm covers, grips and puts back a thing."""

import numpy as np
import pytest
from scenes import made_up_view

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Box3D, Track, TrackedFrame
from ref_memory_ros.manipulation.baxter import BaxterArm
from ref_memory_ros.manipulation.pick import Picker
from ref_memory_ros.manipulation.sighting import Sighting
from ref_memory_ros.sim.demo_table import kitchen_items
from ref_memory_ros.sim.link import SimulatedLink
from ref_memory_ros.sim.room import TABLE_Z_M
from ref_memory_ros.sim.world import World


@pytest.fixture
def world():
    with World(kitchen_items(), depth_noise_m=0.002) as made:
        yield made


@pytest.mark.slow
def test_a_gripped_mug_keeps_its_id_and_the_gripper_gets_none(session, world):
    mug, settings, link = next(iter(world.items)), PickSettings(), SimulatedLink(world)
    picker = Picker(BaxterArm(link, link, settings), link, settings)

    def observe():
        frame = world.frame()
        seen = session.observe(frame.rgb, frame.depth_m, frame.intrinsics, frame.stamp_s)
        return {each.id: each.solid.transformed(frame.target_from_camera) for each in seen}

    def nearest(solids):
        center_m = world.center_m(mug)
        return min(solids, key=lambda each: np.linalg.norm(solids[each].center_m - center_m))

    before = observe()
    mug_id, gripped = nearest(before), []
    others = [solid for each, solid in before.items() if each != mug_id]

    def look_once_gripped():
        if link.gripper_state().gripping and not gripped:
            gripped.append(observe())

    link.on_tick = look_once_gripped
    assert picker.pick(lambda: Sighting(before[mug_id], others, world.time_s)).ok
    assert picker.put_down().ok
    assert nearest(gripped[0]) == mug_id
    assert max(solid.center_m[2] for solid in gripped[0].values()) < TABLE_Z_M + 0.12
    assert nearest(observe()) == mug_id
    assert not any(each.uncertain for each in session.in_view)


def test_a_piece_that_an_arm_cut_off_a_thing_is_not_its_twin(session):
    def track(number, x_m, angle_rad, occluded=True):
        view = made_up_view(np.array([np.cos(angle_rad), np.sin(angle_rad)]))
        solid = Box3D(np.array([x_m, 0.0, 1.0]), np.full(3, 0.08))
        return Track(number, (0, 0, 50, 50), view, solid=solid, occluded=occluded)

    def see(stamp_s, *tracks):
        seen = session.see(TrackedFrame(tracks, (640, 480), stamp_s))
        return [(each.id, each.uncertain) for each in seen]

    see(0.0, track(1, 0.0, 0.0, occluded=False))
    assert see(1.0, track(1, 0.0, 0.0), track(2, 0.03, 0.3)) == [(1, False), (2, False)]
    assert see(2.0, track(3, 0.025, 0.25)) == [(1, False)]
