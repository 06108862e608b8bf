"""A scripted study of three participants in two conditions, with the real models."""

import re
import shutil
from collections import Counter
from dataclasses import fields
from typing import NamedTuple

import pytest
from commands import run
from PIL import Image
from rendering import RED, ball
from scenes import BLUE_BOX, GREEN_CAN, RED_BALL, TABLE, look, photograph
from studies import PAGE, command, examples, files_holding, logged, rows

from ref_memory_ros.console.memory_view import MemoryView
from ref_memory_ros.console.situation import situation_of
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.memory.study_log import LogLine
from ref_memory_ros.study.experiment import Experiment
from ref_memory_ros.study.local_robot import LocalRobot
from ref_memory_ros.study.plan import Plan, read_plan

pytestmark = pytest.mark.slow
OTHER_BALL = ball(0.05, -0.14, 0.08, RED)


class Step(NamedTuple):
    """What a participant does in a trial, and what the report must make of it."""

    acts: tuple
    top_1: int
    words: int
    questions: int = 0
    corrections: int = 0
    overrides: int = 0


def step_of(trial):
    """Everyone calls the green can "the blue box", which only a memory can get right."""
    if trial.target == "box":
        if trial.participant == "p03" and trial.repetition == 2:
            return Step(("lovely weather today, isn't it", "override"), 0, 5, overrides=1)
        return Step(("where is the box in the middle?",), 1, 7)
    if trial.target == "ball":
        if trial.repetition == 1:
            return Step(("get the red ball", "click"), None, 4, questions=1, corrections=1)
        return Step(("get the ball on the left",), 1, 6)
    said = "pick up the blue box" if trial.repetition == 1 else "the blue box"
    words = 5 if trial.repetition == 1 else 3
    if trial.condition == "memory" and trial.repetition > 1:
        return Step((said,), 1, words)
    return Step((said, "not that one", "click"), 0, words + 3, corrections=2)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "plan.yaml").write_text(examples("yaml")[0])
    plan, script = read_plan(folder / "plan.yaml"), []
    files = folder / "study.db", folder / "logs" / "study.jsonl"
    with LocalRobot(*files, detector="none", viewpoint="camera") as robot:
        experiment, ids = Experiment(plan, robot), {}
        for participant in plan.participants:
            for trial in plan.trials(participant):
                experiment.start(participant, trial.number)
                if not robot.session.in_view:
                    seen = look(robot, RED_BALL, BLUE_BOX, GREEN_CAN, OTHER_BALL)
                    ids = dict(zip(plan.targets, seen, strict=False))
                robot.mark(ids[trial.target])
                script.append((trial, step := step_of(trial)))
                for act in step.acts:
                    if act == "click":
                        robot.conversation.correct(ids[trial.target])
                    elif act == "override":
                        robot.override(ids[trial.target])
                    else:
                        robot.conversation.respond(act, "Zoë Real-Name")
            experiment.pause()
            robot.conversation.respond(f"call the box in the middle Secret{participant}")
            experiment.finish()
    return folder, script


@pytest.fixture
def folder(played, tmp_path, monkeypatch):
    """A copy of the study's files, whose memory knows only the copy's log."""
    shutil.copytree(played[0], tmp_path, dirs_exist_ok=True)
    (tmp_path / "study.db.logs").write_text(f"{tmp_path / 'logs' / 'study.jsonl'}\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_reports_counts_are_those_of_the_script(played, folder, capsys):
    assert "Participants: 3. Conditions: 2. Trials: 54." in run(*command("study report"))
    trials, expected = rows(folder / "report" / "trials.csv"), Counter()
    for row, (trial, step) in zip(trials, played[1], strict=True):
        assert [row[key] for key in ("participant", "condition", "trial", "target")] == [
            *(trial.participant, trial.condition, str(trial.number), trial.target)
        ]
        assert (row["request"], row["right_in_the_end"]) == (step.acts[0], "1")
        # Of two equal balls either may lead, but the robot must ask.
        top_1 = int(row["top_1"]) if step.top_1 is None else step.top_1
        counts = step._replace(top_1=top_1)._asdict() | {"right_at_once": step.top_1 or 0}
        del counts["acts"]
        assert {key: int(row[key]) for key in counts} == counts, row
        for repetition in (str(trial.repetition), "all"):
            for key, count in (counts | {"trials": 1}).items():
                expected[trial.condition, repetition, key] += count
    summary = rows(folder / "report" / "summary.csv")
    by_group = {(row["condition"], row["repetition"]): row for row in summary}
    assert len(by_group) == 8
    assert {key: int(by_group[key[:2]][key[2]]) for key in expected} == expected
    thirds = [by_group[each, "3"]["top_1_mean"] for each in ("memory", "vision only")]
    assert thirds == ["1.0", "0.6667"]
    page = (folder / "report" / "report.html").read_text()
    assert "100% (9/9)" in page and "67% (6/9)" in page
    assert (page.count("data:image/svg+xml"), page.count("data:image/jpeg")) == (3, 54)

    exec(examples("python")[0], {})
    assert f"'memory': {expected['memory', 'all', 'top_1']}" in capsys.readouterr().out
    assert set(trials[0]) <= set(re.findall(r"`(\w+)`", PAGE))


def test_the_log_is_readable_after_the_resets(folder):
    lines = logged(folder / "logs" / "study.jsonl")
    assert sum(each["event"] == "reset" for each in lines) == 6
    first = next(each for each in lines if each["text"] == "pick up the blue box")
    looks = {each["id"]: each["looks"] for each in first["objects"]}
    assert "blue" in looks[first["ranking"][0][0]] and len(looks) == 4
    assert first["reply"].startswith("That is the blue") and first["latency_s"] > 0
    assert (first["speaker"], first["condition"], first["trial"]) == ("p01", "memory", 3)
    assert Image.open(folder / "logs" / first["picture"]).size == (320, 240)
    assert not files_holding(folder, "Real-Name")
    assert {each.name for each in fields(LogLine)} <= set(re.findall(r"`(\w+)`", PAGE))


def test_a_withdrawal_leaves_no_byte_of_theirs(folder):
    run(*command("study report"))
    log, code = folder / "logs" / "study.jsonl", "p03"  # The last, whose names the memory has.
    others = [each for each in logged(log) if each["participant"] != code]
    theirs = f"Secret{code}", f'"{code}"', "lovely weather"
    assert {"study.db", "study.jsonl", "events.csv", "report.html"} <= files_holding(
        folder, *theirs
    )
    run(*(each.replace("p02", code) for each in command("study withdraw")))
    assert not files_holding(folder, *theirs)
    assert logged(log) == others
    pictures = {str(each.relative_to(log.parent)) for each in log.parent.rglob("*.jpg")}
    assert pictures == {each["picture"] for each in others} - {""}
    assert not list((folder / "report").iterdir())


def test_the_python_example_of_the_docs_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plan.yaml").write_text(examples("yaml")[0])
    Image.fromarray(photograph(TABLE).frame.rgb).save("table.jpg", quality=95)
    exec(examples("python")[1], {})
    assert "Trials: 18." in capsys.readouterr().out
    trials = rows(tmp_path / "pilot report" / "trials.csv")
    assert {each["right_in_the_end"] for each in trials} == {"1"}
    assert len(examples("python")) == 2 and len(examples("bash")) == 4


@pytest.fixture
def shared(tmp_path):
    """A study whose participants share one memory. The second has a wizard."""
    plan = Plan(
        conditions={"plain": {}, "oz": {"wizard": True}},
        participants={"ana": ["plain"], "bo": ["oz", "plain"]},
        targets=["can"],
        repetitions=1,
        reset_memory="never",
    )
    with LocalRobot(tmp_path / "m.db", tmp_path / "log.jsonl", detector="none") as robot:
        yield Experiment(plan, robot), robot, look(robot, *TABLE)


def test_a_wizard_chooses_and_the_robot_waits(shared, tmp_path):
    experiment, robot, (ball_id, box_id, can_id) = shared
    experiment.start("bo")
    robot.mark(can_id)
    held = robot.conversation.respond("get the blue box")
    assert (held.say, held.object_id, held.moves) == ("", None, False)
    assert not situation_of(robot.session, MemoryView(robot.session)).object_id
    assert robot.announce("Which one?").say == "Which one?"
    for refused in (lambda: robot.override(99), lambda: robot.override(ball_id, True)):
        with pytest.raises(InputError):
            refused()
    chosen = robot.override(can_id)
    assert chosen.target.id == can_id and chosen.say.startswith("That is") and not chosen.corrected
    assert robot.conversation.respond("stop").halts
    experiment.pause()
    assert not robot.conversation.respond("put the red ball next to the green can").moves
    assert robot.override(ball_id).destination.id == can_id
    placed = robot.override(box_id, as_destination=True)
    assert (placed.target.id, placed.destination.id, placed.moves) == (ball_id, box_id, True)
    look(robot, RED_BALL, BLUE_BOX)
    with pytest.raises(InputError, match="not in view"):
        robot.override(can_id)
    run("study", "report", tmp_path / "log.jsonl", "--output", tmp_path / "out")
    (row,) = rows(tmp_path / "out" / "trials.csv")
    keys = "first_choice_id", "top_1", "right_in_the_end", "overrides", "questions", "words"
    assert [int(row[key]) for key in keys] == [box_id, 0, 1, 1, 1, 5]


def test_a_withdrawn_name_leaves_the_replies_to_others(shared, tmp_path):
    experiment, robot, ids = shared
    experiment.start("ana")
    robot.conversation.respond("call the green can Wilson")
    MemoryView(robot.session).edit("name", ids[0], text="Wilson's friend", speaker="Ana Real")
    asked = robot.conversation.respond("get Wilson")
    experiment.start("bo", 2)
    for text in ("where is the green can?", "which things do you know?"):
        assert "wilson" in robot.conversation.respond(text).say.lower()
    experiment.withdraw("ana")
    robot.session.study_log.note_arm_result(asked.answer.id, ids[2], "ok")
    assert not files_holding(tmp_path, "wilson", '"ana"')
    replies = [each["reply"] for each in logged(tmp_path / "log.jsonl") if each["text"]]
    assert len(replies) == 2 and all("[withdrawn]" in each for each in replies)
