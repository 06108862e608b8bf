"""Plans, logs and tables as people and earlier releases save them. No model is needed."""

import json
from html.parser import HTMLParser

import pytest
from commands import run
from studies import examples, files_holding, rows

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.study.log_reader import read_log
from ref_memory_ros.study.plan import read_plan
from ref_memory_ros.study.report import write_report
from ref_memory_ros.study.scores import count_words, score_logs
from ref_memory_ros.study.spreadsheet import write_csv

PLAN = examples("yaml")[0]
SAVED_AS = [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]


def released(event, speaker="", text="", answer_id=None, ranking=(), chosen=None, outcome="done"):
    """A line with the fields of the first release, and no others."""
    return {
        **{"time_s": 1e9, "event": event, "speaker": speaker, "text": text},
        **{"answer_id": answer_id, "ranking": ranking, "object_id": chosen},
        "correction": chosen if outcome == "corrected" else None,
        **{"outcome": outcome, "has_target": chosen is not None, "latency_s": 0.1},
    }


def save(path, lines, encoding="utf-8", newline="\n", end=""):
    text = "".join(f"{json.dumps(each, ensure_ascii=False)}\n" for each in lines) + end
    path.write_text(text, encoding, newline=newline)
    return path


FIRST, SECOND = [[1, 0.6], [2, 0.4]], [[2, 0.9], [1, 0.1]]
OLD_LOG = [
    released("fetch", "Zoë", "get my mug", 1, FIRST, None, "ambiguous"),
    released("correct", "Zoë", "get my mug", 1, FIRST, 2, "corrected"),
    released("chat", "bo"),
    released("fetch", "Zoë", "my mug", 2, SECOND, 2, "grounded"),
    released("fetch", "bo", "get the cup", 3, FIRST, 1, "grounded"),
    released("reject", "bo", "not that one"),
    released("reset"),
]


@pytest.mark.parametrize(("encoding", "newline"), SAVED_AS)
def test_a_log_of_the_first_release_is_scored(tmp_path, encoding, newline):
    log = read_log(save(tmp_path / "old.jsonl", OLD_LOG, encoding, newline, '{"time_s": 1'))
    scores = [each.score for each in score_logs([log])[0]]
    assert log.damaged == 1
    assert [
        (it.participant, it.repetition, it.intended_from, it.top_1, it.questions, it.words)
        for it in scores
    ] == [
        ("Zoë", 1, "corrected", False, 1, 3),
        ("Zoë", 2, "assumed", True, 0, 2),
        ("bo", None, "rejected", False, 0, 6),
    ]


@pytest.mark.parametrize(("encoding", "newline"), SAVED_AS)
def test_a_participant_is_erased_from_a_copy_of_a_log(tmp_path, encoding, newline):
    unfinished = '{"time_s": 1.0, "event": "fetch", "speaker": "Zoë", "text": "get my m'
    log = save(tmp_path / "copy.jsonl", OLD_LOG, encoding, newline, unfinished)
    assert "copy.jsonl: 4." in run("study", "withdraw", "ZOË", "--log", log)
    assert [each.speaker for each in read_log(log).lines] == ["bo", "bo", "bo", ""]
    assert not files_holding(tmp_path, "get my m")


def test_a_report_keeps_text_as_text_and_replaces_no_other_file(tmp_path):
    markup, condition = "=<script>alert(1)</script>", r"_$\oops$ <b>记忆</b>"
    trial = {"participant": "007", "condition": condition, "trial": 1, "repetition": 1}
    lines = [released("trial") | trial, released("chat", "007", markup) | trial]
    logs = save(tmp_path / "new.jsonl", lines), save(tmp_path / "old.jsonl", OLD_LOG)
    report, tags = write_report(logs, tmp_path / "out"), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(page := report.page.read_text())
    assert "script" not in tags and "&lt;script&gt;" in page and "no plan" in page
    row = rows(tmp_path / "out" / "trials.csv")[0]
    assert (row["participant"], row["request"], row["top_1"]) == ("'007", f"'{markup}", "")
    assert any("not known: 1" in each for each in report.notes)

    (tmp_path / "trials.csv").write_text("my own")
    for log, folder, fault in (
        (logs[0], tmp_path, "Name another folder"),
        (tmp_path / "trials.csv", tmp_path / "out", "no study log"),
        (tmp_path / "missing.jsonl", tmp_path / "out", "Cannot read"),
        (save(tmp_path / "empty.jsonl", []), tmp_path / "out", "no request"),
    ):
        with pytest.raises(InputError, match=fault):
            write_report([log], folder)
    assert (tmp_path / "trials.csv").read_text() == "my own" and report.page.read_text() == page


def test_look_alikes_that_exchange_ids_do_not_make_a_wrong_choice_right(tmp_path):
    def at(left_id, right_id):
        boxes = {left_id: [0, 0, 0.2, 0.2], right_id: [0.8, 0, 1, 0.2]}
        return {"objects": [{"id": key, "looks": "mug", "box": it} for key, it in boxes.items()]}

    lines = [
        released("trial"),
        released("fetch", "p", "an attempt that is done again", 1, FIRST, 1, "grounded"),
        released("trial"),
        released("fetch", "p", "my mug", 2, FIRST, 1, "grounded") | at(1, 2),
        released("click", "p", "my mug", 2, FIRST, 1, "corrected") | at(2, 1),
        released("mark", chosen=1) | at(2, 1),
    ]
    trial = {"participant": "p", "condition": "c", "trial": 1}
    log = read_log(save(tmp_path / "log.jsonl", [each | trial for each in lines]))
    (scored,), redone = score_logs([log])
    assert (redone, scored.score.top_1, scored.score.right_in_the_end) == (1, False, True)


def test_no_cell_is_a_formula(tmp_path):
    texts = ["=1+1", " @cmd", "-2+3", "a;=1", "1/2", 'mug, "tall"\nZoë\'s', "+"]
    write_csv(tmp_path / "t.csv", ["text", "n"], [{"text": each, "n": -1} for each in texts])
    assert [each["text"] for each in rows(tmp_path / "t.csv")] == [
        *("'=1+1", "' @cmd", "'-2+3", "a;'=1", "'1/2", texts[5], "'+")
    ]
    assert rows(tmp_path / "t.csv")[0]["n"] == "-1"


def test_words_are_counted_in_any_language():
    assert [count_words(each) for each in ("Bob's mug, please!", "拿红杯子", "")] == [3, 4, 0]


@pytest.mark.parametrize(("encoding", "newline"), SAVED_AS)
def test_a_plan_is_read_as_editors_save_it(tmp_path, encoding, newline):
    text = PLAN.replace("p01", "007").replace("ball", "no") + "shuffle: true\n"
    (tmp_path / "plan.yaml").write_text(text, encoding, newline=newline)
    trials = read_plan(tmp_path / "plan.yaml").trials("007")
    assert [each.vision_only for each in trials] == [False] * 9 + [True] * 9
    rounds = [tuple(each.target for each in trials[at : at + 3]) for at in range(0, 18, 3)]
    assert all(set(each) == {"no", "box", "can"} for each in rounds) and len(set(rounds)) > 1
    assert trials == read_plan(tmp_path / "plan.yaml").trials("007")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("p02", "p01", "line 7: 'p01' stands twice"),
        ("p02", "P01", "'p01' stands twice under participants"),
        ("[vision only, memory]", "[vision]", "p02 has 'vision', which is not under conditions"),
        ("vision_only", "vision-only", "The keys are vision_only"),
        ("reset_memory: each_condition", "", "reset_memory: Field required"),
        ("  p03", "\tp03", "line 8.*spaces"),
        ("repetitions: 3", "repetitions: 0", "repetitions"),
        ("ball", "Bäll", "UTF-8"),
        (PLAN, "a, b", "no plan"),
    ],
)
def test_a_faulty_plan_is_refused_with_its_cause(tmp_path, old, new, fault):
    (tmp_path / "plan.yaml").write_text(PLAN.replace(old, new), "cp1252")
    with pytest.raises(InputError, match=fault):
        read_plan(tmp_path / "plan.yaml")
