"""Labelled pictures for training a detector, in Ultralytics' format."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.types import Mask
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.world import World

_PICTURES_PER_SCENE = 8
_OBJECTS_PER_SCENE = 6
_VALIDATE_EVERY = 5


def write_dataset(folder: Path | str, items: Sequence[Item], pictures: int, seed: int = 0) -> Path:
    """Write `images/`, `labels/` and the `data.yaml` that is returned. Classes are categories.

    Each picture has its own layout, light and camera position. Every fifth is for validation.

    Args:
        folder: A new or empty folder.
        items: The objects, of which up to six stand in each picture.
        pictures: How many pictures to write.
        seed: Seeds all that is random.

    Raises:
        InputError: There are no items or fewer than two pictures, or the folder is not empty.
    """
    folder = Path(folder).resolve()
    if pictures < 2 or not items:
        raise InputError(f"Got {pictures} pictures of {len(items)} items; give 2 and 1 or more.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder; old labels would mix with the new.")
    classes = sorted({item.category for item in items})
    random = np.random.default_rng(seed)
    for first in range(0, pictures, _PICTURES_PER_SCENE):
        chosen = [items[index] for index in random.permutation(len(items))[:_OBJECTS_PER_SCENE]]
        with World(chosen, int(random.integers(2**31))) as world:
            for index in range(first, min(first + _PICTURES_PER_SCENE, pictures)):
                world.shuffle()
                world.change_light()
                world.move_camera(0.05)
                split = "train" if index % _VALIDATE_EVERY else "val"
                _write_picture(world, classes, folder, split, f"{index:06d}")
    facts = {"path": str(folder), "train": "images/train", "val": "images/val", "names": classes}
    lines = [f"{key}: {json.dumps(value)}\n" for key, value in facts.items()]
    (folder / "data.yaml").write_text("".join(lines), encoding="utf-8")
    return folder / "data.yaml"


def _write_picture(world: World, classes: list[str], folder: Path, split: str, stem: str) -> None:
    images, labels = folder / "images" / split, folder / "labels" / split
    images.mkdir(parents=True, exist_ok=True)
    labels.mkdir(parents=True, exist_ok=True)
    Image.fromarray(world.frame().rgb).save(images / f"{stem}.jpg", quality=92)
    lines = [
        f"{classes.index(world.items[name].category)} {box_text(mask)}\n"
        for name, mask in world.masks().items()
    ]
    (labels / f"{stem}.txt").write_text("".join(lines), encoding="utf-8")


def box_text(mask: Mask) -> str:
    """A mask's box as in a YOLO label: centre x and y, width and height, each from 0 to 1."""
    pixels = np.argwhere(mask)[:, ::-1]
    low, high = pixels.min(axis=0) / mask.shape[::-1], (pixels.max(axis=0) + 1) / mask.shape[::-1]
    return " ".join(f"{value:.6f}" for value in (*(low + high) / 2, *(high - low)))
