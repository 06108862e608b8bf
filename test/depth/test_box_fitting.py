"""The 3D boxes that a gripper picks from."""

import numpy as np
import pytest
from rendering import BLUE, ball, box, cylinder, render, rod
from scenes import photograph

from ref_memory_ros.core.types import Intrinsics
from ref_memory_ros.depth.depth_maps import DepthMaps
from ref_memory_ros.depth.mask_lifting import Region
from ref_memory_ros.depth.point_cloud import make_cloud
from ref_memory_ros.perception.proposals import propose

pytestmark = pytest.mark.slow

CAMERA = Intrinsics(500, 500, 100, 100)


def solids(view):
    """In the world's frame, lowest first."""
    found = [each.solid.transformed(view.world_from_camera) for each in propose(view.frame, [])]
    return sorted(found, key=lambda solid: solid.center_m[2])


@pytest.mark.parametrize("pitch_deg", [45, 70])
@pytest.mark.parametrize(
    "shape",
    [
        box(0.1, 0.05, (0.12, 0.05, 0.18), yaw_deg=35),
        box(0, 0, (0.03, 0.03, 0.03)),
        cylinder(-0.15, -0.1, 0.07, 0.1),
        ball(0.1, 0, 0.07),
        rod((0, 0, 0.03), (0.12, 0.03, 0.03), 0.06, BLUE),
    ],
    ids=["carton", "cube", "can", "ball", "lying can"],
)
def test_the_centre_is_the_objects_not_its_visible_faces(shape, pitch_deg):
    (solid,) = solids(render([shape], pitch_deg=pitch_deg, noise_m=0.001))
    assert solid.center_m == pytest.approx(shape.center, abs=0.005)
    assert sorted(solid.size_m) == pytest.approx(sorted(shape.size), abs=0.009)


@pytest.mark.parametrize("yaw_deg", [0, 30, 90, 125])
def test_z_is_up_and_x_is_the_longer_level_side(yaw_deg):
    carton = box(0, 0, (0.14, 0.05, 0.08), yaw_deg=yaw_deg)
    (solid,) = solids(render([carton], roll_deg=15, noise_m=0.001))
    assert np.linalg.det(solid.rotation) == pytest.approx(1)
    assert solid.rotation[2, 2] > 0.999
    assert abs(solid.rotation[:, 0] @ carton.turn[:, 0]) > np.cos(np.radians(3))


@pytest.mark.parametrize(
    "upper",
    [cylinder(0, 0, 0.06, 0.08, base=0.05), ball(0, 0, 0.07, base=0.05)],
    ids=["can", "ball"],
)
def test_a_stacked_thing_reaches_down_only_to_what_it_stands_on(upper):
    lower = box(0, 0, (0.2, 0.15, 0.05))
    below, above = solids(photograph([lower, upper]))
    assert below.center_m == pytest.approx(lower.center, abs=0.005)
    assert above.center_m == pytest.approx(upper.center, abs=0.005)


def test_a_thing_whose_foot_is_hidden_still_reaches_the_table():
    can = cylinder(0, 0.05, 0.06, 0.16)
    _, solid = solids(render([box(0, -0.04, (0.2, 0.04, 0.12)), can], pitch_deg=45))
    assert solid.center_m == pytest.approx(can.center, abs=0.005)


def test_holes_and_flying_pixels_do_not_move_the_box():
    carton = box(0, 0, (0.1, 0.06, 0.1))
    view = render([carton], size=(640, 480), noise_m=0.002)
    depth_m = view.frame.depth_m
    depth_m[1:] = (depth_m[1:] + depth_m[:-1]) / 2
    depth_m[205:225, 310:330] = np.nan
    (solid,) = solids(view)
    assert solid.center_m == pytest.approx(carton.center, abs=0.005)
    assert solid.size_m == pytest.approx(carton.size, abs=0.008)
    assert 100 < len(solid.points_m) <= 300
    assert max(map(solid.distance_m, solid.points_m)) < 0.01


def region_in(depth_m):
    mask = np.zeros(depth_m.shape, bool)
    mask[70:130, 70:130] = True
    return Region(mask, DepthMaps(make_cloud(depth_m, CAMERA), None))


def test_a_hole_at_the_centre_of_a_region_does_not_mislead():
    depth_m = np.full((200, 200), 3.0)
    depth_m[72:128, 72:128] = 1.0
    depth_m[84:116, 84:116] = 0.0
    assert region_in(depth_m).solid().center_m == pytest.approx([0, 0, 1.05], abs=0.01)


@pytest.mark.parametrize("nothing", [np.nan, np.inf, 0.0])
def test_a_region_without_readings_has_no_position(nothing):
    depth_m = np.ones((200, 200))
    depth_m[70:130, 70:130] = nothing
    assert region_in(depth_m).solid() is None


def test_depth_that_is_a_few_pixels_out_of_line_does_not_stretch_the_box():
    can = cylinder(0, 0, 0.07, 0.12)
    view = render([can], size=(640, 480), noise_m=0.001)
    view.frame.depth_m[:] = np.roll(view.frame.depth_m, (4, 3), (0, 1))
    (solid,) = solids(view)
    assert solid.size_m == pytest.approx(can.size, abs=0.012)


def test_a_thing_that_is_held_in_the_air_has_no_position():
    view = render([held := box(0, 0, (0.08, 0.06, 0.06), base=0.15)], pitch_deg=40)
    depth_maps = DepthMaps.of(view.frame, 2.5)
    assert Region(view.owner == view.shapes.index(held), depth_maps).solid() is None
