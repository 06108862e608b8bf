"""Trains a small YOLO from scratch on simulated objects, in a few minutes on a CPU."""

import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from PIL import Image
from tqdm import tqdm

from ref_memory_ros.models.hub import loading
from ref_memory_ros.sim.dataset import box_text
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.world import World

# Tiles at the camera's own scale cost a twelfth of a picture each, and hold less bare table.
_TILE, _PICTURES, _EPOCHS = 160, 32, 20
_LEAST_VISIBLE = 0.4


def train_yolo(items: Sequence[Item], seed: int, output: Path) -> None:
    """Write to `output` the weights of a YOLO that finds these items in whole pictures.

    Its classes are the items' categories. `seed` fixes the layouts and the training.

    Raises:
        ModelError: Ultralytics is not installed.
    """
    with loading("Ultralytics", "Install the 'yolo' extra."):
        import ultralytics

    # It would download a font, which only plots use.
    with tempfile.TemporaryDirectory() as scratch, patch("ultralytics.data.utils.check_font"):
        model = ultralytics.YOLO("yolo11n.yaml")
        progress = tqdm(desc="Training YOLO", total=_EPOCHS, unit=" epochs", disable=None)
        model.add_callback("on_train_epoch_end", lambda _: progress.update())
        model.train(
            data=_write_tiles(Path(scratch), items, seed),
            project=scratch,
            seed=seed,
            imgsz=_TILE,
            epochs=_EPOCHS,
            batch=8,
            nbs=8,
            optimizer="AdamW",
            lr0=0.003,
            mosaic=0,
            scale=0.15,
            workers=0,
            cache=True,
            val=False,
            plots=False,
            amp=False,
        )
        progress.close()
        checkpoint = torch.load(model.trainer.last, weights_only=False)
        checkpoint["train_args"]["imgsz"] = 640
        torch.save(checkpoint, model.trainer.last)
        output.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(model.trainer.last, output)


def _write_tiles(folder: Path, items: Sequence[Item], seed: int) -> Path:
    classes, random = sorted({item.category for item in items}), np.random.default_rng(seed)
    for name in ("images", "labels"):
        (folder / name).mkdir()
    with World(items, seed) as world:
        for index in range(_PICTURES):
            world.shuffle()
            world.move_camera(0.05)
            rgb, masks = world.frame().rgb, world.masks()
            size = np.array(rgb.shape[:2])
            # One tile around each object, and two anywhere.
            centers = [np.argwhere(mask).mean(0) for mask in masks.values()]
            for number, center in enumerate([*centers, *random.uniform(0, size, (2, 2))]):
                corner = center + random.uniform(-0.75, -0.25, 2) * _TILE
                top, left = corner.clip(0, size - _TILE).astype(int)
                tile, stem = np.s_[top : top + _TILE, left : left + _TILE], f"{index}-{number}"
                Image.fromarray(rgb[tile]).save(folder / "images" / f"{stem}.png")
                lines = [
                    f"{classes.index(world.items[name].category)} {box_text(mask[tile])}\n"
                    for name, mask in masks.items()
                    if mask[tile].sum() > _LEAST_VISIBLE * mask.sum()
                ]
                (folder / "labels" / f"{stem}.txt").write_text("".join(lines))
    facts = {"path": str(folder), "train": "images", "val": "images", "names": classes}
    (folder / "data.yaml").write_text(json.dumps(facts))
    return folder / "data.yaml"
