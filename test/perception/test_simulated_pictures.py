"""What perception makes of the simulator's pictures."""

import pytest

from ref_memory_ros.perception.proposals import propose
from ref_memory_ros.sim.generated import generate_items, make_item
from ref_memory_ros.sim.world import World

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cached_simulator")]

ITEMS = generate_items(2, 4)


def test_a_handle_behind_its_mug_is_no_thing_of_its_own() -> None:
    looks = [("red", "plain"), ("blue", "dotted"), ("white", "striped"), ("green", "checkered")]
    with World([make_item("mug", *each) for each in looks], depth_noise_m=0.002) as world:
        for _ in range(5):
            world.shuffle()
            assert len(propose(world.frame(), [])) == len(looks)


@pytest.mark.parametrize("hand_m", [(0.55, 0.1, 0.05), (0.65, 0.0, 0.0), (0.7, -0.1, -0.02)])
def test_the_robots_arm_over_the_table_makes_no_objects(hand_m: tuple[float, ...]) -> None:
    with World(ITEMS, seed=2, depth_noise_m=0.002) as world:
        limb = world.robot.limbs["left"]
        goal = limb.endpoint_state().base_from_hand
        goal[:3, 3] = hand_m
        angles_rad = limb.solve_ik(goal)
        assert angles_rad is not None
        for _ in range(50):
            limb.command_joints(angles_rad)
            world.step(0.1)
        masks = world.masks().values()
        for thing in propose(world.frame(), []):
            assert thing.mask is not None
            assert max(mask[thing.mask].mean() for mask in masks) > 0.7
