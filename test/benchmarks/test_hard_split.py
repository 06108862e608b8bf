"""The STANDARD and HARD splits."""

import json

import pytest
from episode_folders import keep_caches_in, run, text_scenes, write

from ref_memory_ros.benchmarks.common.episodes import Episode
from ref_memory_ros.benchmarks.grounding.hard_split import head_noun, split
from ref_memory_ros.benchmarks.grounding.paper_questions import text_questions
from ref_memory_ros.core.errors import InputError

SCENES = [Episode.model_validate(each) for each in text_scenes()]


@pytest.mark.parametrize(
    ("phrase", "head"),
    [
        ("the orange mugs", "mug"),
        ("pizza box on the table", "box"),
        ("woman holding a mug", None),
        ("left one", None),
    ],
)
def test_the_head_noun_is_the_kind_that_is_meant(phrase, head):
    assert head_noun(phrase) == head


@pytest.mark.parametrize("seed", range(3))
def test_training_holds_no_test_scene_and_for_hard_no_held_out_noun(seed):
    parts = split(SCENES, seed)
    trained = {each.group for each in (*parts.hard_training, *parts.standard_training)}
    assert trained.isdisjoint(each.group for each in parts.test)
    said = {word for each in parts.hard_training for t in each.turns for word in t.text.split()}
    assert said.isdisjoint(parts.held_out)
    assert {head_noun(each.question.query) for each in parts.hard_test} == parts.held_out
    assert len(parts.hard_training) == len(parts.standard_training)


def test_a_query_is_not_its_own_past_and_having_a_past_gives_nothing_away():
    examples = list(text_questions(SCENES, 0))
    assert all(each.question.query not in each.question.pasts for each in examples)
    for of_target in (True, False):
        pasts = [each.question.pasts[each.target == of_target] for each in examples]
        assert pasts.count(None) / len(pasts) == pytest.approx(0.53, abs=0.08)


def test_too_few_scenes_are_refused():
    with pytest.raises(InputError, match="too few"):
        split(SCENES[:2], 0)


@pytest.mark.slow
def test_the_command_scores_both_splits(tmp_path, monkeypatch, capsys):
    keep_caches_in(tmp_path, monkeypatch)
    command = ["benchmark", "hard", "--text", write(tmp_path / "texts", text_scenes())]
    run(*command, "--method", "projection", "--json")
    splits = json.loads(capsys.readouterr().out)["methods"]["projection"]
    assert splits["hard"]["all"]["count"] < splits["standard"]["all"]["count"]
    assert splits["hard"]["1"]["value"] > 0.9
    run(*command, "--method", "word-overlap")
    assert "HARD" in capsys.readouterr().out
