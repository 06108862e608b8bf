"""Draws the table and the command of one trial."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.settings.arm_presets import cell_parameters
from ref_memory_ros.sim.generated import generate_items, make_dish
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.textures import COLOURS
from ref_memory_ros.sim.world import World

_PICKS = ("pick up {}", "bring me {}", "could you hand me {}?", "grab {}, please")
_PLACES = ("put {} {} {}", "please place {} {} {}", "take {} and put it {} {}")
_DISHES = {"in": "bowl", "on": "plate"}
_WIDEST_IN_DISH_M, _TALLEST_IN_DISH_M = 0.11, 0.11
_DEPTH_NOISE_M = 0.002
_DRAWS = 100


@dataclass(frozen=True, eq=False)
class Task:
    """What one trial asks for.

    Attributes:
        world: The robot and the table. The caller closes it.
        command: What is typed.
        target: The item to take.
        relation: "in", "on" or "by" for a place, and empty for a pick.
        destination: The item that the target is to be in, on or by.
    """

    world: World
    command: str
    target: Item
    relation: str = ""
    destination: Item | None = None


def draw_task(
    random: np.random.Generator, scans: Sequence[Item] | None, count: int, robot: str, relation: str
) -> Task:
    """Set a table of `count` items, among which the target and the destination are unique.

    The target fits the gripper. For "in" or "on", one item is a generated bowl or plate, and the
    target is small enough to stand in that.

    Raises:
        InputError: There is no such robot, there are too few scans, or no such table is found.
    """
    if scans is not None and len(scans) < count:
        raise InputError(f"There are {len(scans)} scans, and a table needs {count}.")
    settings = PickSettings.model_validate(cell_parameters(robot))
    reason = "None of the objects both fits the gripper and has a description of its own."
    for _ in range(_DRAWS):
        seed = int(random.integers(2**31))
        if scans is None:
            items = generate_items(seed, count, look_alikes=1)
        else:
            items = [scans[index] for index in random.permutation(len(scans))[:count]]
        dish = None
        if relation in _DISHES:
            items[0] = dish = make_dish(_DISHES[relation], str(random.choice(list(COLOURS))))
        described = Counter(item.description for item in items)
        unique = [each for each in items if described[each.description] < 2 and each is not dish]
        targets = [each for each in unique if each.fits(settings) and (not dish or _is_small(each))]
        if not targets or (relation == "by" and len(unique) < 2):
            continue
        try:
            world = World(items, seed, robot=robot, depth_noise_m=_DEPTH_NOISE_M)
        except InputError as error:
            reason = str(error)
            continue
        target = targets[random.integers(len(targets))]
        if not relation:
            return Task(world, str(random.choice(_PICKS)).format(target.description), target)
        other = dish or _farthest(world, target, unique)
        words = target.description, relation.replace("by", "next to"), other.description
        return Task(world, str(random.choice(_PLACES)).format(*words), target, relation, other)
    raise InputError(reason)


def _is_small(item: Item) -> bool:
    breadth_m = 2 * np.linalg.norm(item.corners_m[:, :2], axis=1).max()
    return bool(breadth_m <= _WIDEST_IN_DISH_M and item.corners_m[:, 2].max() <= _TALLEST_IN_DISH_M)


def _farthest(world: World, target: Item, items: Sequence[Item]) -> Item:
    """So that leaving the target where it is would be no success."""
    from_m = world.center_m(target.name)
    return max(items, key=lambda each: float(np.linalg.norm(world.center_m(each.name) - from_m)))
