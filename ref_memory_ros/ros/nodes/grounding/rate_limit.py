"""The limits on commands, corrections and clicks. A stop does not come this way."""

import threading
import time
from collections import deque
from collections.abc import Callable

MAX_WAITING = 20


class RateLimit:
    """Lets in only so many turns a second, and only `MAX_WAITING` at once. It is thread-safe.

    Args:
        most_a_second: How many turns may enter in any one second.
        clock: Gives the time in seconds.

    Attributes:
        waiting: How many turns have entered and not left.
    """

    def __init__(self, most_a_second: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._admitted_s: deque[float] = deque(maxlen=most_a_second)
        self._clock, self._lock = clock, threading.Lock()
        self.waiting = 0

    def enter(self) -> str:
        """Let a turn in and give "", or say why not. A turn that is let in must `leave`."""
        now_s, most = self._clock(), self._admitted_s.maxlen
        with self._lock:
            if len(self._admitted_s) == most and now_s - self._admitted_s[0] < 1:
                return f"That is too fast, so I ignored it: the limit is {most} commands a second."
            if self.waiting >= MAX_WAITING:
                return (
                    f"I am behind, so I ignored that: the limit is {MAX_WAITING} waiting commands."
                )
            self._admitted_s.append(now_s)
            self.waiting += 1
        return ""

    def leave(self) -> None:
        """Note that a turn has ceased to wait."""
        with self._lock:
            self.waiting -= 1
