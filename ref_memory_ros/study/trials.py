"""Divides the lines of a log into trials."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ref_memory_ros.memory.study_log import LogLine

NO_PLAN = "no plan"
"""The condition of the requests in a log that has no trials."""
_REQUESTS = ("fetch", "place", "locate", "ground")
_FOLLOW_UPS = ("confirm", "reject", "other", "correct", "decline")


@dataclass
class TrialLines:
    """The lines of one trial, of which the first is its start or, with no plan, its request.

    Attributes:
        participant: Who did it.
        condition: The name of its condition.
        number: Its place among that participant's trials, from 1.
        lines: Its lines, in order.
    """

    participant: str
    condition: str
    number: int
    lines: list[LogLine] = field(default_factory=list)

    @property
    def is_planned(self) -> bool:
        """Whether an experimenter started it."""
        return self.lines[0].event == "trial"


def is_utterance(line: LogLine) -> bool:
    """Whether the line's text was said then, and is not that of an earlier command."""
    return line.source == "words" or line.event == "ground"


def planned_trials(lines: Sequence[LogLine]) -> list[TrialLines]:
    """The trials that an experimenter started, in order, with each attempt at one."""
    trials: list[TrialLines] = []
    newest: dict[tuple[str, int | None], TrialLines] = {}
    for line in lines:
        key = line.participant, line.trial
        if line.event == "trial" and line.trial:
            newest[key] = TrialLines(line.participant, line.condition, line.trial)
            trials.append(newest[key])
        if key in newest:
            newest[key].lines.append(line)
    return trials


def requests_as_trials(lines: Sequence[LogLine]) -> list[TrialLines]:
    """For a log with no plan: each request for an object, with all that followed from it."""
    trials: list[TrialLines] = []
    by_answer: dict[int | None, TrialLines] = {}
    counts: Counter[str] = Counter()
    latest = None
    for line in lines:
        if line.event == "reset":
            latest = None
        elif _is_request(line):
            counts[line.speaker] += 1
            latest = TrialLines(line.speaker, NO_PLAN, counts[line.speaker], [line])
            trials.append(latest)
            by_answer[line.answer_id] = latest
        elif line.answer_id in by_answer:
            by_answer[line.answer_id].lines.append(line)
        elif latest and line.event in _FOLLOW_UPS:
            latest.lines.append(line)
            if line.answer_id:  # "No, the blue one" may be grounded anew.
                by_answer[line.answer_id] = latest
    return trials


def _is_request(line: LogLine) -> bool:
    is_new = line.answer_id is not None and line.outcome != "corrected"
    return is_new and line.event in _REQUESTS and is_utterance(line)
