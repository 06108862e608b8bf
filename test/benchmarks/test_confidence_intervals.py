"""Intervals, calibration and folds."""

from pathlib import Path

import pytest

from ref_memory_ros.benchmarks.common.confidence_intervals import (
    by_history,
    calibration_error,
    estimate,
)
from ref_memory_ros.benchmarks.common.episodes import DataSet, Episode
from ref_memory_ros.benchmarks.grounding.cross_validation import cross_validated
from ref_memory_ros.core.errors import InputError


def data_set(name, groups):
    episodes = [
        Episode(id=f"{name} {index}", context=group, objects=(), turns=())
        for index, group in enumerate(groups)
    ]
    return DataSet(Path(name), episodes)


def test_more_turns_about_the_same_pictures_do_not_narrow_the_interval():
    few = [(str(group), group % 2) for group in range(10)]
    assert estimate(few * 50) == estimate(few) | {"count": 500}
    apart = estimate((str(index), index % 2) for index in range(500))
    assert estimate(few)["low"] < apart["low"] < 0.5 < apart["high"] < estimate(few)["high"]


def test_nothing_has_no_value_and_one_group_has_no_interval():
    assert estimate([]) == {"value": None, "low": None, "high": None, "count": 0}
    assert estimate([("a", 1), ("a", 0)]) == {"value": 0.5, "low": None, "high": None, "count": 2}


def test_two_or_more_past_expressions_share_a_column():
    columns = by_history([("a", 0, 0), ("a", 1, 1), ("a", 2, 1), ("a", 7, 0)])
    values = {name: each["value"] for name, each in columns.items()}
    assert values == {"0": 0, "1": 1, "2+": 0.5, "all": 0.5}


def test_too_much_and_too_little_confidence_do_not_cancel():
    assert calibration_error([0.75] * 4, [True, True, True, False]) == 0
    assert calibration_error([1.0, 0.5], [False, True]) == pytest.approx(0.75)


@pytest.mark.parametrize("folds", [2, 5, 50])
def test_no_episode_gets_a_model_that_saw_its_group_in_any_set(folds):
    sets = [data_set("first", "aabcdde"), data_set("second", "efgg")]
    method = cross_validated(
        sets, lambda rest: {one.group for each in rest for one in each.episodes}, folds, seed=1
    )
    for episode in (one for each in sets for one in each.episodes):
        assert episode.group not in method.ranker_for(episode)
        assert len(method.ranker_for(episode)) >= 3
    assert f"{min(folds, 7)} folds" in method.fitting


def test_one_group_cannot_be_cross_validated():
    with pytest.raises(InputError, match="two or more groups"):
        cross_validated([data_set("only", "aa")], lambda _: None, 5, seed=0)
