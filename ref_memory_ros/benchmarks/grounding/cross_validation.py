"""Gives each episode a ranker that has never seen it."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tqdm import trange

from ref_memory_ros.benchmarks.common.episodes import DataSet, Episode
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.grounding.types import Ranker

DEFAULT_FOLDS = 5
Fit = Callable[[Sequence[DataSet]], Ranker]


@dataclass(frozen=True)
class Method:
    """A grounding method that is ready to be scored.

    Attributes:
        ranker_for: Gives the ranker to use on an episode.
        fitting: What its weights have seen, in words for the report.
    """

    ranker_for: Callable[[Episode], Ranker]
    fitting: str


def fixed(ranker: Ranker, fitting: str) -> Method:
    """A method that uses one ranker on every episode. `fitting` says what its weights have seen."""
    return Method(lambda _: ranker, fitting)


def assign_folds(sets: Sequence[DataSet], folds: int, seed: int) -> dict[str, int]:
    """Give each group of episodes a fold, from 0. Every set is spread evenly over the folds."""
    fold_of: dict[str, int] = {}
    for each in sets:
        groups = sorted({episode.group for episode in each.episodes} - fold_of.keys())
        random.Random(seed).shuffle(groups)
        for group in groups:
            fold_of[group] = len(fold_of) % folds
    return fold_of


def cross_validated(sets: Sequence[DataSet], fit: Fit, folds: int, seed: int) -> Method:
    """A method with one ranker a fold, fitted to the other folds of all the sets together.

    Args:
        sets: The episodes that will be scored.
        fit: Trains a ranker on the sets that it is given.
        folds: How many folds to make. There are never more folds than groups.
        seed: Seeds the assignment of groups to folds.

    Raises:
        InputError: There are fewer than two groups of episodes.
    """
    fold_of = assign_folds(sets, folds, seed)
    folds = min(folds, len(fold_of))
    if folds < 2:
        raise InputError(
            "Cross-validation needs two or more groups of episodes; these all have the same "
            "context, domain or image_set. Add another folder with --data."
        )
    rankers = [
        fit(
            [
                DataSet(each.folder, [one for one in each.episodes if fold_of[one.group] != fold])
                for each in sets
            ]
        )
        for fold in trange(folds, desc="folds", leave=False, disable=None)
    ]
    return Method(
        lambda episode: rankers[fold_of[episode.group]],
        f"cross-validated by group in {folds} folds, one model for all sets",
    )
