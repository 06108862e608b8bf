"""One frame in, tracks out. It keeps nothing that a restart would miss.

A full look runs the segmenter and the detector, and embeds what is new. A frame like the last
look repeats its tracks, and between looks optical flow carries them along.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.geometry import area, iou
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Box, Detection, Frame, Proposal, Track, TrackedFrame
from ref_memory_ros.identity.model import load_reid_model
from ref_memory_ros.perception.embedding_cache import EmbeddingCache
from ref_memory_ros.perception.proposals import SAME_THING_IOU, SURE, WEAK_SHARE, ThingFinder
from ref_memory_ros.perception.tracking.bytetrack import ByteTrack
from ref_memory_ros.perception.tracking.optical_flow import Displacement, FlowFrame
from ref_memory_ros.perception.tracking.pointed_things import PointedThings, region_of
from ref_memory_ros.perception.view_encoder import ViewEncoder

# Across a longer gap, things may have changed places unseen.
_LONGEST_GAP_S, _LONGEST_BUSY_S = 0.45, 1.5
# Even a still scene is looked at this often, for what was too slight to notice.
_STILL_FOR_S = 2.0
_RESTING_IOU = 0.9
# The share of the interval that is waited while things come, go, are covered or move fast.
_HURRY = 0.3
_FAST_SHARE = 0.08  # Of a box's side, in one frame.


class Perceiver:
    def __init__(self, settings: Settings, models: ModelSet) -> None:
        self._settings = settings
        self._detector, segmenter = models.detector(), models.segmenter()
        self._finder, self._pointed = ThingFinder(settings, segmenter), PointedThings(segmenter)
        self._tracker = ByteTrack(settings.track_timeout_s, SURE)
        self._views = EmbeddingCache(
            ViewEncoder(models, load_reid_model(settings.identity_weights))
        )
        self._frame: Frame | None = None
        self._tracks: Sequence[Track] = []
        self._last: FlowFrame | None = None
        self._looked: FlowFrame | None = None
        self._found: Sequence[Track] = []
        """The tracks as they were at the last look."""
        self._lost: set[int] = set()
        self._followed_s = 0.0
        self._patience = 0.0
        """The share of the interval that may pass before the next look."""

    def perceive(self, frame: Frame, busy_s: float = 0.0) -> TrackedFrame:
        """`busy_s` is how long the last frame took, for a caller that skipped frames meanwhile.

        Flow bridges that too. Otherwise one slow look would call for another, without end.
        """
        longest_gap_s = _LONGEST_GAP_S + min(busy_s, _LONGEST_BUSY_S)
        now, last, looked = FlowFrame(frame), self._last, self._looked
        # If this frame fails, the next starts afresh.
        self._last = None
        if not last or not looked or not now.is_comparable(last):
            self._look(frame, now, [])
        elif frame.detections is None and self._is_still(now, last, looked):
            self._tracks = self._found
        elif 0 < now.stamp_s - last.stamp_s <= longest_gap_s:
            self._follow(frame, now, last)
            # The frames that came during a look do not count, or a slow detector would never rest.
            self._followed_s += 0 if last is looked else now.stamp_s - last.stamp_s
            interval_s = self._settings.detection_interval_s * self._patience
            if frame.detections is not None or self._followed_s >= interval_s:
                self._look(frame, now, self._tracks)
            else:
                # So that it expects each thing where the next look will find it.
                boxes = [track.box for track in self._tracks]
                self._tracker.update(boxes, [SURE] * len(boxes), frame.stamp_s)
        else:
            self._look(frame, now, [])
        self._last, self._frame = now, deepcopy(frame)  # A camera may reuse its arrays.
        return self._sight(frame)

    def add_missed(self, where: Sequence[float]) -> tuple[TrackedFrame, int]:
        """Track the thing at a pixel, a point or a box of the last frame, if it is not tracked.

        Gives that frame's sight and the thing's track ID. Raises InputError if nothing is there.
        """
        if (frame := self._frame) is None:
            raise InputError("The camera has shown nothing yet, so nothing can be added.")
        region = region_of(where, frame)
        if not (track := self._track_in(region)):
            box = self._pointed.add(frame.rgb, region)
            self._look(frame, self._last or FlowFrame(frame), self._tracks)
            if not (track := self._track_in(box)):
                raise InputError("That is beyond max_range_m or off the table, so it is ignored.")
        return self._sight(frame), track.id

    def _track_in(self, box: Box) -> Track | None:
        track = max(self._tracks, key=lambda each: iou(each.box, box), default=None)
        return track if track and iou(track.box, box) > SAME_THING_IOU else None

    def _sight(self, frame: Frame) -> TrackedFrame:
        height, width = frame.rgb.shape[:2]
        return TrackedFrame(self._tracks, (width, height), frame.stamp_s, frame.target_from_camera)

    def _is_still(self, now: FlowFrame, last: FlowFrame, looked: FlowFrame) -> bool:
        # Under a stamp that stands still, no scene would ever be due for another look.
        is_recent = last.stamp_s < now.stamp_s < looked.stamp_s + _STILL_FOR_S
        return bool(self._settings.detection_interval_s) and is_recent and now.is_like(looked)

    def _follow(self, frame: Frame, now: FlowFrame, last: FlowFrame) -> None:
        steps = last.follow(now, [track.box for track in self._tracks])
        pairs = list(zip(self._tracks, steps, strict=True))
        self._lost |= {track.id for track, step in pairs if step is None}
        if any(_is_doubtful(track, step) for track, step in pairs):
            self._patience = min(self._patience, _HURRY)
        moved = [_moved(track, step, frame) for track, step in pairs]
        self._tracks = [track for track in moved if area(track.box) >= 1]

    def _look(self, frame: Frame, now: FlowFrame, followed: Sequence[Track]) -> None:
        """`followed` has the tracks that optical flow has brought up to this frame."""
        things = self._find(frame, [each.box for each in followed if each.id not in self._lost])
        boxes, confidences = [each.box for each in things], [each.confidence for each in things]
        ids = self._tracker.update(boxes, confidences, frame.stamp_s)
        by_id = {key: thing for key, thing in zip(ids, things, strict=True) if key is not None}
        watched = _staying({key: by_id[key].box for key in by_id}, followed, SAME_THING_IOU)
        resting = _staying({key: by_id[key].box for key in by_id}, self._found, _RESTING_IOU)
        views = self._views.update(frame, by_id, watched - self._lost, resting)
        is_settled = watched == {*by_id, *(track.id for track in followed)}
        # Until something has been found twice running, there is nothing worth following.
        self._patience = 0.0 if not watched else 1.0 if is_settled else _HURRY
        self._tracks = self._found = [
            Track(
                track_id,
                thing.box,
                views[track_id],
                thing.label,
                thing.score,
                thing.solid.transformed(frame.target_from_camera) if thing.solid else None,
                thing.occluded,
            )
            for track_id, thing in by_id.items()
        ]
        self._looked, self._lost, self._followed_s = now, set(), 0.0

    def _find(self, frame: Frame, followed: Sequence[Box]) -> list[Proposal]:
        """A weak thing counts only where one was followed to, so nothing lingers that has left."""
        shown = self._pointed.find(frame.rgb, followed)
        return [
            each
            for each in self._finder.find(frame, self._detect(frame), shown)
            if each.confidence >= SURE or any(iou(each.box, b) > SAME_THING_IOU for b in followed)
        ]

    def _detect(self, frame: Frame) -> Sequence[Detection]:
        if frame.detections is not None or self._detector is None:
            return frame.detections or []
        return self._detector.detect(frame.rgb, WEAK_SHARE * self._settings.detector_min_score)


def _staying(boxes: dict[int, Box], before: Sequence[Track], least_iou: float) -> set[int]:
    return {
        each.id for each in before if each.id in boxes and iou(each.box, boxes[each.id]) > least_iou
    }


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
