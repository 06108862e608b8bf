import json
from typing import get_args

import pytest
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


@pytest.fixture(scope="module")
def figures():
    return json.loads(run("benchmark", "intents", "--misses", "--json"))


def test_the_shipped_parser_reads_the_test_set_and_no_harmless_line_starts_a_pick(figures):
    assert figures["test_accuracy"] >= 0.94
    assert figures["test_declines_and_chat"] > 40 and figures["test_false_picks"] == 0


def test_all_development_misses_are_listed_and_no_others(figures):
    listed = [miss["text"] for miss in figures["development_misses"]]
    right = round(figures["development_accuracy"] * figures["development_utterances"])
    assert len(listed) == figures["development_utterances"] - right
    assert set(listed) <= {line.text for line in read_utterances("development")}
