from dataclasses import replace

import pytest

from ref_memory_ros.benchmarks import pick
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.session import Session
from ref_memory_ros.sim.generated import make_item

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cached_simulator")]

ITEMS = [make_item("can", "red"), make_item("ball", "yellow")]


def one_trial(items, **settings):
    return pick.run(lambda: Session.open(None, detector="none", **settings), 0, 1, items, count=2)


def test_lifting_what_was_asked_for_is_a_success():
    assert one_trial(ITEMS)["success_rate"] == 1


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
