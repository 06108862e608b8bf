"""The opt-in log of a user study: one JSON line for each command, and a picture beside it."""

import json
import logging
import time
import uuid
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from ref_memory_ros.core.errors import InputError, RefMemoryError, SettingsError
from ref_memory_ros.core.settings.study import Condition, Trial
from ref_memory_ros.core.types import Box, SeenObject
from ref_memory_ros.memory.study_files import PICTURES, PathList, append_line, erase_person

log = logging.getLogger(__name__)
Source = Literal["words", "pointing", "experimenter", "program"]
_OPENING = b'{"time_s": '
_MOST_DESCRIBED = 20
"""So many of a ranking are described besides what is in view. It may have thousands of photos."""
_MOST_COMMANDS = 1000


@dataclass(frozen=True)
class LoggedObject:
    """An object as it was when a line was written, so that the line needs no memory to be read.

    Attributes:
        id: The ID that it had.
        looks: Its colour and kind, such as "red mug", or "red thing" if its kind is not clear.
        box: Where it is, in shares of the picture's width and height.
    """

    id: int
    looks: str
    box: Box


@dataclass
class LogLine:
    """One line of the study log. docs/studies.md describes each field."""

    time_s: float
    event: str
    speaker: str = ""
    participant: str = ""
    condition: str = ""
    trial: int | None = None
    target: str = ""
    repetition: int | None = None
    source: Source = "program"
    text: str = ""
    mention: str = ""
    reply: str = ""
    answer_id: int | None = None
    ranking: Sequence[tuple[int, float]] = ()
    object_id: int | None = None
    destination_id: int | None = None
    correction: int | None = None
    outcome: str = "done"
    has_target: bool = False
    latency_s: float = 0.0
    objects: Sequence[LoggedObject] = ()
    picture: str = ""
    settings: dict[str, bool] = field(default_factory=dict)
    quotes: dict[str, str | None] = field(default_factory=dict)


class Scene(Protocol):
    """What the log needs of a `Session` to describe objects."""

    @property
    def in_view(self) -> list[SeenObject]:
        """The objects in the last frame."""

    def traits(self, object_id: int) -> Any:
        """An object's `colour`, `kind` and `place`."""


class StudyLog:
    """Appends lines to the log of a user study, and erases those of a person who withdraws.

    Args:
        path: The log file. If it is empty, nothing is logged.
        memory_file: The memory's file, if it has one. A file beside it lists all of its logs, so
            that a later run can erase from them too.
        clock: Gives the time in seconds.

    Attributes:
        path: The log's absolute path, or None if nothing is logged.
        trial: The trial that is under way, if any.
        camera: Gives the newest picture as a JPEG, or no bytes if there is none to keep.

    Raises:
        SettingsError: `path` cannot be written, or holds something other than a study log.
    """

    def __init__(self, path: str, memory_file: Path | None, clock: Callable[[], float]) -> None:
        self.path = Path(path).expanduser().resolve() if path else None
        self.trial: Trial | None = None
        self.camera: Callable[[], bytes] = bytes
        self._logs = PathList(Path(f"{memory_file}.logs")) if memory_file else None
        self._clock = clock
        self._scene: Scene | None = None
        self._is_writing = False
        self._deferred: list[LogLine] | None = None
        self._commands: OrderedDict[int, tuple[str, Trial | None]] = OrderedDict()
        """The speaker and the trial of each recent answer, for the arm's result."""
        if self.path:
            try:
                self._start(self.path)
            except OSError as error:
                raise SettingsError(
                    f"Cannot write study_log {path}: {error}. Name a file in a writable folder."
                ) from error

    def watch(self, scene: Scene) -> None:
        """From now on, describe in each line the objects of this session."""
        self._scene = scene

    def go_on_from(self, earlier: "StudyLog | None") -> None:
        """Take over the commands of an earlier session's log, which an arm may still be doing."""
        if earlier:
            self._commands = earlier._commands

    def credited(self, speaker: str) -> str:
        """Whose words an utterance counts as: the participant's, or outside a study `speaker`'s."""
        return trial.participant if (trial := self.trial) else speaker

    def set_trial(self, trial: Trial | None) -> None:
        """Label all lines with this trial from now on, and log its start. None ends that."""
        self.trial = trial
        if trial:
            with self.line("trial" if trial.number else "pause", "experimenter") as line:
                line.settings = trial.model_dump(include=set(Condition.model_fields))

    def mark(self, object_id: int | None) -> None:
        """Log which object the participant means in this trial. A later mark replaces it.

        Args:
            object_id: An object in view, or None if the robot does not see the intended one.

        Raises:
            InputError: No trial is under way, or the object is not in view.
        """
        if not (self.trial and self.trial.number):
            raise InputError("No trial is under way. Start one first.")
        in_view = [each.id for each in self._scene.in_view] if self._scene else []
        if object_id is not None and object_id not in in_view:
            raise InputError(f"Object {object_id} is not in view, so it was not marked.")
        with self.line("mark", "experimenter") as line:
            line.object_id = None if object_id is None else int(object_id)

    def note_arm_result(self, answer_id: int, object_id: int, code: str, message: str = "") -> None:
        """Log how a pick or a place ended, under the speaker and the trial that asked for it.

        Args:
            answer_id: The command's answer. If its speaker has withdrawn, nothing is logged.
            object_id: The object that the arm went for.
            code: `ok`, or a word for what went wrong.
            message: The same in a sentence.
        """
        if answer_id in self._commands:
            speaker, trial = self._commands[answer_id]
            line = _labelled(LogLine(self._clock(), "arm", speaker, reply=message), trial)
            line.answer_id, line.object_id, line.outcome = answer_id, object_id, code
            # A picture taken now may show the next participant.
            self._write(line, with_picture=trial == self.trial)

    @contextmanager
    def line(self, event: str, source: Source = "program") -> Iterator[LogLine]:
        """Yield a line of this `event` to fill in, which is timed and written when the block ends.

        A line inside another is not written. If the block raises one of this package's errors, the
        outcome is `refused`. A failure to write is only a warning.
        """
        line, started_s = LogLine(self._clock(), event, source=source), time.perf_counter()
        if self.path is None or self._is_writing:
            yield line
            return
        self._is_writing = True
        try:
            yield _labelled(line, self.trial)
        except RefMemoryError as error:
            line.outcome, line.reply = "refused", str(error)
            raise
        finally:
            self._is_writing = False
            line.latency_s = round(time.perf_counter() - started_s, 6)
            if line.answer_id:
                self._commands[line.answer_id] = line.speaker, self.trial
                if len(self._commands) > _MOST_COMMANDS:
                    self._commands.popitem(last=False)
            if self._deferred is None:
                self._write(line)
            else:
                self._deferred.append(line)

    @contextmanager
    def deferred(self) -> Iterator[list[LogLine]]:
        """Yield a list that gathers the block's lines, which can be changed until it ends."""
        lines = self._deferred = []
        try:
            yield lines
        finally:
            self._deferred = None
            for line in lines:
                self._write(line)

    def forget(self, speaker: str) -> int:
        """Erase a speaker or participant from every log of this memory, and count their lines.

        Raises:
            MemoryFileError: A log cannot be read or written.
        """
        person = speaker.casefold()
        if self.trial and self.trial.participant.casefold() == person:
            self.trial = None
        for answer_id, (said_by, trial) in list(self._commands.items()):
            if person in (said_by.casefold(), trial and trial.participant.casefold()):
                del self._commands[answer_id]
        logs = {*(self._logs or ()), *filter(None, [self.path])}
        return sum(erase_person(each, speaker) for each in logs if each.is_file())

    def _start(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            opening = file.read(len(_OPENING) + 3).removeprefix(b"\xef\xbb\xbf")
        if not _OPENING.startswith(opening[: len(_OPENING)]):
            raise SettingsError(f"study_log is {path}, which is no study log. Name a new file.")
        if self._logs:
            self._logs.add(path)

    def _write(self, line: LogLine, with_picture: bool = True) -> None:
        assert self.path
        jpeg = b""
        if line.event not in ("stop", "reset", "trial", "pause", "announce"):
            line.objects = list(self._described(line))
            jpeg = self.camera() if with_picture and line.event != "mark" else b""
        line.picture = f"{PICTURES}/{uuid.uuid4().hex}.jpg" if jpeg else ""
        try:
            text = json.dumps(asdict(line), ensure_ascii=False)
            append_line(self.path, text.encode(errors="backslashreplace"))
            if jpeg:  # After its line, so that a withdrawal can find every picture.
                (self.path.parent / PICTURES).mkdir(exist_ok=True)
                (self.path.parent / line.picture).write_bytes(jpeg)
        except OSError as error:
            log.warning("A line or picture is missing from study_log %s: %s.", self.path, error)

    def _described(self, line: LogLine) -> Iterator[LoggedObject]:
        if self._scene is None:
            return
        ids = {each.id for each in self._scene.in_view}
        ids.update(each for each, _ in line.ranking[:_MOST_DESCRIBED])
        for object_id in sorted(ids.union(filter(None, [line.object_id]))):
            with suppress(RefMemoryError):  # It may have been forgotten since it was ranked.
                traits = self._scene.traits(object_id)
                pairs = zip(traits.place.box, traits.place.picture_size * 2, strict=True)
                left, top, right, bottom = (round(float(at / whole), 4) for at, whole in pairs)
                looks = f"{traits.colour} {traits.kind or 'thing'}".strip()
                yield LoggedObject(int(object_id), looks, (left, top, right, bottom))


def _labelled(line: LogLine, trial: Trial | None) -> LogLine:
    if trial:
        line.participant, line.condition = trial.participant, trial.condition
        if trial.number:
            line.trial, line.target, line.repetition = trial.number, trial.target, trial.repetition
    return line
