from dataclasses import replace
from typing import Any

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Box3D
from ref_memory_ros.manipulation.grasp import Grasp, choose_grasp, grasps
from ref_memory_ros.manipulation.outcome import PickCode, PickError

SETTINGS, PANDA = PickSettings(), PickSettings(robot="panda")


def yaw_of(grasp: Grasp) -> float:
    return np.arctan2(grasp.pose[1, 1], grasp.pose[0, 1]) % np.pi


def block(size_m: tuple[float, ...], x_m: float = 0.6, y_m: float = 0, yaw: float = 0) -> Box3D:
    """A box on a table at z = 0, with no points."""
    turn = Rotation.from_euler("z", yaw).as_matrix()
    return Box3D(np.array([x_m, y_m, size_m[2] / 2]), np.array(size_m), turn)


def mug() -> Box3D:
    """A rim of 70 mm around (0.6, 0), and a handle towards +x."""
    angles = np.linspace(0, 2 * np.pi, 100)
    rim = np.column_stack([0.6 + 0.035 * np.cos(angles), 0.035 * np.sin(angles), [0.09] * 100])
    handle = np.linspace((0.635, 0, 0.07), (0.67, 0, 0.06), 20)
    return replace(block((0.105, 0.07, 0.09), 0.6175), points_m=np.vstack([rim, handle]))


def refusal(target: Box3D, *neighbours: Box3D) -> PickCode:
    with pytest.raises(PickError) as caught:
        choose_grasp(target, neighbours, SETTINGS)
    return caught.value.code


@pytest.mark.parametrize("yaw", [0.0, 0.6, 1.3, 2.5])
def test_a_box_is_gripped_across_its_short_side(yaw: float) -> None:
    grasp = choose_grasp(block((0.14, 0.06, 0.05), yaw=yaw), [], SETTINGS)
    assert np.cos(yaw_of(grasp) - yaw) == pytest.approx(0, abs=0.06)
    assert grasp.pose[:2, 3] == pytest.approx((0.6, 0), abs=0.003)
    assert grasp.width_m == pytest.approx(0.06, abs=0.003)
    assert grasp.width_m < grasp.opening_m <= SETTINGS.gripper_open_m + 1e-9


def test_a_mug_is_gripped_by_its_body() -> None:
    grasp = choose_grasp(mug(), [], SETTINGS)
    assert grasp.width_m == pytest.approx(0.07, abs=0.002)
    assert grasp.pose[:2, 3] == pytest.approx((0.6, 0), abs=0.006)


def test_a_thin_box_is_gripped_across_its_long_side_if_that_fits() -> None:
    assert choose_grasp(block((0.08, 0.04, 0.05)), [], SETTINGS).width_m == pytest.approx(0.08)


@pytest.mark.parametrize("height_m", [0.02, 0.08, 0.22])
def test_the_fingertips_clear_the_table_and_the_palm_clears_the_top(height_m: float) -> None:
    z_m = choose_grasp(block((0.1, 0.06, height_m)), [], SETTINGS).pose[2, 3]
    assert SETTINGS.table_clearance_m <= z_m < height_m < z_m + SETTINGS.finger_length_m


def test_the_fingers_go_where_the_neighbour_is_not() -> None:
    cube = (0.06, 0.06, 0.06)
    grasp = choose_grasp(block(cube), [block(cube, x_m=0.67)], SETTINGS)
    assert yaw_of(grasp) == pytest.approx(np.pi / 2)


def test_the_fingers_open_less_in_a_tight_place() -> None:
    size_m = (0.2, 0.06, 0.06)
    grasp = choose_grasp(block(size_m), [block(size_m, y_m=0.085)], SETTINGS)
    assert 0.06 < grasp.opening_m < 2 * (0.055 - SETTINGS.finger_thickness_m)


def test_a_mug_too_wide_for_the_fingers_is_gripped_by_its_wall_away_from_the_handle() -> None:
    wide = mug().transformed(np.diag([1.3, 1.3, 1, 1]))
    wide = replace(wide, size_m=np.array([0.137, 0.091, 0.09]), rotation=np.eye(3))
    grasp = choose_grasp(wide, [], PANDA)
    outwards = grasp.pose[:2, 3] - (0.78, 0)
    assert np.linalg.norm(outwards) == pytest.approx(0.0455, abs=0.003)
    assert abs(outwards @ grasp.pose[:2, 1]) > 0.04 and outwards[0] < 0.043
    assert grasp.width_m < 0.01 < grasp.opening_m < 0.04


def test_a_banana_is_gripped_on_its_body_and_not_at_its_boxs_centre() -> None:
    along, around = np.meshgrid(np.linspace(-0.9, 0.9, 40), np.linspace(0, np.pi, 9))
    radii_m = 0.11 + 0.017 * np.cos(around)
    points_m = np.stack(
        [0.5 + radii_m * np.cos(along), radii_m * np.sin(along), 0.017 + 0.017 * np.sin(around)], -1
    ).reshape(-1, 3)
    grasp = choose_grasp(replace(block((0.07, 0.2, 0.034), 0.592), points_m=points_m), [], PANDA)
    assert np.linalg.norm(grasp.pose[:2, 3] - (0.5, 0)) == pytest.approx(0.11, abs=0.003)
    assert grasp.width_m == pytest.approx(0.034, abs=0.004)


@pytest.mark.parametrize("seen_height_m", [0.01, 0.003])
def test_a_pen_is_gripped_across_its_middle_above_the_table(seen_height_m: float) -> None:
    grasp = choose_grasp(block((0.14, 0.01, seen_height_m), yaw=0.6), [], PANDA)
    assert np.cos(yaw_of(grasp) - 0.6) == pytest.approx(0, abs=0.06)
    assert grasp.pose[:3, 3] == pytest.approx((0.6, 0, 0.006), abs=0.002)


def test_a_tall_thing_can_be_gripped_from_the_side_with_the_palm_clear_of_it() -> None:
    bottle = block((0.05, 0.05, 0.2))
    level = [each for each in grasps(bottle, [], PANDA) if each.pose[2, 2] > -0.3]
    assert level
    for grasp in level:
        palm_m = grasp.pose[:3, 3] - PANDA.finger_length_m * grasp.pose[:3, 2]
        assert bottle.distance_m(grasp.pose[:3, 3]) == 0 < bottle.distance_m(palm_m)


def test_each_refusal_has_its_own_code() -> None:
    small = block((0.06, 0.06, 0.03))
    assert refusal(block((0.15, 0.11, 0.05))) is PickCode.TOO_WIDE
    assert refusal(block((0.15, 0.03, 0.05))) is PickCode.TOO_NARROW
    walls = [block((0.06, 0.2, 0.25), x_m=x_m) for x_m in (0.538, 0.662)]
    assert refusal(small, *walls) is PickCode.BLOCKED
    assert refusal(replace(small, center_m=np.full(3, np.nan))) is PickCode.UNREACHABLE
    assert refusal(replace(small, center_m=np.full(3, 3e38))) is PickCode.UNREACHABLE
    assert refusal(block((0.0, 0.0, 0.0))) is PickCode.TOO_NARROW


@pytest.mark.parametrize(
    "options",
    [
        {"lift_hieght_m": 0.1},
        {"speed_ratio": 2.0},
        {"gripper_open_m": 0.04},
        {"robot": "kuka"},
        {"robot": "ur", "rest_angles_rad": (0.0, 1.0)},
        {"unchecked_links": "forearm"},
        {"workspace_min_m": (2.0, 0.0, 0.0)},
        {"workspace_max_m": (float("nan"), 1.0, 1.0)},
        {"after_lift": "hand_over", "hand_over_position_m": (2.0, 0.0, 0.0)},
    ],
)
def test_bad_settings_are_refused(options: dict[str, Any]) -> None:
    with pytest.raises(ValidationError):
        PickSettings(**options)
