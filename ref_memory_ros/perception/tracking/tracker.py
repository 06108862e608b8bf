"""Decides which thing of one frame is which thing of the next.

Optical flow carries the tracks between two looks, and ByteTrack pairs them with what a look finds.
Which known object a track is, is a question for `identity`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.geometry import area
from ref_memory_ros.core.types import Box, Frame, Proposal, Track
from ref_memory_ros.perception.proposals import SAME_THING_IOU, SURE
from ref_memory_ros.perception.tracking.bytetrack import ByteTrack
from ref_memory_ros.perception.tracking.optical_flow import Displacement, FlowFrame

_RESTING_IOU = 0.9
_FAST_SHARE = 0.08  # Of a box's side, in one frame.


@dataclass(frozen=True)
class Association:
    """What a look has found, paired with the tracks. The sets hold track IDs.

    Attributes:
        things: The thing of each track.
        expected: The tracks whose thing was found where optical flow had brought it.
        watched: Those of `expected` that were never out of sight.
        resting: The tracks that have not moved since the last look.
        is_settled: Whether nothing has come or gone.
    """

    things: Mapping[int, Proposal]
    expected: set[int]
    watched: set[int]
    resting: set[int]
    is_settled: bool


class Tracker:
    """Keeps the tracks of one camera. A track that is unseen for `timeout_s` ends.

    Attributes:
        tracks: Where the things are in the newest frame.
    """

    def __init__(self, timeout_s: float) -> None:
        self._bytetrack = ByteTrack(timeout_s, SURE)
        self.tracks: Sequence[Track] = []
        self._at_last_look: Sequence[Track] = []
        self._lost: set[int] = set()
        self._is_continuous = False

    @property
    def followed_boxes(self) -> list[Box]:
        """The boxes that optical flow has brought up to the newest frame without losing them."""
        return [each.box for each in self._followed if each.id not in self._lost]

    def track_in(self, box: Box) -> Track | None:
        """The track of the thing in a box of the newest frame, if it has one."""
        track = max(self.tracks, key=lambda each: iou(each.box, box), default=None)
        return track if track and iou(track.box, box) > SAME_THING_IOU else None

    def note_gap(self) -> None:
        """Record that things may have changed places unseen, so the next look trusts no flow."""
        self._is_continuous = False

    def note_still(self, stamp_s: float) -> None:
        """The frame at `stamp_s` is like that of the last look, so its tracks are seen again."""
        self.tracks = self._at_last_look
        self.skip_look(stamp_s)

    def follow(self, frame: Frame, last: FlowFrame, now: FlowFrame) -> bool:
        """Move the tracks by optical flow.

        Args:
            frame: The newest frame.
            last: The small copy of the frame before it.
            now: The small copy of `frame`.

        Returns:
            False if any thing was lost or moved fast.
        """
        steps = last.follow(now, [track.box for track in self.tracks])
        pairs = list(zip(self.tracks, steps, strict=True))
        self._lost |= {track.id for track, step in pairs if step is None}
        moved = [_moved(track, step, frame) for track, step in pairs]
        self.tracks = [track for track in moved if area(track.box) >= 1]
        return not any(_is_doubtful(track, step) for track, step in pairs)

    def skip_look(self, stamp_s: float) -> None:
        """Tell ByteTrack where flow has brought each thing, at a frame that gets no look."""
        boxes = [track.box for track in self.tracks]
        self._bytetrack.update(boxes, [SURE] * len(boxes), stamp_s)

    def associate(self, found: Sequence[Proposal], stamp_s: float) -> Association:
        """Give track IDs to the things that a look has `found`. Follow it with `commit`.

        A weak thing counts only where one was followed to, so nothing lingers that has left.
        """
        followed = self.followed_boxes
        kept = [
            each
            for each in found
            if each.confidence >= SURE or any(iou(each.box, b) > SAME_THING_IOU for b in followed)
        ]
        boxes, confidences = [each.box for each in kept], [each.confidence for each in kept]
        ids = self._bytetrack.update(boxes, confidences, stamp_s)
        things = {key: thing for key, thing in zip(ids, kept, strict=True) if key is not None}
        expected = _staying(things, self._followed, SAME_THING_IOU)
        resting = _staying(things, self._at_last_look, _RESTING_IOU)
        is_settled = expected == {*things, *(track.id for track in self._followed)}
        return Association(things, expected, expected - self._lost, resting, is_settled)

    def commit(self, tracks: Sequence[Track]) -> None:
        """End a look, by keeping the tracks that were made of its things and their views."""
        self.tracks = self._at_last_look = tracks
        self._lost, self._is_continuous = set(), True

    @property
    def _followed(self) -> Sequence[Track]:
        return self.tracks if self._is_continuous else []


def _staying(things: Mapping[int, Proposal], before: Sequence[Track], least_iou: float) -> set[int]:
    still_there = (each for each in before if each.id in things)
    return {each.id for each in still_there if iou(each.box, things[each.id].box) > least_iou}


def _is_doubtful(track: Track, step: Displacement | None) -> bool:
    sides = np.subtract(track.box[2:], track.box[:2])
    return step is None or bool((np.abs(step.shift_px) > _FAST_SHARE * sides).any())


def _moved(track: Track, step: Displacement | None, frame: Frame) -> Track:
    """A thing that was lost is taken to be covered where it stood, until the next look."""
    if step is None:
        return replace(track, occluded=True)
    if not step.shift_px.any():
        return track
    size = frame.rgb.shape[1::-1]
    x1, y1, x2, y2 = (np.reshape(track.box, (2, 2)) + step.shift_px).clip(0, size).ravel().tolist()
    solid = track.solid
    if solid and step.shift_m is not None:
        solid = replace(
            solid, center_m=solid.center_m + step.shift_m, points_m=solid.points_m + step.shift_m
        )
    return replace(track, box=(x1, y1, x2, y2), solid=solid)
