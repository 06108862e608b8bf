"""The simulated ros2_control controllers refuse what the real ones do."""

from dataclasses import replace

import numpy as np
import pytest

from ref_memory_ros.manipulation.arm import Trajectory
from ref_memory_ros.manipulation.drivers.control_link import Tolerances
from ref_memory_ros.sim.world import World

pytestmark = pytest.mark.slow

LIMITS = Tolerances(0.1, 0.01, 1.0)


@pytest.fixture
def panda(cached_simulator):
    return World([], robot="panda")


def swing(world):
    rest_rad = np.array(world.settings.rest_angles_rad)
    return Trajectory(np.array([0.0, 1.0]), np.array([rest_rad, rest_rad + 0.3]), np.zeros((2, 7)))


def test_malformed_trajectories_are_rejected(panda):
    arm, names, good = panda.controllers.arm, panda.settings.joint_names, swing(panda)
    assert arm.send(names[1:], good, LIMITS).status == "rejected"
    for bad in (
        replace(good, times_s=np.array([1.0, 1.0])),
        replace(good, speeds_rad_s=np.ones((2, 7))),
        Trajectory(np.empty(0), np.empty((0, 7)), np.empty((0, 7))),
    ):
        assert arm.send(names, bad, LIMITS).status == "rejected"
    goal = arm.send(names, good, LIMITS)
    panda.step(1.3)
    assert goal.status == "succeeded"
    assert list(arm.positions().values()) == pytest.approx(good.angles_rad[-1], abs=0.01)


def test_a_jammed_arm_aborts_with_the_path_tolerance(panda):
    panda.controllers.arm.is_jammed = True
    goal = panda.controllers.arm.send(panda.settings.joint_names, swing(panda), LIMITS)
    panda.step(1.0)
    assert (goal.status, goal.error_code) == ("aborted", -4)


def test_the_franka_hand_takes_a_narrowing_for_a_grasp(panda):
    goal = panda.controllers.gripper.send(0.02, 20.0)
    panda.step(2.0)
    assert goal.status == "aborted" and panda.controllers.gripper.gap_m() < 0.002


def test_the_simulator_records_a_bump(panda):
    angles_rad = np.array([panda.settings.rest_angles_rad, (0, 1.0, 0, -2.0, 0, 3.0, 0.785)])
    dive = replace(swing(panda), angles_rad=angles_rad)
    assert not panda.contacts.pairs
    panda.controllers.arm.send(panda.settings.joint_names, dive, Tolerances(0, 0, 0))
    panda.step(1.2)
    assert {"a finger", "the table"} in panda.contacts.pairs
