import json

import pytest
from commands import run

from ref_memory_ros.benchmarks.intents.public_sets import fingerprint
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.models.loader import Models
from ref_memory_ros.models.tagger import Tagger, fitted_on
from ref_memory_ros.training.parser import written
from ref_memory_ros.training.parser.markup import labelled

THINGS = ["the cup", "a red pen", "the tall jar", "my old sock", "the bowl", "a key", "the lid"]


def test_marks_become_spans_of_the_plain_text():
    example = labelled(
        "put [thing {mine my} pen] and [thing the cup] in [in the box]", "place", "en"
    )
    assert example.text == "put my pen and the cup in the box"
    assert {
        label: example.text[a:b] for spans in example.spans.values() for label, (a, b) in spans
    } == {
        "mine": "my",
        "thing": "my pen",
        "thing2": "the cup",
        "in": "the box",
    }


def test_every_written_line_can_be_read_and_has_no_stray_mark():
    examples = list(written.written_examples(variants=1, seed=0))
    assert len(examples) > 20_000
    assert not [each.text for each in examples if not each.text or set(each.text) & set("[]{}")]


@pytest.mark.slow
def test_a_briefly_trained_parser_reads_a_new_sentence_and_records_what_it_saw(
    tmp_path, monkeypatch
):
    lines = ["# fetch", "grab [thing the mug]", "hand me [thing it]", "# chat", "I like [thing it]"]
    (tmp_path / "en.txt").write_text("\n".join([*lines, "# things", *THINGS, "# names", "Rex"]))
    monkeypatch.setattr(written, "FOLDER", tmp_path)
    for source, act, frame in (
        ("alfred", "place", "Put {} on the desk."),
        ("clinc", "other", "is {} taxed"),
    ):
        rows = (
            json.dumps({"text": frame.format(it), "language": "en", "act": act}) for it in THINGS
        )
        (tmp_path / f"{source}.jsonl").write_text("\n".join(rows))
    output = tmp_path / "commands.safetensors"
    run("train", "parser", "--data", tmp_path, "--output", output, "--epochs", 12, "--variants", 6)
    tagging = Tagger(Models(Settings()).multilingual(), output).tag("put the spoon on the desk")
    assert tagging.of_text("kind")["place"] > 0.5
    assert [(role, tagging.text[a:b]) for role, (a, b) in tagging.spans("role")] == [
        ("thing", "the spoon"),
        ("on", "the desk"),
    ]
    assert fingerprint("put the cup on the desk") in fitted_on(output)
