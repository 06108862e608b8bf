"""Short-lived track IDs, from ByteTrack."""

from collections.abc import Sequence

import numpy as np
import supervision as sv
from trackers import ByteTrackTracker

from ref_memory_ros.core.types import Box

_FRAME_RATE = 30  # The library counts its timeout in frames at this rate.
_NO_TRACK = -1


class Tracker:
    """A box with a confidence of at least `sure` may start a track. A weaker one only keeps one."""

    def __init__(self, timeout_s: float, sure: float) -> None:
        self._timeout_s = timeout_s
        self._tracker = ByteTrackTracker(
            lost_track_buffer=round(timeout_s * _FRAME_RATE),
            minimum_consecutive_frames=1,
            track_activation_threshold=sure,
            high_conf_det_threshold=sure,
        )
        self._stamp_s = -np.inf
        self._clock_s = 0.0

    def update(
        self, boxes: Sequence[Box], confidences: Sequence[float], stamp_s: float
    ) -> list[int | None]:
        """A track ID for each box, from its first frame. None for a weak box with no track."""
        # The library's clock may only go forward. A bag that loops counts as a long gap.
        gap_s = stamp_s - self._stamp_s if stamp_s >= self._stamp_s else np.inf
        self._stamp_s = stamp_s
        found = sv.Detections(
            np.array(boxes, float).reshape(-1, 4),
            confidence=np.array(confidences, float),
            data={"order": np.arange(len(boxes))},
        )
        ids = self._step(found, float(np.clip(gap_s, 1 / _FRAME_RATE, 2 * self._timeout_s)))
        # It numbers a track at its second sighting, which a single picture never gives.
        ids = self._step(found, 1e-3) if _NO_TRACK in ids else ids
        return [None if each == _NO_TRACK else each for each in ids]

    def _step(self, found: sv.Detections, gap_s: float) -> list[int]:
        self._clock_s += gap_s
        tracked = self._tracker.update(found, timestamp=self._clock_s)
        if not len(found):
            return []
        return list(map(int, np.asarray(tracked.tracker_id)[np.argsort(tracked.data["order"])]))
