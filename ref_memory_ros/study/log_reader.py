"""Reads a study log of any release."""

import json
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.memory.study_files import text_lines
from ref_memory_ros.memory.study_log import LogLine, Source

_LINE = TypeAdapter(LogLine)


class Log(NamedTuple):
    """A log that has been read.

    Attributes:
        path: Its absolute path.
        lines: Its lines, in order.
        damaged: How many lines could not be read, as after a full disk or a crash.
    """

    path: Path
    lines: list[LogLine]
    damaged: int


def read_log(path: str | Path) -> Log:
    """Read a log. A field that an older release did not write has its default.

    Raises:
        InputError: The file cannot be read, or has lines of which none is a study log's.
    """
    file = Path(path).expanduser().resolve()
    try:
        texts = text_lines(file)
    except OSError as error:
        raise InputError(f"Cannot read the study log {path}: {error.strerror}.") from None
    lines: list[LogLine] = []
    commands: dict[int | None, str] = {}
    for text in texts:
        try:
            fields = json.loads(text)
            line = _LINE.validate_python(fields)
        except ValueError:
            continue
        if "source" not in fields:
            line.source = _source_of(line, commands.get(line.answer_id or 0))
            commands.setdefault(line.answer_id, line.text)
        lines.append(line)
    if texts and not lines:
        raise InputError(f"{path} is no study log. Name the file that study_log was set to.")
    return Log(file, lines, len(texts) - len(lines))


def _source_of(line: LogLine, command_text: str | None) -> Source:
    """For a line that does not say: a correction by ID repeats the words of its command."""
    if line.event in ("ground", "reset") or not line.text:
        return "program"
    is_by_id = line.event in ("correct", "reject") and line.text == command_text
    return "pointing" if is_by_id or line.event == "click" else "words"
