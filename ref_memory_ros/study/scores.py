"""Scores each trial of a study."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.text import words
from ref_memory_ros.memory.study_log import LoggedObject, LogLine
from ref_memory_ros.study.log_reader import Log
from ref_memory_ros.study.trials import TrialLines, is_utterance, planned_trials, requests_as_trials

_HAN = re.compile(r"[\u3400-\u9fff]")
_NOT_UNDERSTOOD = ("chat", "unsupported", "utterance")
_NOT_ABOUT_THE_TARGET = ("teach", "forget", "ask_name", "mark", "arm")
_TELLING = ("confirm", "other", "correct", "click", "override", "fetch", "place", "locate")
_SAME_PLACE_IOU = 0.5


@dataclass(frozen=True)
class Score:
    """One row of trials.csv. docs/studies.md describes each column. None means "not known"."""

    participant: str
    condition: str
    trial: int
    target: str
    repetition: int | None
    time: datetime
    request: str
    reply: str
    intended_id: int | None
    intended: str
    intended_from: str
    first_choice_id: int | None
    first_choice: str
    probability: float | None
    outcome: str
    top_1: bool | None
    right_at_once: bool | None
    right_in_the_end: bool | None
    utterances: int
    not_understood: int
    words: int
    mention_words: int | None
    questions: int
    corrections: int
    overrides: int
    latency_s: float
    arm_result: str
    picture: str


@dataclass(frozen=True)
class ScoredTrial:
    """A trial's score, and what a reader needs to check it.

    Attributes:
        score: Its row.
        lines: Its lines.
        intended: The intended object as it stood in `score.picture`, if it is in it.
        first_choice: The same for the object that the robot ranked first.
    """

    score: Score
    lines: Sequence[LogLine]
    intended: LoggedObject | None
    first_choice: LoggedObject | None


def count_words(text: str) -> int:
    """How many words a text has. Each Chinese character counts as one."""
    return len(words(_HAN.sub(r" \g<0> ", text)))


def score_logs(logs: Sequence[Log]) -> tuple[list[ScoredTrial], int]:
    """Score the trials in which something was said.

    Returns:
        The trials, and how many attempts were left out since their trial was done again later.
    """
    planned: list[ScoredTrial] = []
    unplanned: list[ScoredTrial] = []
    for log in logs:
        if trials := planned_trials(log.lines):
            planned += [_score(it, log) for it in trials if any(map(is_utterance, it.lines))]
        else:
            unplanned += _counting_repetitions(log)
    planned.sort(key=lambda each: each.score.time)
    last = {(it.score.participant, it.score.condition, it.score.trial): it for it in planned}
    ordered = sorted(last.values(), key=lambda each: (each.score.participant, each.score.trial))
    return ordered + unplanned, len(planned) - len(last)


def _counting_repetitions(log: Log) -> Iterator[ScoredTrial]:
    """With no plan, a repetition is one more request by the same speaker for the same object."""
    counts: Counter[tuple[str, int]] = Counter()
    for trial in requests_as_trials(log.lines):
        scored = _score(trial, log)
        if intended_id := scored.score.intended_id:
            counts[key := (trial.participant.casefold(), intended_id)] += 1
            scored = replace(scored, score=replace(scored.score, repetition=counts[key]))
        yield scored


def _score(trial: TrialLines, log: Log) -> ScoredTrial:
    lines = _with_steady_ids(trial.lines)
    said = list(filter(is_utterance, lines))
    about = [each for each in lines if each.event not in _NOT_ABOUT_THE_TARGET]
    # Only an answer that nobody has helped the robot to is its own.
    answered = next((each for each in about if each.answer_id), None)
    own = answered if answered and is_utterance(answered) else None
    first = own or said[0]
    first_id, chance = own.ranking[0] if own and own.ranking else (None, None)
    final_id = _final_choice(about, lines[0].settings.get("wizard", False))
    intended_id, intended_from = _intended(trial, lines, final_id)
    is_judged = bool(intended_from)
    top_1 = first_id is not None and first_id == intended_id
    looks = {each.id: each.looks for line in reversed(lines) for each in line.objects}
    pictured = {each.id: each for each in first.objects}
    score = Score(
        participant=trial.participant,
        condition=trial.condition,
        trial=trial.number,
        target=first.target,
        repetition=first.repetition,
        time=datetime.fromtimestamp(first.time_s),
        request=first.text,
        reply=first.reply,
        intended_id=intended_id,
        intended=looks.get(intended_id or 0, ""),
        intended_from=intended_from,
        first_choice_id=first_id,
        first_choice=looks.get(first_id or 0, ""),
        probability=chance,
        outcome=own.outcome if own else "no_request",
        top_1=top_1 if is_judged else None,
        right_at_once=(top_1 and first.outcome == "grounded") if is_judged else None,
        right_in_the_end=(final_id is not None and final_id == intended_id) if is_judged else None,
        utterances=len(said),
        not_understood=sum(each.event in _NOT_UNDERSTOOD for each in said),
        words=sum(count_words(each.text) for each in said),
        mention_words=count_words(own.mention) if own and own.mention else None,
        questions=sum(_is_question(each, trial) for each in lines),
        corrections=_count_corrections(about),
        overrides=sum(each.outcome == "overridden" for each in lines),
        latency_s=first.latency_s,
        arm_result=next((each.outcome for each in reversed(lines) if each.event == "arm"), ""),
        picture=str(log.path.parent / first.picture) if first.picture else "",
    )
    return ScoredTrial(score, lines, pictured.get(intended_id or 0), pictured.get(first_id or 0))


def _intended(
    trial: TrialLines, lines: Sequence[LogLine], final_id: int | None
) -> tuple[int | None, str]:
    """The intended object's ID, and how that is known: "" if it is not."""
    if marks := [each for each in lines if each.event == "mark"]:
        return marks[-1].object_id, "marked"
    if trial.is_planned:
        return None, ""
    if final_id is None:
        return None, "rejected" if lines[0].object_id else ""
    was_told = any(each.object_id and each.event in _TELLING for each in lines[1:])
    return final_id, "corrected" if was_told else "assumed"


def _final_choice(lines: Sequence[LogLine], is_wizard: bool) -> int | None:
    """The object that stood chosen when the trial ended."""
    chosen_id = None
    for line in lines:
        if line.outcome == "refused":
            continue
        if line.event == "reject" or (line.event in ("other", "correct") and not line.object_id):
            chosen_id = None
        elif line.answer_id and not (is_wizard and line.source == "words"):
            chosen_id = line.object_id
    return chosen_id


def _count_corrections(lines: Sequence[LogLine]) -> int:
    """The participant's turns that reject a choice or supply one, such as an answer."""
    turns = (each for each in lines if each.source != "experimenter" and each.outcome != "refused")
    return sum(
        each.event in ("reject", "other", "correct")
        or (each.outcome == "corrected" and each.event != "confirm")
        for each in turns
    )


def _is_question(line: LogLine, trial: TrialLines) -> bool:
    if not line.reply:  # A wizard has held it back, or the log has no replies.
        return line.outcome == "ambiguous" and not trial.lines[0].settings.get("wizard")
    own_words = line.reply.replace(line.mention, "")
    return line.event != "arm" and ("?" in own_words or "？" in own_words)


def _with_steady_ids(lines: Sequence[LogLine]) -> list[LogLine]:
    """The lines, with each thing under the ID that it had when the trial began.

    A correction can show that two look-alikes were mistaken for each other, and exchange their IDs.
    """
    first_ids: dict[int, int] = {}
    before: Sequence[LoggedObject] = ()
    steady = []
    for line in lines:
        chosen = next((each for each in line.objects if each.id == line.correction), None)
        there = chosen and max(before, key=lambda each: iou(each.box, chosen.box), default=None)
        if chosen and there and iou(there.box, chosen.box) > _SAME_PLACE_IOU:
            new, old = chosen.id, there.id
            first_ids[new], first_ids[old] = first_ids.get(old, old), first_ids.get(new, new)
        before = line.objects or before
        objects = [replace(each, id=first_ids.get(each.id, each.id)) for each in line.objects]
        object_id = line.object_id and first_ids.get(line.object_id, line.object_id)
        steady.append(replace(line, object_id=object_id, objects=objects))
    return steady
