"""Which parts of the robot still report, so that the page never shows a dead one as alive."""

import time
from collections.abc import Callable

_SILENT_S = 3.0
"""Each node reports every second."""


class Liveness:
    """Keeps when each node and the camera were last heard from.

    One thread reports to it, and another may read it.

    Args:
        clock: Gives the time in seconds.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._reports: dict[str, tuple[float, str]] = {}
        self._picture_s: float | None = None

    def note_report(self, node: str, fault: str) -> None:
        """Record that a node has just reported. `fault` is its message, or empty if it works."""
        self._reports = self._reports | {node: (self._clock(), fault)}

    def note_picture(self) -> None:
        """Record that a camera picture has just arrived."""
        self._picture_s = self._clock()

    @property
    def picture_age_s(self) -> float | None:
        """The time since the last picture arrived, or None before the first."""
        return None if self._picture_s is None else self._clock() - self._picture_s

    def is_gone(self, node: str) -> bool:
        """Whether a node that once reported has been silent for over three seconds."""
        return node in self._reports and self._clock() - self._reports[node][0] > _SILENT_S

    def is_alive(self, node: str) -> bool:
        """Whether a node has reported within the last three seconds."""
        return node in self._reports and not self.is_gone(node)

    def warnings(self) -> list[str]:
        """A line for each node that has fallen silent or reports a fault, in order of name."""
        lines = []
        for node, (heard_s, fault) in sorted(self._reports.items()):
            if self.is_gone(node):
                lines.append(
                    f"The {node} node has been silent for {self._clock() - heard_s:.0f} s."
                )
            elif fault:
                lines.append(fault)
        return lines
