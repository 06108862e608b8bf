"""Roy et al.'s STANDARD and HARD splits, on episodes that need no pictures."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
from tqdm import tqdm

from ref_memory_ros.benchmarks.common.confidence_intervals import Estimate, by_history
from ref_memory_ros.benchmarks.common.episodes import Episode
from ref_memory_ros.benchmarks.grounding.paper_questions import (
    LabelledQuestion,
    Scorer,
    phrases_by_object,
    text_questions,
)
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.text import word_set, words
from ref_memory_ros.grounding.scores.vocabulary import COLOURS, KINDS
from ref_memory_ros.language.references.inflection import singular

FitText = Callable[[Sequence[Episode]], Scorer]
_TEST_SHARE, _HELD_OUT_SHARE = 0.2, 0.5
_LINKS = word_set(
    "of with without in on at to by from near next behind under above beside between that which "
    "who is"
)
# People go by so many words that holding some out would leave their kind well known.
_PEOPLE = word_set("person man woman child boy girl baby kid lady guy player hand arm")
_NOUNS = frozenset(map(singular, KINDS)) - frozenset(COLOURS)


@dataclass(frozen=True)
class Split:
    """The training episodes and test questions of the STANDARD and HARD splits.

    Attributes:
        held_out: Nouns that no expression in `hard_training` contains.
        hard_training: The episodes outside the test groups that use none of those nouns.
        standard_training: As many episodes, drawn without regard to the nouns.
        test: The questions from the test groups.
        hard_test: The part of `test` whose query has a held-out head noun.
    """

    held_out: frozenset[str]
    hard_training: Sequence[Episode]
    standard_training: Sequence[Episode]
    test: Sequence[LabelledQuestion]
    hard_test: Sequence[LabelledQuestion]


def head_noun(phrase: str) -> str | None:
    """The last known kind of thing before the first preposition or clause, in the singular.

    It is None if that part of the phrase names no known kind, or names a person.
    """
    opening = takewhile(lambda word: word not in _LINKS, words(phrase))
    nouns = [noun for noun in map(singular, opening) if noun in _NOUNS or noun in _PEOPLE]
    return nouns[-1] if nouns and _PEOPLE.isdisjoint(nouns) else None


def split(episodes: Sequence[Episode], seed: int) -> Split:
    """Keep a fifth of the groups for testing, and hold out nouns that head half of their queries.

    Only queries with a known head noun count towards that half.

    Raises:
        InputError: The episodes are too few or too alike to hold any noun out.
    """
    rng = random.Random(seed)
    groups = sorted({episode.group for episode in episodes})
    tested = set(rng.sample(groups, round(_TEST_SHARE * len(groups))))
    test = list(text_questions([each for each in episodes if each.group in tested], seed))
    heads = [head_noun(each.question.query) for each in test]
    counts = Counter(filter(None, heads))
    held_out: set[str] = set()
    for noun in rng.sample(sorted(counts), len(counts)):
        if sum(counts[each] for each in held_out) < _HELD_OUT_SHARE * counts.total():
            held_out.add(noun)
    rest = [each for each in episodes if each.group not in tested]
    unseen = [each for each in rest if held_out.isdisjoint(_words(each))]
    if not held_out or not unseen:
        raise InputError(
            f"These {len(episodes)} episodes are too few or too alike to hold kinds of thing out. "
            "It takes many scenes, each with two or more objects that are referred to."
        )
    hard_test = [each for each, head in zip(test, heads, strict=True) if head in held_out]
    return Split(frozenset(held_out), unseen, rng.sample(rest, len(unseen)), test, hard_test)


def run(episodes: Sequence[Episode], methods: Mapping[str, FitText], seed: int) -> dict[str, Any]:
    """Train and score each text-only method on both splits, and give figures for `hard_tables`.

    `hard_nouns_seen` is the STANDARD model on HARD's queries, so that only the training differs.

    Args:
        episodes: The episodes to split. They need no pictures.
        methods: By name, a function that trains a scorer on episodes.
        seed: Seeds the split and the bootstrap.

    Raises:
        InputError: The episodes cannot be split.
    """
    parts, results = split(episodes, seed), {}
    for name, fit in tqdm(methods.items(), desc="methods", leave=False, disable=None):
        standard, hard = fit(parts.standard_training), fit(parts.hard_training)
        results[name] = {
            "standard": _accuracy(standard, parts.test, seed),
            "hard": _accuracy(hard, parts.hard_test, seed),
            "hard_nouns_seen": _accuracy(standard, parts.hard_test, seed),
        }
    return {
        "seed": seed,
        "training_episodes": len(parts.hard_training),
        "held_out_nouns": sorted(parts.held_out),
        "methods": results,
    }


def _accuracy(scorer: Scorer, test: Sequence[LabelledQuestion], seed: int) -> dict[str, Estimate]:
    scores = scorer([each.question for each in test])
    rows = (
        (each.group, each.question.pasts[each.target] is not None, np.argmax(row) == each.target)
        for each, row in zip(test, scores, strict=True)
    )
    return {name: each for name, each in by_history(rows, seed).items() if name != "2+"}


def _words(episode: Episode) -> set[str]:
    said = phrases_by_object(episode).values()
    return {singular(word) for phrases in said for phrase in phrases for word in words(phrase)}
