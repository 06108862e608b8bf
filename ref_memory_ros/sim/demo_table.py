"""The table of the demo: mugs that look alike, among other things."""

from pathlib import Path

import numpy as np

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.sim.generated import make_dish, make_item
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.scans import load_scans

MUG_PATTERNS = ("striped", "dotted", "checkered")
PLATE = "white_plate"
_OTHERS = 3


def kitchen_items(scans_folder: str = "", seed: int = 0) -> list[Item]:
    """The demo's items: mugs that differ only in pattern, three other things, and `PLATE`.

    The others are generated, unless `scans_folder` names a folder for `load_scans`. Then `seed`
    draws them from it, and prefers those that fit the gripper.

    Raises:
        InputError: The scans cannot be read.
    """
    mugs = [make_item("mug", "blue", pattern) for pattern in MUG_PATTERNS]
    plate = make_dish("plate", "white")
    if not scans_folder:
        can, box = make_item("can", "red", label="SODA"), make_item("box", "green", label="RICE")
        return [*mugs, can, box, make_item("ball", "yellow"), plate]
    scans = load_scans(Path(scans_folder).expanduser())
    drawn = [scans[index] for index in np.random.default_rng(seed).permutation(len(scans))]
    others = sorted(drawn, key=lambda item: not item.fits(PickSettings()))[:_OTHERS]
    return [*mugs, *others, plate]
