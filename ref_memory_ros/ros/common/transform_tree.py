"""A tree of timed transforms: as much of tf2 as is needed where tf2_ros is not installed."""

import bisect
import threading
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from ref_memory_ros.core.errors import TransformError
from ref_memory_ros.core.types import Floats

HISTORY_S = 30.0


@dataclass
class _Link:
    parent: str
    static: bool
    stamps_s: list[float] = field(default_factory=list)
    matrices: list[Floats] = field(default_factory=list)

    def at(self, stamp_s: float | None) -> Floats:
        if self.static or stamp_s is None:
            return self.matrices[-1]
        first, last = self.stamps_s[0], self.stamps_s[-1]
        if not first <= stamp_s <= last:
            raise TransformError(
                f"the link under '{self.parent}' is known from {first:.3f} s to {last:.3f} s, "
                f"not at {stamp_s:.3f} s"
            )
        after = bisect.bisect_left(self.stamps_s, stamp_s)
        if self.stamps_s[after] == stamp_s:
            return self.matrices[after]
        start_s, end_s = self.stamps_s[after - 1 : after + 1]
        ends = np.array(self.matrices[after - 1 : after + 1])
        share = (stamp_s - start_s) / (end_s - start_s)
        between: Floats = (1 - share) * ends[0] + share * ends[1]
        between[:3, :3] = Slerp([0, 1], Rotation.from_matrix(ends[:, :3, :3]))(share).as_matrix()
        return between


class TransformTree:
    """The last `HISTORY_S` of each link between frames. One thread may fill it as another reads."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}
        self._lock = threading.Lock()

    def add(self, parent: str, child: str, matrix: Floats, stamp_s: float | None) -> None:
        """Store the 4x4 that takes points from `child` to `parent`. With no stamp it is static."""
        with self._lock:
            link = self._links.get(child)
            if link is None or link.parent != parent or link.static or stamp_s is None:
                link = self._links[child] = _Link(parent, static=stamp_s is None)
            place = bisect.bisect(link.stamps_s, stamp_s or 0.0)
            link.stamps_s.insert(place, stamp_s or 0.0)
            link.matrices.insert(place, matrix)
            expired = bisect.bisect_left(link.stamps_s, link.stamps_s[-1] - HISTORY_S)
            del link.stamps_s[:expired], link.matrices[:expired]

    def clear(self) -> None:
        """Drop the links that change with time. Static links are sent only once, so they stay."""
        with self._lock:
            self._links = {child: link for child, link in self._links.items() if link.static}

    def lookup(self, target: str, source: str, stamp_s: float | None) -> Floats:
        """Give the 4x4 that takes points from `source` to `target`; the newest if no stamp.

        Raises:
            TransformError: Nothing links the frames, or a link is not known at that time.
        """
        with self._lock:
            up, down = self._ancestors(source), self._ancestors(target)
            common = next((frame for frame in up if frame in down), None)
            if common is None:
                raise TransformError("nothing on /tf or /tf_static links them")
            from_source = self._chain(up[: up.index(common)], stamp_s)
            from_target = self._chain(down[: down.index(common)], stamp_s)
            return np.linalg.inv(from_target) @ from_source

    def _ancestors(self, frame: str) -> list[str]:
        line = [frame]
        while (link := self._links.get(line[-1])) and link.parent not in line:
            line.append(link.parent)
        return line

    def _chain(self, children: list[str], stamp_s: float | None) -> Floats:
        matrix: Floats = np.eye(4)
        for child in children:
            matrix = self._links[child].at(stamp_s) @ matrix
        return matrix
