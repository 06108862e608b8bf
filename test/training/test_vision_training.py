"""Each command that fits a part of vision runs, and what it writes has learned something."""

import numpy as np
import pytest
import torch
from commands import run
from episode_folders import keep_caches_in
from photo_folders import write_photos
from safetensors.numpy import load_file
from scenes import TABLE, look, photograph

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.models.engines.runtime import choose_runtime
from ref_memory_ros.models.loader import Models
from ref_memory_ros.models.segmenter.networks import Backbones
from ref_memory_ros.models.segmenter.weights import SegmenterWeights
from ref_memory_ros.session import Session
from ref_memory_ros.training.identity import view_sets
from ref_memory_ros.training.segmenter import box_votes
from ref_memory_ros.training.synthetic_tables import shots

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("photos"))


@pytest.fixture(autouse=True)
def small(tmp_path, monkeypatch):
    """The commands have no options for these sizes."""
    keep_caches_in(tmp_path, monkeypatch)
    monkeypatch.setattr(shots, "SHOTS_PER_RUN", 3)
    monkeypatch.setattr(box_votes, "_BATCH", 2)
    monkeypatch.setattr(view_sets, "_PAIRS", 3)
    monkeypatch.setattr(view_sets, "_SHOTS", 5)


def votes_on_and_off_things(weights, view):
    """The mean chance of a thing that the trained network gives to each kind of cell."""
    backbones = Backbones(choose_runtime(Settings()))
    inputs = backbones.inputs(view.frame, backbones.sam.encode(view.frame.rgb))
    with torch.inference_mode():
        chances = SegmenterWeights.load(weights).votes(*map(torch.tensor, inputs))[0][0].sigmoid()
    labels = np.where(view.owner < len(TABLE), view.owner + 1, 0).astype(np.uint8)
    is_thing = box_votes.VoteExample.of(inputs, labels).is_thing > 0
    return chances[is_thing].mean().item(), chances[~is_thing].mean().item()


def test_a_briefly_trained_segmenter_tells_things_from_the_table_and_outlines_one(folder, tmp_path):
    weights, view = tmp_path / "own.safetensors", photograph(TABLE)
    run("train", "segmenter", "--textures", folder, "--runs", 2, "--steps", 40, "--output", weights)
    # SAM outlines something in almost any box, so only this shows that the training has worked.
    on, off = votes_on_and_off_things(weights, view)
    assert on > off + 0.15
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


def test_a_folder_with_no_photos_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="no JPEG or PNG"):
        run("train", "segmenter", "--textures", tmp_path)
