"""The models of Roy et al., with the real pretrained encoders."""

import json

import numpy as np
import pytest
import torch
from episode_folders import games, keep_caches_in, run, text_scenes, write
from safetensors.torch import load_file

from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
from ref_memory_ros.benchmarks.common.episodes import Episode
from ref_memory_ros.benchmarks.grounding.paper_questions import Question
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.grounding.types import Candidate, Request
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.memory.records import ParsedExpression
from ref_memory_ros.training.roy import files
from ref_memory_ros.training.roy.baselines import BASELINES, by_similarity
from ref_memory_ros.training.roy.fitting import Schedule
from ref_memory_ros.training.roy.networks import Addition, Concatenation, Visual
from ref_memory_ros.training.roy.ranker import as_question
from ref_memory_ros.training.roy.trainer import COREFERENCE, SUPERVISED, PaperTrainer

pytestmark = pytest.mark.slow

SCENES = [Episode.model_validate(each) for each in text_scenes()]
TRAINER = "ref_memory_ros.training.roy.trainer"


@pytest.fixture(autouse=True)
def small(tmp_path_factory, monkeypatch):
    keep_caches_in(tmp_path_factory.getbasetemp() / "cache", monkeypatch)
    monkeypatch.setattr(f"{TRAINER}.ON_TEXT", Schedule(3e-3, 60, 20))
    monkeypatch.setattr(f"{TRAINER}.ON_PICTURES", Schedule(1e-3, 10, 5))


@pytest.fixture
def trainer(small):
    return PaperTrainer(CachedModels(Settings()), 0)


@pytest.fixture
def data(tmp_path):
    return ["--data", games(tmp_path / "games"), "--text", write(tmp_path / "t", text_scenes())]


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_prefers_the_like_expression_and_gives_none_a_zero(trainer, name):
    score = by_similarity(BASELINES[name](trainer.vectors))
    asked = [
        Question("red mug", ("a tall giraffe", None, "the red cup")),
        Question("?", ("!", None)),
    ]
    first, odd = score(asked)
    assert (np.argmax(first), first[1]) == (2, 0)
    assert np.isfinite(odd).all()
    assert score([Question("red mug", (None, None))])[0].tolist() == [0, 0]


@pytest.mark.parametrize("name", COREFERENCE)
def test_training_teaches_that_another_colour_is_another_object(trainer, name):
    score = trainer.on_text(name, SCENES).score
    (logits,) = score([Question("red mug", ("blue mug", None, "a big red mug"))])
    assert logits[0] < logits[1] < logits[2]


@pytest.mark.parametrize("name", COREFERENCE)
def test_a_score_does_not_depend_on_the_rest_of_the_batch(trainer, name):
    score, short = trainer.on_text(name, SCENES).score, Question("mug", ("red mug", "?", None))
    together = score([Question("the very " + "long " * 40 + "bowl", ("bowl", None)), short])
    assert together[1] == pytest.approx(score([short])[0], abs=1e-4)


def test_concatenation_starts_as_addition(trainer):
    parts = Visual(trainer.vectors), trainer.on_text("coref-sentence", SCENES)
    looks = trainer.vectors.captions.embed(["a mug", "a cat", "a rocket"]) / 10
    asked = [Question("red mug", ("blue mug", None, "red cup"), looks)]
    added, joined = (kind(*parts).score(asked)[0] for kind in (Addition, Concatenation))
    assert joined - joined[0] == pytest.approx(added - added[0], abs=1e-3)


def test_the_nearest_past_expression_is_used_and_a_denied_one_is_not(trainer):
    said = [("the red mug", "denied"), ("red cup", "taught"), ("the lucky one", "taught")]
    history = [
        ParsedExpression(1, text, "", origin, 0.0, mention=parse_mention(text))
        for text, origin in said
    ]
    candidates = [Candidate(1, np.ones(2), None, history), Candidate(2, np.ones(2), None)]
    request = Request(parse_mention("the red mug"), "", candidates)
    assert as_question(request, trainer.vectors).pasts == ("red cup", None)


def test_the_first_stage_is_reused_only_for_the_same_texts(trainer, monkeypatch):
    first, fits = trainer.on_text("coref-sentence", SCENES), []
    monkeypatch.setattr(f"{TRAINER}.fit", lambda *given: fits.append(given))
    assert torch.equal(trainer.on_text("joint-add", SCENES).weights, first.weights)
    assert not fits
    trainer.on_text("coref-sentence", SCENES[:7])
    assert fits


def test_the_seed_decides_the_weights(data, tmp_path, monkeypatch):
    def weights(name, seed):
        monkeypatch.setattr(f"{TRAINER}.default_cache", lambda: tmp_path / name)
        output = tmp_path / f"{name}.safetensors"
        run("train", *data, "--method", "coref-lstm", "--seed", seed, "--output", output)
        return load_file(output)["weights"]

    first = weights("first", 1)
    assert torch.equal(first, weights("again", 1))
    assert not torch.equal(first, weights("other", 2))


@pytest.mark.parametrize("name", ["coref-attention", "joint-add", "joint-concat"])
def test_trained_weights_are_scored_only_on_other_episodes(name, data, tmp_path, capsys):
    output = tmp_path / "new" / "model.safetensors"
    run("train", *data, "--method", name, "--output", output)
    assert {"one", "scene 0"} <= files.provenance(output).fitted_on
    command = ["benchmark", "grounding", *data[:2], "--weights", output, "--json"]
    with pytest.raises(InputError, match="was fitted to some of these episodes"):
        run(*command)
    episodes = data[1] / "episodes.jsonl"
    episodes.write_text(episodes.read_text().split("\n")[0].replace('"one"', '"new"'))
    capsys.readouterr()
    run(*command)
    result = json.loads(capsys.readouterr().out)["methods"][name]
    assert str(output) in result["fitting"]
    assert result["sets"]["games"]["same_user"]["all"]["count"] == 9


def test_the_benchmark_cross_validates_every_trained_model_of_the_paper(data, capsys):
    run("benchmark", "grounding", *data, "--method", "paper", "--json")
    methods = json.loads(capsys.readouterr().out)["methods"]
    assert {name for name in methods if "cross-validated" in methods[name]["fitting"]} == {
        *SUPERVISED
    }
    assert methods["joint-add"]["sets"]["games"]["same_user"]["1"]["value"] == 1


def test_a_baseline_cannot_be_trained(data):
    with pytest.raises(InputError, match="not a method that is trained"):
        run("train", *data, "--method", "word-overlap")
