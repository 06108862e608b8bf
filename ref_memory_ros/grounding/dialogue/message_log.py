"""The latest messages of a dialogue, and which objects each was about."""

from collections import deque
from dataclasses import dataclass

from ref_memory_ros.language.transcript import Excerpt, Line, Span

MAX_WINDOW = 13


@dataclass
class Entry:
    """One message in the log.

    Attributes:
        number: Its place in the dialogue, from 0.
        line: Who said what.
        time_s: When it was said or last corrected, by the session's clock.
        is_read: Whether its mentions have been marked, or looked for.
    """

    number: int
    line: Line
    time_s: float
    is_read: bool = False


class MessageLog:
    """The latest messages. One that has several spans marked in it is still one message.

    In its methods, `now_s` is the time by the session's clock.

    Args:
        timeout_s: For how many seconds a message counts as recent.
    """

    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._entries: deque[Entry] = deque(maxlen=MAX_WINDOW + 1)
        self._spans: set[Span | None] = set()
        self._meant: dict[int, tuple[int | None, ...]] = {}
        self._meant_in: Entry | None = None

    def has_lapsed(self, now_s: float) -> bool:
        """Whether there are messages, and even the last of them is no longer recent."""
        return bool(self._entries) and now_s - self._entries[-1].time_s > self._timeout_s

    def hear(self, line: Line, now_s: float) -> Entry:
        """Append a message, and give its entry."""
        entry = Entry(self._entries[-1].number + 1 if self._entries else 0, line, now_s)
        self._entries.append(entry)
        self._spans = set()
        return entry

    def mark(self, line: Line, span: Span | None, now_s: float) -> Entry:
        """Give the entry of a message whose mention at `span` is being resolved, and mark it read.

        It is the last entry if that has the same line and has not had this span. Otherwise it is
        new.
        """
        is_open = self._entries and self._entries[-1].line == line and span not in self._spans
        entry = self._entries[-1] if is_open else self.hear(line, now_s)
        entry.is_read = True
        self._spans.add(span)
        return entry

    def take_unread(self, now_s: float) -> list[Entry]:
        """Give the recent messages that were only heard, oldest first. Each is given once."""
        unread = [each for each in self._entries if not each.is_read]
        for each in unread:
            each.is_read = True
        return [each for each in unread if now_s - each.time_s <= self._timeout_s]

    def excerpt(self, entry: Entry, span: Span, window: int, kind: str) -> Excerpt:
        """The mention at `span` of `entry`, after at most `window` recent messages.

        `kind` is the noun for the things that are talked about.
        """
        earlier = [
            each.line
            for each in self._entries
            if 0 < entry.number - each.number <= window
            and entry.time_s - each.time_s <= self._timeout_s
        ]
        return Excerpt(earlier, entry.line, span, kind)

    def note(self, entry: Entry, answer_id: int, object_ids: tuple[int, ...]) -> None:
        """Note which objects an answer's mention in `entry` meant; none if that is not known."""
        if entry is not self._meant_in:
            self._meant, self._meant_in = {}, entry
        self._meant[answer_id] = object_ids or (None,)

    def revise(self, answer_id: int, object_id: int | None, now_s: float) -> None:
        """Replace what an answer meant; None if that is now unclear.

        Whatever has just been corrected is under discussion, however long ago it was said.
        """
        others = self._meant if answer_id in self._meant else {}
        self._meant = others | {answer_id: (object_id,)}
        if self._meant_in:
            self._meant_in.time_s = now_s

    def under_discussion(self, now_s: float) -> set[int | None]:
        """The objects that the last message with a mention was about, if that is recent.

        None among them stands for an unclear mention.
        """
        is_recent = self._meant_in and now_s - self._meant_in.time_s <= self._timeout_s
        return {each for ids in self._meant.values() for each in ids} if is_recent else set()
