"""`ref-memory benchmark grounding`, with the real models."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from episode_folders import game, games, keep_caches_in, run, turn, write
from PIL import Image

from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
from ref_memory_ros.benchmarks.grounding.benchmark import GroundingBenchmark
from ref_memory_ros.benchmarks.grounding.conditions import Conditions
from ref_memory_ros.benchmarks.grounding.cross_validation import fixed
from ref_memory_ros.benchmarks.grounding.dataset import read_playable
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.grounding.types import Scores
from ref_memory_ros.grounding.weights import shipped_weights
from ref_memory_ros.training.grounding.fusion import fit_fusion

pytestmark = pytest.mark.slow


def ship_as_fitted_on(ids, monkeypatch):
    weights = replace(shipped_weights(), fitted_on=frozenset(ids))
    monkeypatch.setattr(
        "ref_memory_ros.training.grounding.methods.shipped_weights", lambda: weights
    )


@pytest.fixture(autouse=True)
def apart(tmp_path_factory, monkeypatch):
    keep_caches_in(tmp_path_factory.getbasetemp() / "cache", monkeypatch)
    ship_as_fitted_on(["another episode"], monkeypatch)


@pytest.fixture
def benchmark(capsys):
    def figures(folder, *words):
        run("benchmark", "grounding", "--data", folder, "--json", *words)
        return json.loads(capsys.readouterr().out)

    return figures


class Fickle:
    """Is sure of each candidate in turn, whatever is asked."""

    def __init__(self):
        self.requests = []

    def rank(self, request):
        self.requests.append(request)
        count = len(request.candidates)
        return Scores(np.eye(count)[len(self.requests) % count])


def test_memory_beats_vision_on_nicknames_and_every_turn_is_counted(benchmark, tmp_path):
    methods = benchmark(games(tmp_path / "games"))["methods"]
    ours, vision = (methods[name]["sets"]["games"] for name in ("ours", "vision"))
    assert "shipped" in methods["ours"]["fitting"]
    counts = {name: each["count"] for name, each in ours["same_user"].items()}
    assert counts == {"0": 9, "1": 9, "2+": 9, "all": 27}
    assert ours["same_user"]["2+"]["value"] > vision["same_user"]["2+"]["value"]
    assert ours["first_mentions"]["vision"] == vision["same_user"]["0"]
    assert vision["same_user"]["0"]["value"] == 1
    assert ours["across_users"]["count"] == 18


@pytest.mark.parametrize("seen", [["two"], []])
def test_weights_that_may_have_seen_an_episode_are_not_used(benchmark, tmp_path, monkeypatch, seen):
    ship_as_fitted_on(seen, monkeypatch)
    monkeypatch.setattr(
        "ref_memory_ros.training.grounding.train.fit_fusion", partial(fit_fusion, steps=5)
    )
    figures = benchmark(games(tmp_path / "games"), "--method", "ours")
    assert "cross-validated by group in 2 folds" in figures["methods"]["ours"]["fitting"]


def test_a_bad_ranker_fails_the_checks(tmp_path):
    sets = read_playable([games(tmp_path / "games")])
    results = GroundingBenchmark(sets, CachedModels(Settings()), 0).run(
        {"bad": fixed(Fickle(), "")}, ["bad"]
    )
    figures = results["methods"]["bad"]["sets"]["games"]
    top1 = figures["same_user"]["all"]["value"]
    assert figures["said_twice"]["same_object"]["value"] == 0
    assert figures["absent_not_acted_on"]["after_history"]["together"]["value"] == 0
    assert figures["calibration_error"] == pytest.approx(1 - top1)
    assert figures["first_mentions"]["difference"]["value"] < 0
    shuffled = figures["shuffled"]
    assert shuffled["change"]["value"] == pytest.approx(shuffled["top1"]["value"] - top1)


def test_across_users_the_history_is_all_another_games(tmp_path):
    first = game("one", "same", [turn("zorblat", "cat"), turn("quimby", "coffee")])
    second = game("two", "same", [turn("the kitten", "cat"), turn("the espresso", "coffee")])
    (data,), ranker = read_playable([write(tmp_path / "games", [first, second])]), Fickle()
    histories = []
    for _ in Conditions(data, fixed(ranker, ""), CachedModels(Settings()), 0).across_users():
        request = ranker.requests[-1]
        history = [said for each in request.candidates for said in each.history]
        assert request.speaker not in {said.speaker for said in history}
        histories.append({said.text for said in history})
    assert histories == [{"the kitten", "the espresso"}] * 2 + [{"zorblat", "quimby"}] * 2


def test_unknown_speakers_have_no_across_users_figure(benchmark, tmp_path):
    folder = write(tmp_path / "games", [game(name, "same", speaker=None) for name in "ab"])
    figures = benchmark(folder, "--method", "vision")
    assert figures["methods"]["vision"]["sets"]["games"]["across_users"] is None


def test_what_cannot_be_scored_is_named_and_the_rest_is_tabled_and_drawn(tmp_path, capsys):
    good = game("good", "a", [turn("hello", None), turn("the cat", "cat")])
    blind = game("blind", "b") | {"objects": [{"id": each} for each in ("cat", "coffee", "rocket")]}
    folder = write(tmp_path / "[games]", [good, blind, game("idle", "c", [turn("hello", None)])])
    run("benchmark", "grounding", "--data", folder, "--plot", tmp_path / "new" / "plot.png")
    shown = capsys.readouterr().out
    for part in ("1 with an object that has no image", "1 with no turn", "[games]", "100.0", "n/a"):
        assert part in shown
    assert Image.open(tmp_path / "new" / "plot.png").width > 500


def test_a_target_outside_the_candidates_is_a_miss(benchmark, tmp_path):
    turns = [turn("the cat", "cat", candidates=["coffee", "rocket"]), turn("the rocket", "rocket")]
    figures = benchmark(write(tmp_path / "games", [game("one", "a", turns)]), "--method", "vision")
    assert figures["methods"]["vision"]["sets"]["games"]["same_user"]["all"]["value"] == 0.5


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cat.png", None, "episode one: the image of object cat, cat.png, is missing"),
        ("cat.png", "words", "cat.png as a picture"),
        ("episodes.jsonl", None, "episodes.jsonl"),
        ("episodes.jsonl", json.dumps(game("a", "a")) + "\n{oops", "line 2"),
        ("episodes.jsonl", json.dumps(game("a", "a", [turn("it", "dog")])), "no object's id"),
        ("episodes.jsonl", json.dumps(game("a", "a", [turn(" ", "cat")])), "turn 1 has a target"),
        ("episodes.jsonl", json.dumps(game("a", "a", [turn("hi", None)])), "can be scored"),
    ],
)
def test_bad_data_is_refused_with_the_cause(benchmark, tmp_path, name, content, cause):
    folder = games(tmp_path / "games")
    if content is None:
        (folder / name).unlink()
    else:
        (folder / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        benchmark(folder, "--method", "vision")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--method", "magic"], "no method 'magic'"),
        (["--method", "all"], "give --text"),
        (["--plot", "plot.doc"], "ends in .png"),
        (["--weights", "missing.safetensors"], "missing.safetensors"),
        (["--weights", "any.safetensors", "--folds", "2"], "Give one"),
    ],
)
def test_a_mistaken_option_is_refused_with_the_remedy(benchmark, tmp_path, words, cause):
    with pytest.raises(InputError, match=cause):
        benchmark(games(tmp_path / "games"), *words)
