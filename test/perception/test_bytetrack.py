import pytest

from ref_memory_ros.perception.tracking.bytetrack import ByteTrack


def at(x):
    return (x, 0, x + 40, 40)


@pytest.fixture
def tracker():
    return ByteTrack(timeout_s=1.0, sure=0.5)


def test_a_weak_box_keeps_a_track_but_starts_none(tracker):
    sure, weak = tracker.update([at(0), at(100)], [0.9, 0.2], 0.0)
    assert sure is not None and weak is None
    assert tracker.update([at(100), at(5)], [0.2, 0.2], 0.1) == [None, sure]


def test_a_sure_box_has_the_first_claim_on_a_track(tracker):
    (key,) = tracker.update([at(0)], [0.9], 0.0)
    assert tracker.update([at(0), at(15)], [0.2, 0.9], 0.1) == [None, key]


def test_things_that_cross_while_hidden_keep_their_ids(tracker):
    seen = [
        tracker.update([at(10 * frame), at(300 - 10 * frame)], [0.9, 0.9], frame / 30)
        for frame in (*range(10), *range(21, 25))
    ]
    assert seen[0][0] != seen[0][1] and all(ids == seen[0] for ids in seen)


@pytest.mark.parametrize(
    ("stamp_s", "is_kept"), [(5.0, True), (5.9, True), (6.1, False), (0, False)]
)
def test_a_track_ends_after_the_timeout_or_when_a_bag_loops(tracker, stamp_s, is_kept):
    before = tracker.update([at(0)], [0.9], 5.0)
    assert (tracker.update([at(0)], [0.9], stamp_s) == before) == is_kept
