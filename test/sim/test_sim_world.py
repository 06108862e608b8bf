import itertools
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest

from ref_memory_ros.core.errors import InputError, UnknownIdError
from ref_memory_ros.sim.generated import generate_items, make_item
from ref_memory_ros.sim.placement import TablePose, gap_m
from ref_memory_ros.sim.room import TABLE_Z_M
from ref_memory_ros.sim.world import World

pytestmark = pytest.mark.slow

ITEMS = generate_items(1)
SPARE = make_item("ball", "pink", label="NEW")


@pytest.fixture
def world(cached_simulator: None) -> Iterator[World]:
    with World(ITEMS, seed=1, spares=[SPARE]) as made:
        yield made


def test_a_seed_fixes_the_picture_and_its_noise() -> None:
    frames = []
    for seed in (5, 5, 6):
        with World(generate_items(5), seed, depth_noise_m=0.002) as world:
            frames.append(world.frame())
    np.testing.assert_array_equal(frames[0].rgb, frames[1].rgb)
    np.testing.assert_array_equal(frames[0].depth_m, frames[1].depth_m)
    assert (frames[0].rgb != frames[2].rgb).any()


def test_objects_stand_apart_in_view_and_stay_put(world: World) -> None:
    for _ in range(5):
        world.shuffle()
        before_m = [world.center_m(name) for name in world.shown()]
        world.step(3.0)
        np.testing.assert_allclose([world.center_m(n) for n in world.shown()], before_m, atol=0.001)
        assert [mask.sum() > 1000 for mask in world.masks().values()] == [True] * 6
        for first, second in itertools.combinations(world.shown(), 2):
            assert gap_m(world.corners_m(first), world.corners_m(second)) > 0.018


@pytest.mark.parametrize("moved", [False, True])
def test_depth_intrinsics_and_pose_agree_and_no_arm_is_in_view(world: World, moved: bool) -> None:
    if moved:
        world.move_camera(0.04)
    frame, masks = world.frame(), world.masks()
    assert frame.depth_m is not None and frame.intrinsics is not None
    fx, fy, cx, cy = frame.intrinsics
    rows, columns = np.indices((480, 640))
    rays = np.stack([(columns - cx) / fx, (rows - cy) / fy, np.ones((480, 640))], axis=-1)
    pose = frame.target_from_camera
    points_m = (rays * frame.depth_m[..., None]) @ pose[:3, :3].T + pose[:3, 3]
    rest_m = points_m[~np.any(list(masks.values()), axis=0), 2]
    assert np.median(rest_m) == pytest.approx(TABLE_Z_M, abs=0.0002)
    assert rest_m.max() < TABLE_Z_M + 0.001
    for name, mask in masks.items():
        corners_m = world.corners_m(name)
        assert (points_m[mask] <= corners_m.max(axis=0) + 0.001).all()
        assert (points_m[mask] >= corners_m.min(axis=0) - 0.001).all()


def test_a_hidden_object_returns_to_its_place_and_a_spare_arrives(world: World) -> None:
    name = world.shown()[0]
    place = world.place(name)
    world.hide(name)
    assert not {name, SPARE.name} & set(world.masks())
    world.show(name)
    world.show(SPARE.name)
    assert world.place(name) == pytest.approx(place, abs=0.002)
    assert {name, SPARE.name} <= set(world.masks())


def test_swap_turn_and_move_change_what_they_say() -> None:
    with World([make_item("mug", "red"), make_item("can", "blue")]) as world:
        world.arrange({"red_mug": TablePose(0.6, 0.1), "blue_can": TablePose(0.6, -0.1)})
        world.swap("red_mug", "blue_can")
        world.turn("red_mug", 1.0)
        assert world.place("red_mug") == pytest.approx((0.6, -0.1, 1.0), abs=0.002)
        assert world.place("blue_can") == pytest.approx((0.6, 0.1, 0.0), abs=0.002)
        world.move("blue_can")
        assert world.place("blue_can") != pytest.approx((0.6, 0.1, 0.0), abs=0.01)


def test_light_changes_colour_and_noise_changes_depth(world: World) -> None:
    before = world.frame()
    world.change_light()
    world.depth_noise_m = 0.004
    after = world.frame()
    assert before.depth_m is not None and after.depth_m is not None
    assert np.abs(after.rgb.astype(int) - before.rgb).mean() > 2
    relative = (after.depth_m - before.depth_m) / before.depth_m**2
    assert np.nanstd(relative) == pytest.approx(0.004, rel=0.1)
    assert 0 < np.isnan(after.depth_m).mean() < 0.03


def test_the_spectator_sees_the_red_robot(world: World) -> None:
    red, green, _ = world.spectator_picture().astype(int).T
    assert (red > 3 * green).mean() > 0.03


def test_mistakes_are_explained(world: World) -> None:
    with pytest.raises(UnknownIdError, match="teapot"):
        world.hide("teapot")
    with pytest.raises(InputError, match="twin_of"):
        World([SPARE, SPARE])
    with pytest.raises(InputError, match="do not fit"):
        World(generate_items(0, 3), least_gap_m=1.0)


def test_pytorch_still_loads_after_a_render() -> None:
    script = "from ref_memory_ros.sim.world import World; World([]).frame(); import torch._dynamo"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
