import numpy as np

from ref_memory_ros.core.types import Box3D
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
