"""The latest messages of a dialogue, and which objects each was about."""

from collections import deque
from dataclasses import dataclass

from ref_memory_ros.language.transcript import Excerpt, Line, Span

MAX_WINDOW = 13


@dataclass
class Entry:
    number: int
    line: Line
    time_s: float
    is_read: bool = False
    """Its mentions have been marked, or looked for."""


class MessageLog:
    """The latest messages. One that has several spans marked in it is still one message."""

    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._entries: deque[Entry] = deque(maxlen=MAX_WINDOW + 1)
        self._spans: set[Span | None] = set()
        self._meant: dict[int, tuple[int | None, ...]] = {}
        self._meant_in: Entry | None = None

    def has_lapsed(self, now_s: float) -> bool:
        return bool(self._entries) and now_s - self._entries[-1].time_s > self._timeout_s

    def hear(self, line: Line, now_s: float) -> Entry:
        entry = Entry(self._entries[-1].number + 1 if self._entries else 0, line, now_s)
        self._entries.append(entry)
        self._spans = set()
        return entry

    def mark(self, line: Line, span: Span | None, now_s: float) -> Entry:
        """The entry of a message in which a mention is resolved. The same span again is new."""
        is_open = self._entries and self._entries[-1].line == line and span not in self._spans
        entry = self._entries[-1] if is_open else self.hear(line, now_s)
        entry.is_read = True
        self._spans.add(span)
        return entry

    def take_unread(self, now_s: float) -> list[Entry]:
        """Recent messages that were only heard, oldest first. Each is given once."""
        unread = [each for each in self._entries if not each.is_read]
        for each in unread:
            each.is_read = True
        return [each for each in unread if now_s - each.time_s <= self._timeout_s]

    def excerpt(self, entry: Entry, span: Span, window: int, kind: str) -> Excerpt:
        earlier = [
            each.line
            for each in self._entries
            if 0 < entry.number - each.number <= window
            and entry.time_s - each.time_s <= self._timeout_s
        ]
        return Excerpt(earlier, entry.line, span, kind)

    def note(self, entry: Entry, answer_id: int, object_ids: tuple[int, ...]) -> None:
        """A mention in this message meant these objects; none if that is not known."""
        if entry is not self._meant_in:
            self._meant, self._meant_in = {}, entry
        self._meant[answer_id] = object_ids or (None,)

    def revise(self, answer_id: int, object_id: int | None, now_s: float) -> None:
        """Whatever has just been corrected is under discussion, however long ago it was said."""
        others = self._meant if answer_id in self._meant else {}
        self._meant = others | {answer_id: (object_id,)}
        if self._meant_in:
            self._meant_in.time_s = now_s

    def under_discussion(self, now_s: float) -> set[int | None]:
        """What the last message with a mention was about; None stands for an unclear one."""
        is_recent = self._meant_in and now_s - self._meant_in.time_s <= self._timeout_s
        return {each for ids in self._meant.values() for each in ids} if is_recent else set()
