"""Each `ref-memory train-dialogue` command writes weights that have learned its data."""

import pytest
from commands import run
from dialogue_folders import TURNS, turn, write_dialogue
from episode_folders import keep_caches_in

from ref_memory_ros.core.settings.session import RuntimeSettings
from ref_memory_ros.language.transcript import Excerpt, Line
from ref_memory_ros.models.dialogue.describer import LoraDescriber
from ref_memory_ros.models.dialogue.mention_finder import TaggingFinder, WordEncoder
from ref_memory_ros.models.engines.runtime import choose_runtime
from ref_memory_ros.training.dialogue.link_network import fit_links

pytestmark = pytest.mark.slow


def train(part, folder, *options):
    run("train-dialogue", part, "--data", folder, "--output", folder / part, *options)
    return folder / part


def test_a_trained_adapter_describes_as_its_data_does(tmp_path):
    gold = "the cat over there"  # No untrained model would add those two words.
    turns = [
        {"speaker": "A", "text": "shall we take the cat?"},
        turn("B", "yes, I like it", "it", "cat", gold=gold),
    ]
    adapter = train("generator", write_dialogue(tmp_path, turns), "--epochs", 16)
    describer = LoraDescriber(choose_runtime(RuntimeSettings()), adapter)
    earlier, line = (Line(each["speaker"], each["text"]) for each in turns)
    assert describer.describe(Excerpt([earlier], line, (12, 14), "cat")) == gold


def test_a_trained_tagger_finds_the_mentions_in_new_messages(tmp_path):
    tagger = train("mentions", write_dialogue(tmp_path, 3 * TURNS))
    finder = TaggingFinder(WordEncoder(choose_runtime(RuntimeSettings())), tagger)
    meant = {"shall we take the bowl?": ["the bowl"], "yes, I miss it": ["it"], "hello": []}
    assert {text: [text[slice(*at)] for at in finder.find(text)] for text in meant} == meant


def test_the_same_seed_gives_the_same_links(tmp_path, monkeypatch):
    keep_caches_in(tmp_path, monkeypatch)
    monkeypatch.setattr(fit_links, "__defaults__", (5,))
    first, second = (train("links", write_dialogue(tmp_path)).read_bytes() for _ in range(2))
    assert first == second
