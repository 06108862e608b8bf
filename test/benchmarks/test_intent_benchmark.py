import json
from typing import get_args

from commands import run

from ref_memory_ros.benchmarks.intents.benchmark import (
    SPLITS,
    LabelledUtterance,
    read_utterances,
    score,
)
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.language.intent import Kind
from ref_memory_ros.language.parser import reader_for
from ref_memory_ros.models.loader import Models


def test_the_sets_cover_the_kinds_and_share_no_line():
    development, test = map(read_utterances, SPLITS)
    assert {line.intent for line in development} == set(get_args(Kind))
    # Lines by the grammar's own author would spoil the test set, so it lacks these two.
    assert {line.intent for line in test} == set(get_args(Kind)) - {"home", "resume"}
    assert not {line.text for line in development} & {line.text for line in test}


def test_small_talk_read_as_a_request_counts_as_a_false_pick():
    lines = [LabelledUtterance(text="pick up the mug", intent=kind) for kind in ("chat", "fetch")]
    assert score(lines, reader_for(Models(Settings()).sentences())) == {
        "utterances": 2,
        "accuracy": 0.5,
        "declines_and_chat": 1,
        "false_picks": 1,
    }


def test_the_shipped_parser_reads_the_test_set_and_no_harmless_line_starts_a_pick():
    figures = score(read_utterances("test"), reader_for(Models(Settings()).sentences()))
    assert figures["accuracy"] >= 0.94
    assert figures["declines_and_chat"] > 40 and figures["false_picks"] == 0


def test_the_command_scores_both_sets_and_lists_only_development_misses(monkeypatch):
    labels = {
        "development": {"stop": "stop", "pick up the mug": "chat"},
        "test": {"pick up the box": "chat"},
    }
    monkeypatch.setattr(
        "ref_memory_ros.benchmarks.intents.benchmark.read_utterances",
        lambda split: [LabelledUtterance(text=t, intent=kind) for t, kind in labels[split].items()],
    )
    figures = json.loads(run("benchmark", "intents", "--misses", "--json"))
    assert (figures["development_accuracy"], figures["test_accuracy"]) == (0.5, 0)
    assert figures["development_misses"] == [
        {"text": "pick up the mug", "meant": "chat", "parsed": "fetch"}
    ]
