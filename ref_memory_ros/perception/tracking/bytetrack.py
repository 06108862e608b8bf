"""Short-lived track IDs, by the method of ByteTrack (Zhang et al. 2022).

The `trackers` library has it too, but needs NumPy 2, which would replace that of Humble and Jazzy.
"""

from collections.abc import Sequence
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment
from supervision import box_iou_batch

from ref_memory_ros.core.types import Box

_FRAME_S = 1 / 30
"""The filter's unit of time, and its least step."""
_EDGE_VARIANCE, _ACCELERATION_VARIANCE = 0.1, 0.01
_LEAST_IOU = 0.1


class _BoxFilter:
    """A constant-velocity Kalman filter for each edge of a box. They share one covariance."""

    def __init__(self, box: Box) -> None:
        self._state = np.array([box, np.zeros(4)], float)
        self._covariance = np.eye(2)
        self.unseen_s = 0.0

    @property
    def box(self) -> Box:
        x1, y1, x2, y2 = self._state[0].tolist()
        return x1, y1, x2, y2

    def predict(self, gap_s: float) -> None:
        frames = gap_s / _FRAME_S
        motion, push = np.array([[1, frames], [0, 1]]), np.array([frames**2 / 2, frames])
        self._state = motion @ self._state
        self._covariance = motion @ self._covariance @ motion.T
        self._covariance += _ACCELERATION_VARIANCE * np.outer(push, push)
        self.unseen_s += gap_s

    def observe(self, box: Box) -> None:
        gain = self._covariance[0] / (self._covariance[0, 0] + _EDGE_VARIANCE)
        self._state += np.outer(gain, box - self._state[0])
        self._covariance -= np.outer(gain, self._covariance[0])
        self.unseen_s = 0.0


class ByteTrack:
    """Gives the boxes of successive frames their track IDs.

    Args:
        timeout_s: A track that is unseen for longer ends.
        sure: The least confidence with which a box may start a track. A weaker box only keeps one.
    """

    def __init__(self, timeout_s: float, sure: float) -> None:
        self._timeout_s, self._sure = timeout_s, sure
        self._tracks: dict[int, _BoxFilter] = {}
        self._new_ids = count()
        self._stamp_s = -np.inf

    def update(
        self, boxes: Sequence[Box], confidences: Sequence[float], stamp_s: float
    ) -> list[int | None]:
        """Pair the boxes of the next frame with the tracks.

        Args:
            boxes: What was found in the frame.
            confidences: One for each box, on the scale of `sure`.
            stamp_s: When the frame was taken. If it is earlier than the last, every track ends.

        Returns:
            A track ID for each box, from its first frame on. None for a weak box with no track.
        """
        # A bag that loops counts as a long gap.
        gap_s = max(stamp_s - self._stamp_s, _FRAME_S) if stamp_s >= self._stamp_s else np.inf
        self._stamp_s = stamp_s
        self._tracks = {
            key: track
            for key, track in self._tracks.items()
            if track.unseen_s + gap_s <= self._timeout_s
        }
        for track in self._tracks.values():
            track.predict(gap_s)

        sure = {at: box for at, box in enumerate(boxes) if confidences[at] >= self._sure}
        weak = {at: box for at, box in enumerate(boxes) if at not in sure}
        ids = self._match(sure, list(self._tracks))
        ids |= self._match(weak, [key for key in self._tracks if key not in ids.values()])
        for at, key in ids.items():
            self._tracks[key].observe(boxes[at])
        for at in sorted(sure.keys() - ids.keys()):
            ids[at] = next(self._new_ids)
            self._tracks[ids[at]] = _BoxFilter(boxes[at])
        return [ids.get(at) for at in range(len(boxes))]

    def _match(self, boxes: dict[int, Box], free_ids: Sequence[int]) -> dict[int, int]:
        """The track of each box that has one, for the most overlap in all."""
        places, expected = list(boxes), [self._tracks[key].box for key in free_ids]
        overlaps = box_iou_batch(
            np.reshape(list(boxes.values()), (-1, 4)), np.reshape(expected, (-1, 4))
        )
        pairs = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
        return {places[i]: free_ids[j] for i, j in pairs if overlaps[i, j] >= _LEAST_IOU}
