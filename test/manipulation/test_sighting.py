import numpy as np

from ref_memory_ros.core.types import Box3D
from ref_memory_ros.manipulation.footprint import surface_points_m
from ref_memory_ros.manipulation.sighting import Sighting


def cube(x_m: float, size_m: float = 0.06, z_m: float = 0.03) -> Box3D:
    return Box3D(np.array([x_m, 0.0, z_m]), np.full(3, size_m))


def test_what_the_hand_hides_is_remembered_and_what_arrives_is_added() -> None:
    target, hidden, arrival = cube(0.6), cube(0.7), cube(0.5)
    pieces = cube(0.585, 0.02), cube(0.615, 0.02)
    latest = Sighting(pieces[0], [pieces[1], arrival], stamp_s=2.0)
    completed = latest.completed_by(Sighting(target, [hidden], stamp_s=0.0))
    assert completed.target is target and completed.stamp_s == 2.0
    assert list(completed.neighbours) == [hidden, arrival]


def test_a_moved_target_outdates_the_earlier_view() -> None:
    latest = Sighting(cube(0.62), [], stamp_s=2.0)
    assert latest.completed_by(Sighting(cube(0.6), [cube(0.7)], stamp_s=0.0)) is latest


def test_the_robots_own_hand_is_no_obstacle() -> None:
    tall, hand = cube(0.8, 0.2, z_m=0.1), cube(0.6, z_m=0.2)
    assert list(Sighting(cube(0.6), [tall, hand], 0.0).without_hand(0.17).neighbours) == [tall]


def test_a_neighbour_that_is_seen_as_one_with_the_hand_is_nothing_new() -> None:
    target, box, hand_m = cube(0.6), cube(0.72), np.array([0.6, 0.0, 0.2])
    points_m = np.vstack([surface_points_m(box), surface_points_m(cube(0.62, z_m=0.3))])
    merged = Box3D(np.array([0.67, 0.0, 0.165]), np.array([0.16, 0.06, 0.33]), points_m=points_m)
    post = Box3D(np.array([0.53, 0.0, 0.2]), np.array([0.04, 0.04, 0.4]))
    latest = Sighting(target, [merged, post], 2.0).completed_by(
        Sighting(target, [box], 0.0), hand_m
    )
    assert list(latest.neighbours) == [box, post]
