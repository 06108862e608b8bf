import json

import pytest
from commands import run
from dialogue_folders import write_dialogue
from episode_folders import keep_caches_in

from ref_memory_ros.benchmarks.dialogue.dataset import read_dialogues
from ref_memory_ros.benchmarks.dialogue.metrics import retrieval, set_f1
from ref_memory_ros.core.errors import InputError


@pytest.fixture
def data(tmp_path, monkeypatch):
    keep_caches_in(tmp_path, monkeypatch)
    return write_dialogue(tmp_path)


@pytest.mark.slow
def test_a_target_that_is_no_candidate_counts_as_a_miss(data):
    figures = json.loads(run("benchmark", "dialogue", "--data", data, "--json"))
    assert figures["accuracy"] == {"no_feedback": 0.75, "taught": 0.75}
    assert figures["session"]["full"]["taught"]["accuracy"] == 1
    assert figures["descriptions"]["our_chain"]["full"]["3"]["accuracy"] == 1
    assert figures["text"]["mention"]["7"]["jaccard"] == pytest.approx((1 + 0 + 2 / 3 + 1) / 4)


@pytest.mark.slow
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
