"""Turns study logs into tables for a spreadsheet and a page with plots."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.memory.study_files import REPORT_FILES, reports_of
from ref_memory_ros.study import summary
from ref_memory_ros.study.log_reader import Log, read_log
from ref_memory_ros.study.report_page import report_html
from ref_memory_ros.study.scores import Score, score_logs
from ref_memory_ros.study.spreadsheet import write_csv
from ref_memory_ros.study.trials import NO_PLAN

_EVENT_COLUMNS = (
    *("time", "participant", "condition", "trial", "target", "repetition", "event", "source"),
    *("speaker", "text", "mention", "reply", "answer_id", "outcome", "object_id", "object"),
    *("destination_id", "correction", "has_target", "latency_s", "ranking", "picture"),
)


class Report(NamedTuple):
    """What `write_report` has made.

    Attributes:
        page: The HTML file, beside which the CSV files are.
        scores: The rows of trials.csv.
        notes: Sentences on what was counted, and on what was left out.
    """

    page: Path
    scores: list[Score]
    notes: list[str]


def write_report(logs: Sequence[str | Path], folder: str | Path) -> Report:
    """Write report.html, trials.csv, summary.csv and events.csv on these logs into a folder.

    An earlier report there on one of the same logs is replaced.

    Raises:
        InputError: A log cannot be read, the logs have no request, or the folder cannot be written
            or has other files of those names.
    """
    read = list({log.path: log for log in map(read_log, logs)}.values())
    trials, redone = score_logs(read)
    if not (scores := [each.score for each in trials]):
        raise InputError(f"There is no request to report on in {', '.join(map(str, logs))}.")
    groups, notes = list(summary.groups(scores)), list(_notes(read, scores, redone))
    folder = Path(folder).expanduser().resolve()
    page, trials_csv, summary_csv, events_csv = REPORT_FILES
    try:
        _claim(folder, read)
        with TemporaryDirectory(prefix=".ref-memory-", dir=folder) as scratch:
            columns = [each.name for each in fields(Score)]
            write_csv(Path(scratch, trials_csv), columns, map(asdict, scores))
            write_csv(Path(scratch, summary_csv), summary.COLUMNS, (it.row() for it in groups))
            write_csv(Path(scratch, events_csv), _EVENT_COLUMNS, _event_rows(read))
            Path(scratch, page).write_text(report_html(trials, groups, notes), "utf-8", "replace")
            for name in REPORT_FILES:
                Path(scratch, name).replace(folder / name)
    except OSError as error:
        raise InputError(f"Cannot write the report: {error}.") from error
    return Report(folder / page, scores, notes)


def _claim(folder: Path, logs: Sequence[Log]) -> None:
    """Make the folder, and list it beside each log, so that a withdrawal reaches it."""
    if not any(folder in reports_of(log.path) for log in logs):
        for file in filter(Path.exists, (folder / name for name in REPORT_FILES)):
            raise InputError(f"{file} exists, and is no report on these logs. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for log in logs:
        with suppress(PermissionError):  # Nobody can be erased from a log that is kept read-only.
            # Relative, so that it still holds when the study's whole folder has been moved.
            reports_of(log.path).add(Path(os.path.relpath(folder, log.path.parent)))


def _notes(logs: Sequence[Log], scores: Sequence[Score], redone: int) -> Iterator[str]:
    people, conditions = (
        {getattr(it, key) for it in scores} for key in ("participant", "condition")
    )
    yield f"Participants: {len(people)}. Conditions: {len(conditions)}. Trials: {len(scores)}."
    if NO_PLAN in conditions:
        yield (
            "In a log with no plan, each request is a trial, and the object that it ended with is "
            "taken as the intended one. A mistake that nobody corrected counts as right."
        )
    if unscored := sum(each.top_1 is None for each in scores):
        yield f"Trials with no accuracy, since the intended object is not known: {unscored}."
    if redone:
        yield f"Attempts left out, since their trial was done again: {redone}."
    for log in logs:
        if log.damaged:
            yield f"Lines of {log.path.name} that could not be read: {log.damaged}."


def _event_rows(logs: Sequence[Log]) -> Iterator[dict[str, object]]:
    for log in logs:
        for line in log.lines:
            looks = {each.id: each.looks for each in line.objects}
            ranking = (
                " ".join(filter(None, [f"#{each}", looks.get(each), f"({chance:.3f})"]))
                for each, chance in line.ranking
            )
            yield vars(line) | {
                "time": datetime.fromtimestamp(line.time_s),
                "object": looks.get(line.object_id or 0),
                "ranking": ", ".join(ranking),
                "picture": line.picture and str(log.path.parent / line.picture),
            }
