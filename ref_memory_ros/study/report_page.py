"""The report's page: one HTML file that needs nothing else, and runs no script."""

import base64
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pictures import read_picture, to_jpeg
from ref_memory_ros.memory.study_log import LoggedObject
from ref_memory_ros.study.dialogue import spoken_turns
from ref_memory_ros.study.plots import plot_svg
from ref_memory_ros.study.scores import ScoredTrial
from ref_memory_ros.study.summary import Group

_STYLE = Path(__file__).parent / "static" / "report.css"
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_PICTURE_SIDE = 240
_PLOTS = (
    ("top_1", "Accuracy, %", True),
    ("questions", "Questions in a trial", False),
    ("words", "Words in a trial", False),
)
_EXPLANATION = (
    "Accuracy is how often the robot ranked the intended object first, before any help. Questions "
    "are those that the robot asked, and words all that the participant said. In repetition 1 the "
    "object is asked for the first time. A band is a 95% interval from resampling participants, "
    "and is rough if there are few."
)
_TABLE_EXPLANATION = (
    "A trial is right at once if the robot chose the intended object without asking, and right in "
    "the end if it did so after any help. Questions and words are means, with totals in brackets."
)
_HEADINGS = (
    *("Condition", "Repetition", "Trials", "Accuracy", "Right at once", "Right in the end"),
    *("Questions", "Words", "Corrections", "Overrides"),
)


def report_html(
    trials: Sequence[ScoredTrial], groups: Sequence[Group], notes: Iterable[str]
) -> str:
    """The page for these trials and their summary, with `notes` under its title."""
    page = Element("html", lang="en")
    head, body = SubElement(page, "head"), SubElement(page, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY})
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", "Study report")
    _add(head, "style", _STYLE.read_text())
    _add(body, "h1", "Study report")
    for note in notes:
        _add(body, "p", note)
    plots = _add(body, "div", kind="plots")
    for column, label, is_share in _PLOTS:
        source = _embedded("svg+xml", plot_svg(groups, column, label, is_share))
        SubElement(plots, "img", src=source, alt=f"{label}, by repetition. The table has it too.")
    _add(body, "p", _EXPLANATION, "hint")
    _add(body, "h2", "By condition and repetition")
    _add_table(body, groups)
    _add(body, "p", _TABLE_EXPLANATION, "hint")
    _add(body, "h2", "Trials")
    _add(body, "p", "A solid box is the intended object. A dashed one is a wrong guess.", "hint")
    for participant in dict.fromkeys(each.score.participant for each in trials):
        own = [each for each in trials if each.score.participant == participant]
        section = _add(body, "details")
        _add(section, "summary", f"{participant or 'Unknown speaker'} ({len(own)})")
        for trial in own:
            _add_trial(section, trial)
    return f"<!doctype html>\n{tostring(page, 'unicode', method='html')}\n"


def _add(parent: Element, tag: str, text: object = "", kind: str = "") -> Element:
    child = SubElement(parent, tag, {"class": kind} if kind else {})
    child.text = str(text)
    return child


def _embedded(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _add_table(body: Element, groups: Sequence[Group]) -> None:
    table = _add(SubElement(body, "div", {"class": "wide", "tabindex": "0"}), "table")
    headings, rows = _add(_add(table, "thead"), "tr"), _add(table, "tbody")
    for heading in _HEADINGS:
        _add(headings, "th", heading)
    for group in groups:
        row, count = _add(rows, "tr", kind="" if group.repetition else "all"), len(group.scores)
        for cell in (group.condition, group.repetition or "All", count):
            _add(row, "td", cell)
        for right in map(group.total, ("top_1", "right_at_once", "right_in_the_end")):
            known = group.scored
            _add(row, "td", f"{right / known:.0%} ({right}/{known})" if known else "not known")
        for total in map(group.total, ("questions", "words")):
            _add(row, "td", f"{total / count:.1f} ({total})")
        for total in map(group.total, ("corrections", "overrides")):
            _add(row, "td", total)


def _add_trial(section: Element, trial: ScoredTrial) -> None:
    score, article = trial.score, _add(section, "article")
    if jpeg := _thumbnail(score.picture):
        frame = _add(article, "div", kind="picture")
        SubElement(frame, "img", src=_embedded("jpeg", jpeg), alt="The table at the request")
        _add_box(frame, trial.intended, "intended")
        _add_box(frame, None if score.top_1 else trial.first_choice, "guess")
    text = _add(article, "div")
    repetition = f", repetition {score.repetition}" if score.repetition else ""
    target = f": {score.target or score.intended}" if score.target or score.intended else ""
    _add(text, "h3", f"Trial {score.trial}{target} ({score.condition}{repetition})")
    verdict = {True: "Ranked first.", False: "Not ranked first.", None: "Not scored."}[score.top_1]
    _add(text, "p", verdict, "hint")
    for who, words in spoken_turns(trial.lines):
        _add(_add(text, "p"), "b", f"{who}: ").tail = words


def _add_box(frame: Element, thing: LoggedObject | None, kind: str) -> None:
    if thing:
        left, top, right, bottom = thing.box
        inset = f"inset: {top:.1%} {1 - right:.1%} {1 - bottom:.1%} {left:.1%}"
        SubElement(frame, "span", {"class": kind, "style": inset})


def _thumbnail(picture: str) -> bytes:
    try:
        return to_jpeg(read_picture(Path(picture)), _PICTURE_SIDE) if picture else b""
    except InputError:  # The log was copied without its pictures.
        return b""
