"""The benchmark on real tables, played on simulated ones."""

import json
from functools import cache

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from ref_memory_ros.cli.main import app
from ref_memory_ros.core.geometry import box_of
from ref_memory_ros.sim.generated import make_item
from ref_memory_ros.sim.world import World

pytestmark = pytest.mark.slow

THINGS = [("mug", "red"), ("mug", "blue"), ("ball", "yellow"), ("box", "green")]
ITEMS = [make_item(*each) for each in THINGS]


@cache
def tables():
    """The frames and masks of three tables. The last has lost a thing."""
    shots = []
    with World(ITEMS, depth_noise_m=0.002) as world:
        for number in range(3):
            if number == 2:
                world.hide(ITEMS[2].name)
            world.shuffle()
            shots.append((world.frame(), world.masks()))
    return shots


def write_tables(folder, mislabel):
    """With `mislabel`, the mugs of the last table have changed names."""
    lines = []
    for number, (frame, masks) in enumerate(tables()):
        if number == 2 and mislabel:
            masks = masks | {"red_mug": masks["blue_mug"], "blue_mug": masks["red_mug"]}
        Image.fromarray(frame.rgb).save(folder / f"{number}.jpg", quality=95)
        depth_mm = np.nan_to_num(1000 * frame.depth_m).astype(np.uint16)
        Image.fromarray(depth_mm).save(folder / f"{number}.png")
        objects = [
            {"name": item.name, "category": kind, "colour": colour, "one_of_a_kind": True}
            | {"box": box_of(masks[item.name])}
            for item, (kind, colour) in zip(ITEMS, THINGS, strict=True)
            if item.name in masks
        ]
        line = {"rgb": f"{number}.jpg", "depth": f"{number}.png" if number else None}
        lines.append(line | {"intrinsics": frame.intrinsics._asdict(), "objects": objects})
    (folder / "frames.jsonl").write_text("\n".join(map(json.dumps, lines)))


def figures_of(folder, *options):
    words = ["benchmark", "tables", "--data", str(folder), "--json", *options]
    return json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)


def test_plain_tables_are_scored_right_and_drawn(tmp_path):
    write_tables(tmp_path, mislabel=False)
    figures = figures_of(tmp_path, "--overlays", str(tmp_path / "drawn"))
    kinds = ("described", "described_absent", "named", "named_absent")
    assert [figures[f"{each}_requests"] for each in kinds] == [11, 1, 7, 1]
    assert [figures[f"{each}_wrong"] for each in kinds] == [0] * 4
    assert figures["f1"] == figures["offered_right"] == 1
    assert figures["described_right"] > 0.8
    # A thing that has been seen once may draw a question.
    assert figures["named_right"] == pytest.approx(1 - figures["named_asked"])
    assert figures["named_right"] > 0.5
    assert len(list((tmp_path / "drawn").glob("*.png"))) == 3


def test_a_target_outside_the_labelled_box_is_wrong(tmp_path):
    write_tables(tmp_path, mislabel=True)
    figures = figures_of(tmp_path, "--no-depth")
    assert figures["described_wrong"] == 2 / 11 and figures["named_wrong"] == 2 / 7
