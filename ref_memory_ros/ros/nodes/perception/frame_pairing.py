"""The recent messages of a camera's topics, and which of them belong together."""

import math
import time
from collections import deque
from typing import Any, NamedTuple

from ref_memory_ros.io.image_messages import stamp_s_of

_GONE_S = 3.0


class Stamped(NamedTuple):
    """A message, with its header's stamp and its time of arrival by `time.monotonic`."""

    stamp_s: float
    message: Any
    heard_s: float


class Stream:
    """The last `kept` messages of one topic, as they came. Only one that is used gets decoded.

    Attributes:
        recent: The messages, oldest first.
        heard_s: When the last one arrived, by `time.monotonic`.
    """

    def __init__(self, kept: int) -> None:
        self.recent: deque[Stamped] = deque(maxlen=kept)
        self.heard_s, self._last_stamp_s = -math.inf, 0.0

    @property
    def is_live(self) -> bool:
        """Whether a message has come in the last 3 s."""
        return time.monotonic() - self.heard_s < _GONE_S

    def repeats(self, message: Any) -> bool:
        """Tell whether a message has the stamp of the last one. A stamp of zero says nothing."""
        return stamp_s_of(message) == self._last_stamp_s != 0

    def add(self, message: Any) -> None:
        """Keep a message that has just arrived."""
        self.heard_s, self._last_stamp_s = time.monotonic(), stamp_s_of(message)
        self.recent.append(Stamped(self._last_stamp_s, message, self.heard_s))

    def nearest(self, stamp_s: float, within_s: float = math.inf) -> Stamped | None:
        """Give the message that is stamped nearest to a time, or None if none is `within_s` of it.

        Of equal stamps, it gives the last to arrive.
        """
        newest_first = reversed(self.recent)
        best = min(newest_first, key=lambda each: abs(each.stamp_s - stamp_s), default=None)
        return best if best and abs(best.stamp_s - stamp_s) <= within_s else None

    def drop_through(self, last: Stamped) -> None:
        """Drop `last`, which must be in `recent`, and all that came before it."""
        while self.recent.popleft() is not last:
            pass
