"""Each command that fits a part of vision runs, and what it writes has learned something."""

import json

import numpy as np
import pytest
import skimage.data
from PIL import Image
from safetensors.numpy import load_file
from scenes import TABLE, look, photograph
from typer.testing import CliRunner

from ref_memory_ros.cli.main import app
from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.errors import InputError, ModelError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.models.loader import Models
from ref_memory_ros.session import Session

PHOTOS = {"cat": skimage.data.chelsea, "cup": skimage.data.coffee, "rocket": skimage.data.rocket}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three cuttings of each of three real photos, listed in both ways."""
    folder, views, instances = tmp_path_factory.mktemp("photos"), [], []
    for name, photo in PHOTOS.items():
        files = [f"{name} {cut}.jpg" for cut in range(3)]
        for cut, file in enumerate(files):
            Image.fromarray(photo()[10 * cut :, 25 * cut :]).save(folder / file)
        views += [{"image": file, "instance": name, "category": name} for file in files]
        instances.append({"id": name, "images": files})
    for file, lines in (("photos.jsonl", views), ("instances.jsonl", instances)):
        (folder / file).write_text("\n".join(map(json.dumps, lines)))
    return folder


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def test_a_briefly_trained_segmenter_outlines_a_thing(folder, tmp_path):
    weights, view = tmp_path / "own.safetensors", photograph(TABLE)
    run("train", "segmenter", "--textures", folder, "--runs", 2, "--steps", 60, "--output", weights)
    found = Models(Settings(segmenter_weights=str(weights))).segmenter().segment(view.frame, 0.01)
    assert max(iou(each.box, view.box_of(shape)) for each in found for shape in TABLE) > 0.7


def test_a_memory_is_known_again_under_identity_weights_of_ones_own(folder, tmp_path):
    weights, path = tmp_path / "own.safetensors", tmp_path / "memory.db"
    data = ["--textures", folder, "--views", folder, "--photos", folder, "--share", 1]
    run("train", "identity", *data, "--runs", 1, "--output", weights)
    with Session.open(path) as session:
        ids = look(session, *TABLE)
    with Session.open(path, identity_weights=str(weights)) as session:
        view = photograph(TABLE, pitch_deg=50)
        assert [session.recognise(view.frame.rgb, view.box_of(each))[0][0] for each in TABLE] == ids


def test_a_better_score_is_calibrated_to_a_higher_chance(folder, tmp_path):
    weights = tmp_path / "glossary.safetensors"
    run("train", "glossary", "--views", folder, "--share", 1, "--tables", 2, "--output", weights)
    tensors = load_file(weights)
    assert all(np.sum(tensors[f"{part}.output"][:-1]) > 0 for part in ("kind", "colour", "print"))


def test_photos_are_known_again_by_odds_that_were_fitted_on_other_things(folder):
    figures = json.loads(run("benchmark", "reid", "--data", folder, "--json"))["one_photo"]
    assert figures == {"queries": 18, "top1": 1, "recognised_rate": 1, "stranger_rate": 0}


def test_a_folder_with_no_photos_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="no JPEG or PNG"):
        run("train", "segmenter", "--textures", tmp_path)


@pytest.mark.parametrize("setting", ["segmenter_weights", "identity_weights"])
def test_weights_that_are_not_there_fail_with_the_remedy(tmp_path, setting):
    with (
        pytest.raises(ModelError, match=setting),
        Session.open(None, **{setting: str(tmp_path / "missing")}) as session,
    ):
        look(session)
