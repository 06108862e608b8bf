"""The files that belong to a study log, and how one person is erased from all of them."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ref_memory_ros.core.errors import MemoryFileError

PICTURES = "study_pictures"
"""The folder of a log's pictures, which is beside it."""
REPORT_FILES = ("report.html", "trials.csv", "summary.csv", "events.csv")
"""What a report's folder holds."""
_PICTURE = re.compile(rf'"picture": ?"{PICTURES}\\?/([0-9a-f]{{32}}\.jpg)"')
_PERSON = re.compile(r'"(?:speaker|participant)": ?"(?:[^"\\]|\\.)*"')
_WITHDRAWN = "[withdrawn]"


class PathList:
    """A file that lists paths, one on each line. A relative one starts from the file's folder."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def __iter__(self) -> Iterator[Path]:
        lines = self._file.read_bytes().splitlines() if self._file.exists() else []
        return ((self._file.parent / os.fsdecode(line)).resolve() for line in lines if line)

    def add(self, path: Path) -> None:
        """List a path, unless it is listed."""
        if (self._file.parent / path).resolve() not in self:
            append_line(self._file, os.fsencode(path))


def reports_of(log: Path) -> PathList:
    """The folders that hold a report on this log."""
    return PathList(Path(f"{log}.reports"))


def append_line(path: Path, line: bytes) -> None:
    """Add a line to a file, on a line of its own."""
    with path.open("a+b") as file:
        # A full disk or a crash may have left the last line unfinished.
        file.seek(max(file.tell() - 1, 0))
        file.write((b"" if file.read(1) in (b"", b"\n") else b"\n") + line + b"\n")


def text_lines(log: Path) -> list[str]:
    """The lines of a log that are not blank, in whichever Unicode encoding it was last saved."""
    content = log.read_bytes()
    encoding = json.detect_encoding(content)
    text = content.decode(encoding, "surrogateescape" if "utf-8" in encoding else "replace")
    return [line.removesuffix("\r") for line in text.split("\n") if line.strip()]


def erase_person(log: Path, person: str) -> int:
    """Erase a speaker or participant from a log, and count their lines.

    Their pictures go too, and any name of theirs that the robot said to someone else. The reports
    on the log are deleted, since they hold all this again.

    Raises:
        MemoryFileError: One of these files cannot be read or changed.
    """
    try:
        lines = text_lines(log)
        theirs = {line for line in lines if _is_theirs(line, person)}
        kept = [_without_quotes(line, person) for line in lines if line not in theirs]
        if kept != lines:
            # The log is changed last, so that after a failure a second try finds all that is left.
            for name in _PICTURE.findall("\n".join(theirs)):
                (log.parent / PICTURES / name).unlink(missing_ok=True)
            for file in (folder / name for folder in reports_of(log) for name in REPORT_FILES):
                file.unlink(missing_ok=True)
            _rewrite(log, kept)
    except OSError as error:
        raise MemoryFileError(
            f"Cannot erase {person!r} from a study log: {error}. Put that right, and forget "
            "them again."
        ) from error
    return len(lines) - len(kept)


def _fields(line: str) -> dict[str, Any] | None:
    try:
        fields = json.loads(line)
    except ValueError:
        return None
    return fields if isinstance(fields, dict) else None


def _is_theirs(line: str, person: str) -> bool:
    # An unfinished line is searched as text, in which a quote inside a value is escaped.
    fields = _fields(line) or _fields(f"{{{', '.join(_PERSON.findall(line))}}}") or {}
    people = {str(fields.get(key) or "").casefold() for key in ("speaker", "participant")}
    return person.casefold() in (people - {""} or {""})


def _without_quotes(line: str, person: str) -> str:
    """The line, less the names in its reply that this person taught, or may have."""
    fields = _fields(line) or {}
    quotes = fields.get("quotes") or {}
    names = [
        name for name, by in quotes.items() if by is None or by.casefold() == person.casefold()
    ]
    for name in sorted(names, key=len, reverse=True):
        fields["reply"] = re.sub(f"(?i){re.escape(name)}", _WITHDRAWN, fields["reply"])
        del quotes[name]
    return json.dumps(fields, ensure_ascii=False) if names else line


def _rewrite(log: Path, lines: list[str]) -> None:
    fresh = log.with_name(f".{log.name}.new")
    with fresh.open("wb") as file:
        shutil.copymode(log, fresh)
        file.writelines(_encoded(line) + b"\n" for line in lines)
        file.flush()
        os.fsync(file.fileno())
    fresh.replace(log)


def _encoded(line: str) -> bytes:
    try:
        return line.encode(errors="surrogateescape")  # Bytes that were no UTF-8 stay as they were.
    except UnicodeError:
        return line.encode(errors="backslashreplace")
