"""The opt-in log of a user study: one JSON line for each command."""

import json
import logging
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ref_memory_ros.core.errors import MemoryFileError, RefMemoryError, SettingsError

log = logging.getLogger(__name__)
_OPENING = b'{"time_s": '


@dataclass
class LogLine:
    """One line of the study log. docs/studies.md describes each field."""

    time_s: float
    event: str
    speaker: str = ""
    text: str = ""
    answer_id: int | None = None
    ranking: Sequence[tuple[int, float]] = ()
    object_id: int | None = None
    correction: int | None = None
    outcome: str = "done"
    has_target: bool = False
    latency_s: float = 0.0


class StudyLog:
    """Appends lines to the log of a user study, and erases those of a speaker who withdraws.

    Args:
        path: The log file. If it is empty, nothing is logged.
        memory_file: The memory's file, if it has one. A file beside it lists all of its logs, so
            that a later run can erase from them too.
        clock: Gives the time in seconds.

    Raises:
        SettingsError: `path` cannot be written, or holds something other than a study log.
    """

    def __init__(self, path: str, memory_file: Path | None, clock: Callable[[], float]) -> None:
        self._path = Path(path).expanduser().resolve() if path else None
        self._list = Path(f"{memory_file}.logs") if memory_file else None
        self._clock = clock
        self._is_writing = False
        if self._path:
            try:
                self._start(self._path)
            except OSError as error:
                raise SettingsError(
                    f"Cannot write study_log {path}: {error}. Name a file in a writable folder."
                ) from error

    @contextmanager
    def line(self, event: str) -> Iterator[LogLine]:
        """Yield a line of this `event` to fill in, which is timed and written when the block ends.

        A line inside another is not written. If the block raises one of this package's errors, the
        outcome is `refused`. A failure to write is only a warning.
        """
        line, started_s = LogLine(self._clock(), event), time.perf_counter()
        if self._path is None or self._is_writing:
            yield line
            return
        self._is_writing = True
        try:
            yield line
        except RefMemoryError:
            line.outcome = "refused"
            raise
        finally:
            self._is_writing = False
            line.latency_s = round(time.perf_counter() - started_s, 6)
            try:
                _append(self._path, json.dumps(vars(line), ensure_ascii=False).encode())
            except OSError as error:
                log.warning("A line is missing from study_log %s: %s.", self._path, error)

    def forget(self, speaker: str) -> int:
        """Erase a speaker's lines from every log of this memory, and count them.

        Raises:
            MemoryFileError: A log cannot be read or written.
        """
        try:
            logs = {*self._listed(), *filter(None, [self._path])}
            return sum(_erase(each, speaker) for each in logs if each.is_file())
        except OSError as error:
            raise MemoryFileError(
                f"Cannot erase {speaker!r} from a study log: {error}. Put that right, and forget "
                "them again."
            ) from error

    def _start(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            opening = file.read(len(_OPENING) + 3).removeprefix(b"\xef\xbb\xbf")
        if not _OPENING.startswith(opening[: len(_OPENING)]):
            raise SettingsError(f"study_log is {path}, which is no study log. Name a new file.")
        if self._list and path not in self._listed():
            _append(self._list, os.fsencode(path))

    def _listed(self) -> list[Path]:
        if self._list is None or not self._list.exists():
            return []
        return [Path(os.fsdecode(line)) for line in self._list.read_bytes().splitlines()]


def _append(path: Path, line: bytes) -> None:
    with path.open("a+b") as file:
        # A full disk or a crash may have left the last line unfinished.
        file.seek(max(file.tell() - 1, 0))
        file.write((b"" if file.read(1) in (b"", b"\n") else b"\n") + line + b"\n")


def _erase(path: Path, speaker: str) -> int:
    field = f'"speaker": {json.dumps(speaker, ensure_ascii=False)}'.casefold()
    # Matched as text, so that an unfinished line goes too. A quote inside a value is escaped.
    lines = path.read_bytes().splitlines(keepends=True)
    kept = [line for line in lines if field not in line.decode(errors="replace").casefold()]
    if len(kept) < len(lines):
        fresh = path.with_name(f".{path.name}.new")
        with fresh.open("wb") as file:
            shutil.copymode(path, fresh)
            file.writelines(kept)
            file.flush()
            os.fsync(file.fileno())
        fresh.replace(path)
    return len(lines) - len(kept)
