"""The recent lines of the dialogue: who said what, and who clicked what."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Literal

from ref_memory_ros.console.robot import Json

Kind = Literal["said", "did", "robot", "note"]
_LINES = 40
_PATIENCE_S = 60.0


class Dialogue:
    """Keeps the last lines, and how long an utterance has waited. Any thread may use it.

    Args:
        clock: Gives the time in seconds.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._lines: deque[Json] = deque(maxlen=_LINES)
        self._count = 0
        self._asked_s: float | None = None

    def note_words(self, speaker: str, text: str) -> None:
        """Someone has said something, and now waits for a reply."""
        self._asked_s = self._clock()
        self._add("said", speaker or "Someone", text)

    def note_deed(self, speaker: str, deed: str) -> None:
        """Someone has clicked. `deed` continues a sentence that begins with their name."""
        self._add("did", speaker or "Someone", deed)

    def note_reply(self, text: str) -> None:
        """The robot has spoken."""
        self._asked_s = None
        self._add("robot", "Robot", text)

    def note_silence(self) -> None:
        """The robot has heard an utterance, and has nothing to say to it."""
        self.note("The robot heard no request in that, and did nothing. Type “help” for examples.")

    def note(self, text: str) -> None:
        """Add a line of the console's own, which stands in for a reply."""
        self._asked_s = None
        self._add("note", "", text)

    def give_up(self) -> None:
        """If an utterance is waiting, say that its reply has not come."""
        if self._asked_s is not None:
            self.note("No reply has come from the robot.")

    def clear(self) -> None:
        """Drop every line."""
        with self._lock:
            self._lines.clear()

    @property
    def waiting_s(self) -> float | None:
        """How long the last utterance has waited for a reply. None if it has had one."""
        asked_s = self._asked_s
        return None if asked_s is None else self._clock() - asked_s

    def lines(self) -> list[Json]:
        """The lines, oldest first, each with a rising `id`, a `kind`, a `speaker` and a `text`."""
        if (self.waiting_s or 0) > _PATIENCE_S:
            self.give_up()
        with self._lock:
            return list(self._lines)

    def _add(self, kind: Kind, speaker: str, text: str) -> None:
        with self._lock:
            self._count += 1
            self._lines.append({"id": self._count, "kind": kind, "speaker": speaker, "text": text})
