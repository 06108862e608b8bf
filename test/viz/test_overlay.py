import numpy as np
import pytest

from ref_memory_ros.core.types import SeenObject
from ref_memory_ros.viz.overlay import OTHER_RGB, annotate

GREY = np.full((240, 320, 3), 128, np.uint8)
OBJECTS = [SeenObject(1, (40, 100, 100, 160), "cup"), SeenObject(2, (200, 100, 260, 160))]


def test_only_the_target_is_drawn_green():
    drawn = annotate(GREY, OBJECTS, {}, target_id=2)
    red, green, blue = drawn[130, 200].astype(int)
    assert green > 2 * max(red, blue)
    assert tuple(drawn[130, 40]) == OTHER_RGB


@pytest.mark.parametrize("box", [(0, 0, 20, 20), (299, 0, 319, 20), (299, 219, 319, 239)])
def test_a_caption_stays_inside_the_picture(box):
    def ink(box):
        drawn = annotate(GREY, [SeenObject(1, box)], {1: ["my tea mug"]})
        return (drawn.max(axis=2) < 100).sum()

    assert ink(box) == ink((100, 100, 120, 120)) > 50


@pytest.mark.parametrize("objects", [OBJECTS, []], ids=len)
def test_the_given_picture_is_left_unchanged(objects):
    rgb = GREY.copy()
    drawn = annotate(rgb, objects, {1: ["my tea mug"]}, target_id=1)
    assert np.array_equal(rgb, GREY) and not np.shares_memory(drawn, rgb)
    assert drawn.shape == rgb.shape
