"""Turns each camera frame into tracks. It keeps nothing that a restart would miss.

A full look runs the segmenter and the detector, and embeds what is new. A frame like the last look
repeats its tracks, and between looks optical flow carries them along.
"""

from collections.abc import Sequence
from copy import deepcopy

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Detection, Frame, Track, TrackedFrame
from ref_memory_ros.identity.model import load_reid_model
from ref_memory_ros.perception.embedding_cache import EmbeddingCache
from ref_memory_ros.perception.proposals import WEAK_SHARE, ThingFinder
from ref_memory_ros.perception.tracking.optical_flow import FlowFrame
from ref_memory_ros.perception.tracking.pointed_things import PointedThings, region_of
from ref_memory_ros.perception.tracking.tracker import Tracker
from ref_memory_ros.perception.view_encoder import ViewEncoder

# Across a longer gap, things may have changed places unseen.
_LONGEST_GAP_S, _LONGEST_BUSY_S = 0.45, 1.5
# Even a still scene is looked at this often, for what was too slight to notice.
_STILL_FOR_S = 2.0
# The share of the interval that is waited while things come, go, are covered or move fast.
_UNSETTLED_SHARE = 0.3


class Perceiver:
    """Finds, locates, tracks and embeds the things in the frames of one camera.

    Args:
        settings: The thresholds and intervals of perception, and the re-identification weights.
        models: Gives the detector and the segmenter at once, and the encoders when needed.

    Raises:
        ModelError: A model or a weights file cannot be loaded.
    """

    def __init__(self, settings: Settings, models: ModelSet) -> None:
        self._settings = settings
        self._detector, segmenter = models.detector(), models.segmenter()
        self._finder, self._pointed = ThingFinder(settings, segmenter), PointedThings(segmenter)
        self._tracker = Tracker(settings.track_timeout_s)
        self._views = EmbeddingCache(
            ViewEncoder(models, load_reid_model(settings.identity_weights))
        )
        self._frame: Frame | None = None
        self._last: FlowFrame | None = None
        self._looked: FlowFrame | None = None
        self._followed_s = 0.0
        self._interval_share = 0.0
        """The share of the interval that may pass before the next look."""

    def perceive(self, frame: Frame, busy_s: float = 0.0) -> TrackedFrame:
        """Give the tracks in the camera's next frame.

        Args:
            frame: The frame. The caller may reuse its arrays afterwards.
            busy_s: How long the last frame took, for a caller that skipped frames meanwhile.
                Optical flow bridges that time too, or one slow look would call for another without
                end.

        Raises:
            InputError: The depth and the colour differ in size.
            ModelError: An encoder cannot be loaded.
        """
        longest_gap_s = _LONGEST_GAP_S + min(busy_s, _LONGEST_BUSY_S)
        now, last, looked = FlowFrame(frame), self._last, self._looked
        # If this frame fails, the next starts afresh.
        self._last = None
        if not last or not looked or not now.is_comparable(last):
            self._tracker.note_gap()
            self._look(frame, now)
        elif frame.detections is None and self._is_still(now, last, looked):
            self._tracker.note_still(frame.stamp_s)
        elif 0 < now.stamp_s - last.stamp_s <= longest_gap_s:
            if not self._tracker.follow(frame, last, now):
                self._interval_share = min(self._interval_share, _UNSETTLED_SHARE)
            # The frames that came during a look do not count, or a slow detector would never rest.
            self._followed_s += 0 if last is looked else now.stamp_s - last.stamp_s
            interval_s = self._settings.detection_interval_s * self._interval_share
            if frame.detections is not None or self._followed_s >= interval_s:
                self._look(frame, now)
            else:
                self._tracker.skip_look(frame.stamp_s)
        else:
            self._tracker.note_gap()
            self._look(frame, now)
        self._last, self._frame = now, deepcopy(frame)  # A camera may reuse its arrays.
        return self._tracked_frame(frame)

    def add_missed(self, where: Sequence[float]) -> tuple[TrackedFrame, int]:
        """Track the thing that a user points out in the last frame, if it is not tracked yet.

        Args:
            where: A pixel (x, y), a box (x1, y1, x2, y2), or a point (x, y, z) in metres in the
                frame that poses are given in.

        Returns:
            The tracks of that frame, and the thing's track ID.

        Raises:
            InputError: No frame has come, `where` is malformed, or nothing on the table is there.
        """
        if (frame := self._frame) is None:
            raise InputError("The camera has shown nothing yet, so nothing can be added.")
        region = region_of(where, frame)
        if not (track := self._tracker.track_in(region)):
            box = self._pointed.add(frame.rgb, region)
            self._look(frame, self._last or FlowFrame(frame))
            if not (track := self._tracker.track_in(box)):
                raise InputError("That is beyond max_range_m or off the table, so it is ignored.")
        return self._tracked_frame(frame), track.id

    def _tracked_frame(self, frame: Frame) -> TrackedFrame:
        height, width = frame.rgb.shape[:2]
        return TrackedFrame(
            self._tracker.tracks, (width, height), frame.stamp_s, frame.target_from_camera
        )

    def _is_still(self, now: FlowFrame, last: FlowFrame, looked: FlowFrame) -> bool:
        # Under a stamp that stands still, no scene would ever be due for another look.
        is_recent = last.stamp_s < now.stamp_s < looked.stamp_s + _STILL_FOR_S
        return bool(self._settings.detection_interval_s) and is_recent and now.is_like(looked)

    def _look(self, frame: Frame, now: FlowFrame) -> None:
        shown = self._pointed.find(frame.rgb, self._tracker.followed_boxes)
        things = self._finder.find(frame, self._detect(frame), shown)
        paired = self._tracker.associate(things, frame.stamp_s)
        views = self._views.update(frame, paired.things, paired.watched, paired.resting)
        # Until something has been found twice running, there is nothing worth following.
        self._interval_share = (
            0.0 if not paired.expected else 1.0 if paired.is_settled else _UNSETTLED_SHARE
        )
        tracks = []
        for key, thing in paired.things.items():
            solid = thing.solid and thing.solid.transformed(frame.target_from_camera)
            tracks.append(
                Track(key, thing.box, views[key], thing.label, thing.score, solid, thing.occluded)
            )
        self._tracker.commit(tracks)
        self._looked, self._followed_s = now, 0.0

    def _detect(self, frame: Frame) -> Sequence[Detection]:
        if frame.detections is not None or self._detector is None:
            return frame.detections or []
        return self._detector.detect(frame.rgb, WEAK_SHARE * self._settings.detector_min_score)
