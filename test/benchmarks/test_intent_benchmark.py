import json

import pytest
from commands import run

from ref_memory_ros.benchmarks.intents.public_sets import fingerprint, score_public
from ref_memory_ros.benchmarks.intents.written_sets import LabelledUtterance, read_utterances, score
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.language.intent import Intent


def write(folder, source, **texts_by_act):
    lines = (
        json.dumps({"text": text, "language": "en", "act": act})
        for act, texts in texts_by_act.items()
        for text in texts
    )
    (folder / f"{source}.jsonl").write_text("\n".join(lines))


def test_the_development_and_test_sets_share_no_line():
    development, test = map(read_utterances, ("development", "test"))
    assert not {line.text for line in development} & {line.text for line in test}


def test_small_talk_read_as_a_request_counts_as_a_false_pick():
    lines = [LabelledUtterance(text="pick up the mug", intent=kind) for kind in ("chat", "fetch")]
    figures, misses = score(lines, lambda _: Intent("fetch"))
    assert figures == {"utterances": 2, "accuracy": 0.5, "declines_and_chat": 1, "false_picks": 1}
    assert misses == [{"text": "pick up the mug", "meant": "chat", "parsed": "fetch"}]


def test_a_sentence_that_the_parser_was_fitted_to_is_not_scored(tmp_path):
    write(
        tmp_path,
        "alfred",
        fetch=["Get the pen.", "take it", "lift it"],
        other=["walk", "take five"],
    )
    figures, misses = score_public(
        tmp_path,
        lambda text: Intent("fetch" if "take" in text else "chat"),
        {fingerprint("get the pen")},
        most=10,
    )
    assert (figures["alfred_fetch_sentences"], figures["alfred_fetch_heard"]) == (2, 0.5)
    assert figures["alfred_other_taken"] == 0.5
    assert [miss["text"] for miss in misses] == ["lift it", "take five"]


def test_a_folder_with_no_source_is_refused(tmp_path):
    with pytest.raises(InputError, match="no sentence to score"):
        score_public(tmp_path, lambda _: Intent("chat"), set(), most=10)


@pytest.mark.slow
def test_the_shipped_parser_holds_its_figures_in_every_language(tmp_path):
    write(
        tmp_path, "huric", fetch=["fetch the lilac teapot for Nan"], other=["dim the porch light"]
    )
    figures = json.loads(run("benchmark", "intents", "--data", tmp_path, "--misses", "--json"))
    assert (figures["huric_en_fetch_heard"], figures["huric_other_taken"]) == (1, 0)
    assert figures["test_accuracy"] >= 0.95
    assert figures["test_declines_and_chat"] > 40 and figures["test_false_picks"] == 0
    assert min(figures[f"{code}_accuracy"] for code in ("it", "de", "es", "fr", "zh")) >= 0.9
    assert figures["names_offered"] > 0.7 and figures["names_wrong"] < 0.03
    assert figures["names_absent_wrong"] < 0.04
    listed = {miss["text"] for miss in figures["development_misses"]}
    assert listed and listed <= {line.text for line in read_utterances("development")}
