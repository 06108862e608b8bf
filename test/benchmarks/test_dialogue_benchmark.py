import json

import pytest
import skimage.data
from PIL import Image
from safetensors.torch import load_file
from typer.testing import CliRunner

from ref_memory_ros.benchmarks.dialogue.dataset import read_dialogues
from ref_memory_ros.benchmarks.dialogue.metrics import retrieval, set_f1
from ref_memory_ros.cli.main import app
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.session import RuntimeSettings
from ref_memory_ros.language.transcript import Excerpt, Line
from ref_memory_ros.models.dialogue.describer import LoraDescriber
from ref_memory_ros.models.dialogue.mention_finder import Tagger
from ref_memory_ros.models.engines.runtime import choose_runtime
from ref_memory_ros.training.dialogue.link_network import fit_links


def turn(speaker, text, words, target, candidates=("cat", "cup")):
    start, gold = text.index(words), f"the {target}"
    descriptions = {"mention": words, "gt_manual_3": gold, "gt_manual_7": gold}
    mention = {"start": start, "end": start + len(words), "targets": [target]}
    mentions = [mention | {"descriptions": descriptions}]
    return {"speaker": speaker, "text": text, "candidates": candidates, "mentions": mentions}


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "ref_memory_ros.benchmarks.common.embedding_cache.default_cache", lambda: tmp_path
    )
    Image.fromarray(skimage.data.chelsea()).save(tmp_path / "cat.png")
    Image.fromarray(skimage.data.coffee()).save(tmp_path / "cup.png")
    turns = [
        {"speaker": "A", "text": "hello"},
        turn("A", "shall we take the cat?", "the cat", "cat"),
        turn("B", "yes, I like it", "it", "cat"),
        turn("A", "then the coffee cup", "the coffee cup", "cup"),
        turn("B", "I miss the cat", "the cat", "cat", ["cup"]),
    ]
    objects = [{"id": name, "image": f"{name}.png"} for name in ("cat", "cup")]
    episode = {"id": "one", "objects": objects, "turns": turns}
    (tmp_path / "episodes.jsonl").write_text(json.dumps(episode))
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_a_target_that_is_no_candidate_counts_as_a_miss(data):
    figures = json.loads(run("benchmark", "dialogue", "--data", data, "--json"))
    assert figures["accuracy"] == {"no_feedback": 0.75, "taught": 0.75}
    assert figures["session"]["full"]["taught"]["accuracy"] == 1
    assert figures["descriptions"]["our_chain"]["full"]["3"]["accuracy"] == 1
    assert figures["text"]["mention"]["7"]["jaccard"] == pytest.approx((1 + 0 + 2 / 3 + 1) / 4)


def test_the_tables_have_the_paper_beside_ours(data):
    assert "0.62 / 0.62" in run("benchmark", "dialogue", "--data", data)


def test_a_span_outside_its_message_is_named(data):
    file = data / "episodes.jsonl"
    file.write_text(file.read_text().replace('"end": 21', '"end": 99'))
    with pytest.raises(InputError, match="not within the text"):
        read_dialogues(data)


def test_the_measures_match_worked_examples():
    assert retrieval([1, 3, None]) == pytest.approx({"accuracy": 1 / 3, "mrr": 4 / 9, "ndcg": 0.5})
    assert set_f1([({1, 2}, {1}), (set(), {3})]) == {"precision": 0.5, "recall": 0.5, "f1": 0.5}


def test_a_trained_adapter_loads_and_describes(data):
    run("train-dialogue", "generator", "--data", data, "--output", data / "adapter")
    describer = LoraDescriber(choose_runtime(RuntimeSettings()), data / "adapter")
    assert "\n" not in describer.describe(Excerpt([], Line("A", "take it"), (5, 7)))


def test_a_trained_tagger_loads(data):
    run("train-dialogue", "mentions", "--data", data, "--output", data / "tagger")
    Tagger().load_state_dict(load_file(data / "tagger"))


def test_the_same_seed_gives_the_same_links(data, monkeypatch):
    monkeypatch.setattr(fit_links, "__defaults__", (5,))
    for name in ("first", "second"):
        run("train-dialogue", "links", "--data", data, "--output", data / name)
    assert (data / "first").read_bytes() == (data / "second").read_bytes()
