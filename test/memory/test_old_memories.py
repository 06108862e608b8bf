"""What release 0.1.0 stored of a camera's objects, which has no masks, is known again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from rendering import BLUE, box
from scenes import photograph
from typer.testing import CliRunner

from ref_memory_ros.cli.main import app
from ref_memory_ros.core.pictures import read_picture
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.identity.model import COLOURS, load_reid_model
from ref_memory_ros.models.loader import Models
from ref_memory_ros.perception.proposals import propose
from ref_memory_ros.perception.view_encoder import ViewEncoder
from ref_memory_ros.session import Session
from ref_memory_ros.sim.generated import make_item, twin_of
from ref_memory_ros.sim.world import World

pytestmark = pytest.mark.slow

BALL = make_item("ball", "yellow")
NAMED = {
    "Ana's favourite": make_item("mug", "blue", "striped"),
    "the fizzy one": make_item("can", "red", label="SODA"),
    "dinner": make_item("box", "green", label="RICE"),
}


def memory(*words):
    result = CliRunner().invoke(app, ["memory", *map(str, words)], catch_exceptions=False)
    return result.stdout


@pytest.fixture
def path(tmp_path):
    """Written by that release. It has those three, and two balls that it could not tell apart."""
    return shutil.copy(Path(__file__).with_name("format-1-table.db"), tmp_path / "memory.db")


def twins(path):
    listed = json.loads(memory("list", "--json", "--memory", path))["objects"]
    return {each["id"]: each["uncertain_with"] for each in listed if each["uncertain_with"]}


def test_its_names_find_their_things_on_another_table(path):
    items = [*NAMED.values(), BALL, twin_of(BALL)]
    with World(items, seed=5, depth_noise_m=0.002) as world, Session.open(path) as session:
        frame = world.frame()
        seen = session.observe(frame.rgb, frame.depth_m, frame.intrinsics)
        solids = {each.id: each.solid.transformed(frame.target_from_camera) for each in seen}
        assert sorted(solids) == [1, 2, 3, 4, 5]
        for name, item in NAMED.items():
            center_m = solids[session.ground(name).object_id].center_m
            assert np.linalg.norm(center_m - world.center_m(item.name)) < 0.03
        assert session.ground("my lucky one", "bo").status == "ambiguous"


def test_a_tight_thumbnail_of_a_slanting_thing_gives_the_view_that_the_camera_had():
    encoder = ViewEncoder(Models(Settings()), load_reid_model())
    frame = photograph([box(0, 0, (0.2, 0.03, 0.02), BLUE, yaw_deg=40)], size=(640, 480)).frame
    (seen,) = encoder.of_things(frame.rgb, propose(frame, []))
    remade = encoder.of_thumbnail(read_picture(seen.thumbnail_jpeg))
    for name in (COLOURS, load_reid_model().names[0]):
        assert seen.embeddings[name] @ remade.embeddings[name] > 0.85


def test_its_twins_stay_in_doubt_in_the_file_and_in_its_export(path, tmp_path):
    (first, (second,)), _ = twins(path).items()
    export = json.loads(memory("export", "--memory", path)) | {"version": 1}
    for each in export["objects"]:
        each["doubt"] = each["doubt"] and first
    (tmp_path / "old.json").write_text(json.dumps(export))
    memory("import", tmp_path / "old.json", "--memory", tmp_path / "copy.db")
    assert twins(tmp_path / "copy.db") == {first: [second], second: [first]}
