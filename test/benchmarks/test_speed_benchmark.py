"""That the speed benchmarks measure what they say. No test here judges a time."""

import itertools

import numpy as np
import pytest
import skimage.data

from ref_memory_ros.benchmarks.speed import benchmark, clips, commands
from ref_memory_ros.benchmarks.speed.baseline import DetrBaseline
from ref_memory_ros.benchmarks.speed.frames import run_clip
from ref_memory_ros.benchmarks.speed.unseen_commands import new_commands
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Detection, Frame
from ref_memory_ros.models.engines.runtime import choose_runtime
from ref_memory_ros.session import Session

pytestmark = [pytest.mark.slow, pytest.mark.uncached]


@pytest.mark.parametrize("script", clips.SCRIPTS)
def test_something_moves_in_every_simulated_frame(script):
    for before, after in itertools.pairwise(clips.clip(script, 0, 4)):
        assert (np.abs(before.rgb.astype(int) - after.rgb) > 20).sum() > 100
        assert after.stamp_s - before.stamp_s == pytest.approx(1 / 30)


def test_the_share_of_the_baselines_boxes_that_we_match_is_counted():
    pytest.importorskip("ultralytics", reason="the yolo extra is not installed")
    baseline = DetrBaseline(choose_runtime(Settings()))
    frames = [Frame(skimage.data.coffee(), stamp_s=index / 30) for index in range(2)]

    def with_one_more(frame):
        return [*baseline.track(frame), Detection((0, 0, 30, 30), "ball", 0.9)]

    with Session.open(None, detector="detr", segmenter="none") as session:
        row = run_clip(frames, session, with_one_more)
    assert (row["baseline_boxes"], row["our_boxes"]) == (3, 2)  # The cup and the spoon.
    assert row["matched"] == pytest.approx(2 / 3)


def test_each_side_is_charged_with_its_own_time_and_none_with_the_cameras(session, monkeypatch):
    spent_s = []
    monkeypatch.setattr("time.process_time", lambda: sum(spent_s))
    monkeypatch.setattr(session, "observe", lambda *_: spent_s.append(0.02) or [])
    frames = (spent_s.append(5.0) or Frame(np.zeros((4, 4, 3), np.uint8)) for _ in range(3))
    row = run_clip(frames, session, lambda _: spent_s.append(0.3) or [])
    assert [row[key] for key in ("baseline_ms", "our_ms", "speedup")] == pytest.approx(
        [300, 20, 15]
    )


def test_no_command_is_given_twice():
    assert len(set(new_commands(48, 0).values())) == 48


def test_the_large_memory_holds_what_it_claims_and_the_same_objects_in_view(tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "LARGE_OBJECTS", 30)
    monkeypatch.setattr(commands, "EXPRESSIONS_EACH", 2)
    frame, paths = next(clips.clip(clips.moving_camera, 0, 1)), (tmp_path / "a", tmp_path / "b")
    commands.write_memories(*paths, frame, Settings(detector="none"), 0)
    with Session.open(paths[1], detector="none") as large:
        seen = large.observe(frame.rgb, frame.depth_m, frame.intrinsics)
        assert sorted(each.id for each in seen) == list(range(1, 11))
        assert [len(large.expressions(each)) for each in range(1, 31)] == [2] * 30


def test_a_folder_without_videos_is_refused(tmp_path):
    with pytest.raises(InputError, match="no folder of videos"):
        benchmark.videos_in(tmp_path)
