"""The clock by which "it", a question and an unnamed object expire."""

import time


class OnwardClock:
    """A clock that never runs backwards. If the system's clock is set back, this one carries on.

    A step forward is followed, since a computer that boots with no battery starts in the past.
    """

    def __init__(self) -> None:
        self._offset_s = time.time() - time.monotonic()

    def __call__(self) -> float:
        """The present time, in seconds since the epoch."""
        wall_s, steady_s = time.time(), time.monotonic()
        self._offset_s = max(self._offset_s, wall_s - steady_s)
        return steady_s + self._offset_s
