"""The segmenter works only where the picture has changed."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from ref_memory_ros.benchmarks.detection import count_matches
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.models.loader import Models
from ref_memory_ros.models.segmenter.patching import Patch
from ref_memory_ros.models.segmenter.sam import Sam
from ref_memory_ros.sim.generated import generate_items
from ref_memory_ros.sim.world import World

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def frames():
    """A table without one of its five things, and with it."""
    items = generate_items(3, 5)
    with World(items, 3) as world:
        whole = world.frame()
        world.hide(items[0].name)
        return world.frame(), whole


@pytest.fixture
def passes(monkeypatch):
    counts = Counter()

    def counted(run):
        return lambda *arguments: counts.update([run.__name__]) or run(*arguments)

    for run in (Sam.encode, Sam.in_boxes):
        monkeypatch.setattr(Sam, run.__name__, counted(run))
    return counts


def boxes(segmenter, frame, stamp_s):
    return [each.box for each in segmenter.segment(replace(frame, stamp_s=stamp_s), 0.5)]


def test_a_thing_that_comes_and_goes_is_seen_without_encoding_the_picture_again(frames, passes):
    segmenter, fresh = (Models(Settings(precision="int8")).segmenter() for _ in range(2))
    all_five, four = boxes(fresh, frames[1], 0), boxes(segmenter, frames[0], 0)
    assert (len(all_five), len(four)) == (5, 4)
    passes.clear()
    for stamp_s, frame, expected in ((1, frames[1], all_five), (2, frames[0], four)):
        found = boxes(segmenter, frame, stamp_s)
        assert count_matches(found, expected) == len(found) == len(expected)
    assert passes["encode"] == 0 and passes["in_boxes"] < 5


def test_a_still_picture_is_encoded_again_only_after_a_while(frames, passes):
    segmenter = Models(Settings(precision="int8")).segmenter()
    for stamp_s, encoded in ((0, 1), (5, 1), (11, 2), (3, 3)):  # The last steps back.
        boxes(segmenter, frames[0], stamp_s)
        assert passes["encode"] == encoded


def test_a_patch_holds_every_changed_pixel_or_is_none():
    random = np.random.default_rng(0)
    for x, y, width, height in random.integers((0, 0, 1, 1), (256, 192, 150, 110), (200, 4)):
        changed = np.zeros((192, 256), bool)
        changed[y : y + height, x : x + width] = True
        if patch := Patch.around(changed):
            pasted = patch.pasted(np.ones((1, 96, 128)), np.zeros((1, 192, 256)))
            assert pasted[0][changed].all()
        else:
            assert width > 96 or height > 64
