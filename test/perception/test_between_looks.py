"""Still scenes are skipped, and moving things are followed between runs of the detector."""

from dataclasses import replace

import numpy as np
import pytest
import skimage.data
from rendering import BLUE, box
from scenes import GREEN_CAN, RED_BALL, TABLE, in_camera, photograph

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.geometry import rigid
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Detection, Frame
from ref_memory_ros.models.loader import Models
from ref_memory_ros.perception.pipeline import Perceiver

pytestmark = pytest.mark.slow


class Counted(Models):
    """The real models, which count their work, and a detector that gives what it is told to."""

    def __init__(self, settings):
        super().__init__(settings)
        self.found, self.embedded, self.looks = [], 0, 0

    def detector(self):
        return self

    def detect(self, rgb, min_score):
        self.looks += 1
        return [each for each in self.found if each.score > min_score]

    def instances(self):
        self.embedded += 1
        return super().instances()


def watcher(**values):
    counted = Counted(settings := Settings(**values))
    return counted, Perceiver(settings, counted)


def noisy(frame, index):
    noise = np.random.default_rng(index).normal(0, 2, frame.rgb.shape)
    rgb = (frame.rgb + noise).clip(0, 255).astype(np.uint8)
    return replace(frame, rgb=rgb, stamp_s=index / 30)


def cat_at(left):
    rgb = np.full((240, 320, 3), 200, np.uint8)
    rgb[80:140, left : left + 60] = skimage.data.chelsea()[60:240:3, 130:310:3]
    return Frame(rgb), (left, 80, left + 60, 140)


@pytest.mark.parametrize(("interval_s", "count", "looks"), [(0.2, 20, 1), (0, 4, 4)])
def test_a_still_scene_is_looked_at_once_unless_the_interval_is_zero(interval_s, count, looks):
    (counted, perceiver), frame = watcher(detection_interval_s=interval_s), photograph(TABLE).frame
    sights = [perceiver.perceive(noisy(frame, index)) for index in range(count)]
    assert (counted.looks, counted.embedded) == (looks, 3)
    assert len(sights[-1].tracks) == 3 and sights[-1].stamp_s == (count - 1) / 30


def test_the_tracks_of_a_still_scene_outlast_the_timeout():
    perceiver, frame = watcher()[1], photograph(TABLE).frame
    frames = (perceiver.perceive(replace(frame, stamp_s=0.3 * index)) for index in range(17))
    assert len({track.id for each in frames for track in each.tracks}) == 3


@pytest.mark.slow
def test_a_sliding_thing_is_followed_in_3d_and_not_embedded_again():
    counted, perceiver = watcher()
    ids = set()
    for index in range(24):
        sliding = box(-0.05 + 0.004 * index, 0.04, (0.06, 0.06, 0.08), BLUE, yaw_deg=30)
        view = photograph([RED_BALL, sliding, GREEN_CAN])
        tracks = perceiver.perceive(noisy(view.frame, index)).tracks
        track = max(tracks, key=lambda each: iou(each.box, view.box_of(sliding)))
        assert np.linalg.norm(track.solid.center_m - in_camera(view, sliding)) < 0.012
        ids.add(track.id)
    assert len(ids) == 1 and counted.embedded == 3 and counted.looks <= 8


def test_a_slow_look_does_not_call_for_another():
    (counted, perceiver), frame = watcher(), photograph(TABLE).frame
    perceiver.perceive(noisy(frame, 0))
    perceiver.perceive(noisy(frame, 150), busy_s=5.0)  # Every track has timed out.
    assert counted.embedded == 3
    perceiver.perceive(noisy(frame, 220), busy_s=2.0)
    looks = counted.looks
    panned = replace(frame, rgb=np.roll(frame.rgb, 6, 1), depth_m=np.roll(frame.depth_m, 6, 1))
    perceiver.perceive(noisy(panned, 250), busy_s=1.0)
    assert counted.embedded == 3 and counted.looks <= looks + 1


def test_a_thing_that_leaves_is_gone_within_the_interval():
    _, perceiver = watcher()
    frames = [photograph(TABLE).frame] * 5 + [photograph(TABLE[:2]).frame] * 8
    counts = [len(perceiver.perceive(noisy(each, at)).tracks) for at, each in enumerate(frames)]
    assert counts[4] == 3 and counts[-1] == 2


def test_without_stamps_a_thing_that_only_depth_shows_is_gone_once_it_leaves():
    _, perceiver = watcher()
    frames = [photograph(shapes).frame for shapes in (TABLE, TABLE[:2])]
    in_the_dark = [replace(each, rgb=each.rgb // 32) for each in frames]
    assert [len(perceiver.perceive(each).tracks) for each in in_the_dark] == [3, 2]


def test_a_camera_that_reuses_its_array_is_not_taken_for_still():
    (_, perceiver), frame = watcher(), photograph(TABLE).frame
    perceiver.perceive(frame)
    other = photograph(TABLE[:1]).frame
    frame.rgb[:], frame.depth_m[:] = other.rgb, other.depth_m
    assert len(perceiver.perceive(replace(frame, stamp_s=1.0)).tracks) == 1


def test_poses_are_in_the_new_frame_as_soon_as_a_transform_arrives():
    (_, perceiver), frame = watcher(), photograph(TABLE[:1]).frame
    for index in range(3):
        (before,) = perceiver.perceive(noisy(frame, index)).tracks
    shifted = replace(noisy(frame, 3), target_from_camera=rigid((1, 0, 0), (0, 0, 0, 1)))
    (after,) = perceiver.perceive(shifted).tracks
    assert after.solid.center_m - before.solid.center_m == pytest.approx((1, 0, 0), abs=0.005)


def test_a_weak_box_keeps_a_followed_thing_and_starts_none():
    counted, perceiver = watcher(detection_interval_s=0, segmenter="none")
    seen = []
    for index, score in enumerate([0.3, 0.9, 0.9, 0.3, 0.3, 0.0, 0.3, 0.9]):
        frame, where = cat_at(40 + 2 * index)
        counted.found = [Detection(where, "toy", score)]
        seen.append(
            [(each.id, each.score) for each in perceiver.perceive(noisy(frame, index)).tracks]
        )
    (first, _), *_ = seen[1]
    assert seen == [[], *([(first, each)] for each in (0.9, 0.9, 0.3, 0.3)), [], [], [(first, 0.9)]]
