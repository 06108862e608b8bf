from dataclasses import replace

import numpy as np
import pytest

from ref_memory_ros.benchmarks.pick import scoring
from ref_memory_ros.benchmarks.pick.benchmark import run
from ref_memory_ros.benchmarks.pick.tables import draw_task
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.session import Session
from ref_memory_ros.sim.generated import make_item

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cached_simulator")]

ITEMS = [make_item("can", "red"), make_item("ball", "yellow")]


def one_trial(items, robot="baxter", task="pick", **settings):
    return run(lambda: Session.open(None, **settings), 0, 1, items, 2, robot, task)


def test_lifting_what_was_asked_for_is_a_success():
    figures = one_trial(ITEMS)
    assert (figures["success_rate"], figures["collision_rate"]) == (1, 0)


def test_putting_it_in_the_bowl_is_a_success():
    figures = one_trial(ITEMS, "panda", "place")
    assert (figures["success_rate"], figures["collision_rate"]) == (1, 0)


def test_a_thing_that_was_left_where_it_stood_is_not_placed_and_a_bump_is_a_collision():
    task = draw_task(np.random.default_rng(0), ITEMS, 2, "ur5", "in")
    assert not scoring.is_placed(task)
    assert not scoring.collisions(task, task.target.name, task.destination.name)
    task.world.reach_in(task.world.fingertips_m())
    task.world.step(0.02)
    assert scoring.collisions(task, task.target.name, "") == ["a finger and person"]


def test_lifting_another_object_is_counted_as_wrong():
    swapped = [replace(a, description=b.description) for a, b in (ITEMS, ITEMS[::-1])]
    figures = one_trial(swapped)
    assert (figures["success_rate"], figures["wrong_object_rate"]) == (0, 1)


def test_a_question_is_no_success():
    figures = one_trial(ITEMS, act_probability=1.0)
    assert (figures["success_rate"], figures["question_rate"]) == (0, 1)


def test_a_table_with_no_fair_target_is_refused():
    with pytest.raises(InputError, match="description of its own"):
        one_trial([replace(item, description="the thing") for item in ITEMS])
