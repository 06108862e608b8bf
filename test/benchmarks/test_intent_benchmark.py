import json
from typing import get_args

from typer.testing import CliRunner

from ref_memory_ros.benchmarks.intents.benchmark import (
    SPLITS,
    LabelledUtterance,
    read_utterances,
    score,
)
from ref_memory_ros.cli.main import app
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


def test_only_development_misses_are_listed():
    result = CliRunner().invoke(app, ["benchmark", "intents", "--misses", "--json"])
    listed = {miss["text"] for miss in json.loads(result.stdout)["development_misses"]}
    assert listed <= {line.text for line in read_utterances("development")}
