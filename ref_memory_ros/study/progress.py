"""How far a study has come, as the experimenter's page shows it."""

from typing import Any

from ref_memory_ros.core.settings.study import Trial
from ref_memory_ros.study.dialogue import spoken_turns
from ref_memory_ros.study.experiment import Experiment
from ref_memory_ros.study.trials import TrialLines, planned_trials

_TURNS_SHOWN = 30


def progress(experiment: Experiment) -> dict[str, Any]:
    """Give the trial under way with its dialogue and mark, and each participant's trials."""
    log, trial = experiment.robot.status()
    lines = experiment.lines(log)
    started = planned_trials(lines)
    attempts = {(each.participant, each.number): each for each in started}
    last_numbers = {each.participant: each.number for each in started}
    participants = [
        {
            "code": code,
            "next": last_numbers.get(code, 0) + 1,
            "trials": [
                _summary(each, attempts.get((code, each.number)))
                for each in experiment.plan.trials(code)
            ],
        }
        for code in experiment.plan.participants
    ]

    starts = [at for at, each in enumerate(lines) if each.event in ("trial", "pause")]
    recent = lines[starts[-1] :] if trial and starts else []
    marks = [each.object_id or 0 for each in recent if each.event == "mark"]
    answers = [each for each in recent if each.answer_id and each.event != "arm"]
    return {
        "trial": trial and trial.model_dump(),
        "marked_id": marks[-1] if marks else None,
        "ranking": answers[-1].ranking if answers else [],
        "places": any(each.event == "place" for each in recent),
        "looks": {each.id: each.looks for line in recent for each in line.objects},
        "dialogue": list(spoken_turns(recent))[-_TURNS_SHOWN:],
        "participants": participants,
    }


def _summary(trial: Trial, attempt: TrialLines | None) -> dict[str, Any]:
    is_marked = attempt and any(each.event == "mark" for each in attempt.lines)
    state = "marked" if is_marked else "unmarked" if attempt else "open"
    return trial.model_dump(include={"number", "condition", "target"}) | {"state": state}
