"""Three blocks, through cameras of other lenses, sizes and mountings."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from camera_infos import K, info
from rendering import BLUE, GREEN, RED, box
from scenes import look, photograph

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.types import Frame
from ref_memory_ros.io.camera_info import with_depth
from ref_memory_ros.perception.proposals import propose

pytestmark = pytest.mark.slow

PLACES = (-0.3, -0.1, RED), (0.0, 0.2, GREEN), (0.3, -0.04, BLUE)
BLOCKS = [box(x, y, (0.06,) * 3, colour) for x, y, colour in PLACES]


@pytest.fixture(scope="module")
def view():
    return photograph(BLOCKS, size=(640, 480))


def assert_places(view, frame):
    found = propose(frame, [])
    centers_m = np.array(
        [each.solid.transformed(view.world_from_camera).center_m for each in found]
    )
    assert len(found) == 3
    for block in BLOCKS:
        assert np.linalg.norm(centers_m - block.center, axis=1).min() < 0.008


@pytest.mark.parametrize(
    ("model", "d"), [("plumb_bob", [-0.25, 0.07, 0, 0, 0]), ("equidistant", [0.02, 0, 0, 0])]
)
def test_a_raw_picture_is_read_through_its_lens(view, model, d):
    make = cv2.fisheye.undistortPoints if model == "equidistant" else cv2.undistortPoints
    pixels, k = np.indices((640, 480), float).T.reshape(-1, 1, 2), np.reshape(K, (3, 3))
    sources = make(pixels, k, np.array(d, float), P=k).reshape(480, 640, 2).astype(np.float32)
    rgb, depth_m = (
        cv2.remap(each, sources, None, cv2.INTER_NEAREST)
        for each in (view.frame.rgb, view.frame.depth_m)
    )
    raw = with_depth(Frame(rgb), depth_m, info(d=d, distortion_model=model), "/cam/image_raw")
    assert_places(view, raw)
    rays = np.array([[0.5, -0.35]])
    assert raw.lens.straightened(raw.lens.bent(rays)) == pytest.approx(rays, abs=1e-3)


def test_aligned_depth_may_be_smaller_than_colour(view):
    small_m = cv2.resize(view.frame.depth_m, (427, 320), interpolation=cv2.INTER_NEAREST_EXACT)
    assert_places(view, with_depth(Frame(view.frame.rgb), small_m, info(), "image_raw"))
    with pytest.raises(InputError, match="Align"):
        with_depth(Frame(view.frame.rgb), small_m[:240], info(), "image_raw")


@pytest.mark.parametrize("roll_deg", [0, 90, 180, 270])
def test_places_are_the_same_however_the_camera_is_rolled(session, roll_deg):
    blocks = [box(x / 2, y / 2, (0.06,) * 3, colour) for x, y, colour in PLACES]
    left, far, right = look(session, *blocks, roll_deg=roll_deg, size=(640, 480))
    for side, meant in (("on your left", left), ("at the back", far), ("on your right", right)):
        assert session.ground(f"the one {side}", learn=False).object_id == meant


def test_a_black_table_that_returns_no_depth_has_things_with_poses(view):
    is_block = np.isin(view.owner, range(3))[..., None]
    rgb = np.where(is_block, view.frame.rgb, view.frame.rgb // 10)
    depth_m = np.where(is_block[..., 0], view.frame.depth_m, np.nan)
    found = propose(replace(view.frame, rgb=rgb, depth_m=depth_m), [])
    centers_m = [each.solid.transformed(view.world_from_camera).center_m for each in found]
    assert len(found) == 3
    for block in BLOCKS:
        assert np.linalg.norm(centers_m - block.center, axis=1).min() < 0.02


def test_a_tray_adds_at_most_itself():
    blocks = [box(x / 3, y / 3, (0.06,) * 3, colour) for x, y, colour in PLACES]
    rims = [box(x, 0, (0.008, 0.3, 0.04), (120, 80, 40)) for x in (-0.2, 0.2)]
    rims += [box(0, y, (0.4, 0.008, 0.04), (120, 80, 40)) for y in (-0.15, 0.15)]
    base = box(0, 0, (0.4, 0.3, 0.004), (120, 80, 40))
    assert len(propose(photograph([*blocks, *rims, base], size=(640, 480)).frame, [])) in (3, 4)
