"""Grounding as Roy et al. pose it: a query, and at most one past expression for each object."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ref_memory_ros.benchmarks.common.episodes import Episode
from ref_memory_ros.core.types import Floats
from ref_memory_ros.language.references.mentions import parse_mention

# The objects of the paper's Diagnostic set have 0.47 past expressions each.
_HAS_A_PAST = 0.47


@dataclass(frozen=True, eq=False)
class Question:
    query: str
    pasts: tuple[str | None, ...]
    """One for each candidate."""
    looks: Floats | None = None
    """A picture's embedding for each candidate."""


@dataclass(frozen=True, eq=False)
class LabelledQuestion:
    question: Question
    target: int
    """The index of the candidate that was meant."""
    group: str


Scorer = Callable[[Sequence[Question]], Sequence[Floats]]
"""For each question, a logit for each candidate."""


def phrases_by_object(episode: Episode) -> dict[str, list[str]]:
    said: dict[str, list[str]] = {}
    for turn in episode.turns:
        if turn.target is not None:
            said.setdefault(turn.target, []).append(parse_mention(turn.text).phrase)
    return said


def text_questions(episodes: Sequence[Episode], seed: int) -> Iterator[LabelledQuestion]:
    """Every expression as a query. Each object may get another of its expressions as its past."""
    for episode in episodes:
        rng, said = random.Random(f"{seed} {episode.id}"), phrases_by_object(episode)
        if len(said) < 2:
            continue
        for target, phrases in said.items():
            for index, query in enumerate(phrases):
                others = said | {target: phrases[:index] + phrases[index + 1 :]}
                # The first candidate wins a tie, so the order must say nothing.
                order = rng.sample(list(said), len(said))
                pasts = tuple(
                    rng.choice(others[each])
                    if others[each] and rng.random() < _HAS_A_PAST
                    else None
                    for each in order
                )
                yield LabelledQuestion(Question(query, pasts), order.index(target), episode.group)
