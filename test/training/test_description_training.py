import json
from dataclasses import replace

import pytest
from PIL import Image
from rendering import RED, ball
from scenes import photograph

from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
from ref_memory_ros.benchmarks.grounding.benchmark import GroundingBenchmark
from ref_memory_ros.benchmarks.grounding.dataset import read_playable
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.grounding.weights import Weights, shipped_weights
from ref_memory_ros.models.loader import Models
from ref_memory_ros.training.descriptions.train import examples, fit_descriptions
from ref_memory_ros.training.grounding import methods

pytestmark = pytest.mark.slow

FACING = Settings(viewpoint="facing")


def test_the_phrase_tables_give_the_labels_that_the_shipped_tagger_has():
    drawn = examples([], 6000, seed=0)
    shipped = Models(Settings()).tagger("descriptions").tag("the mug").labels
    assert {each.labels["language"] for each in drawn} == set(shipped["language"])
    for head in ("role", "mark", "depth"):
        assert {label for each in drawn for label, _ in each.spans[head]} == set(shipped[head]) - {
            ""
        }
    assert not [each.text for each in drawn if set(each.text) & set("[]{}|*")]


def test_a_tagger_can_be_trained_from_the_tables_alone():
    network = fit_descriptions([], Models(Settings()).multilingual(), 40, seed=0)
    assert set(network.token_heads) == {"role", "mark", "depth"}


def two_balls(folder):
    shapes = [ball(x, 0, 0.07, RED) for x in (-0.15, 0.15)]
    view = photograph(shapes)
    Image.fromarray(view.frame.rgb).save(folder / "table.png")
    objects = [
        {"id": name, "image": "table.png", "box": [*map(float, view.box_of(shape))]}
        for name, shape in zip("ab", shapes, strict=True)
    ]
    turns = [{"text": "Pick up the ball on my left.", "target": "b"}]
    lines = (json.dumps({"id": name, "objects": objects, "turns": turns}) for name in ("1", "2"))
    (folder / "episodes.jsonl").write_text("\n".join(lines))
    return read_playable([folder])


def test_the_softness_is_stored_with_the_episodes_that_it_has_seen(tmp_path):
    trainer = methods.Methods(CachedModels(FACING, tmp_path), 0, FACING)
    fitted = trainer.train_softness(shipped_weights(), two_balls(tmp_path))
    fitted.save(tmp_path / "fitted.safetensors")
    loaded = Weights.load(tmp_path / "fitted.safetensors")
    assert (loaded.softness, loaded.softness_fitted_on) == (fitted.softness, {"1", "2"})


def test_episodes_that_the_softness_has_seen_are_cross_validated(tmp_path, monkeypatch):
    seen = replace(shipped_weights(), softness_fitted_on=frozenset({"2"}))
    monkeypatch.setattr(methods, "shipped_weights", lambda: seen)
    sets, models = two_balls(tmp_path), CachedModels(FACING, tmp_path)
    ours = methods.Methods(models, 0, FACING).for_sets("ours", sets, [], None)
    figures = GroundingBenchmark(sets, models, 0, FACING).run_untaught({"ours": ours})
    assert "cross-validated" in ours.fitting
    assert figures["methods"]["ours"]["sets"][tmp_path.name]["nothing_taught"]["top1"]["value"] == 1
