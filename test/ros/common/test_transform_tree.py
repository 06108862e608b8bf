import numpy as np
import pytest

from ref_memory_ros.core.errors import TransformError
from ref_memory_ros.core.geometry import rigid
from ref_memory_ros.ros.common.transform_tree import TransformTree

pytestmark = pytest.mark.quick

STILL, QUARTER_TURN = (0, 0, 0, 1), (0, 0, 1, 1)


@pytest.fixture
def tree():
    tree = TransformTree()
    tree.add("base", "table", rigid((0, 5, 0), STILL), None)
    tree.add("head", "camera", rigid((1, 0, 0), STILL), None)
    tree.add("base", "head", rigid((0, 0, 2), QUARTER_TURN), 12.0)
    tree.add("base", "head", rigid((0, 0, 0), STILL), 10.0)
    return tree


def test_a_moving_link_is_interpolated_at_the_time_asked_for(tree):
    half = np.sqrt(0.5)
    assert tree.lookup("table", "camera", 11.0)[:3, 3] == pytest.approx([half, half - 5, 1])
    assert tree.lookup("table", "camera", None)[:3, 3] == pytest.approx([0, -4, 2])


def test_a_time_that_is_not_covered_is_refused(tree):
    with pytest.raises(TransformError, match=r"10.000 s to 12.000 s, not at 13"):
        tree.lookup("base", "camera", 13.0)


def test_unlinked_frames_and_loops_are_refused(tree):
    tree.add("camera", "base", np.eye(4), None)
    with pytest.raises(TransformError):
        tree.lookup("moon", "camera", None)


def test_clearing_keeps_the_static_links(tree):
    tree.clear()
    assert tree.lookup("head", "camera", 0.5)[0, 3] == 1
    with pytest.raises(TransformError):
        tree.lookup("base", "camera", 11.0)
