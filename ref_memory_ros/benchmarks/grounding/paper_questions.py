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
    """A referring expression, and what is known of each candidate object.

    Attributes:
        query: The expression to ground.
        pasts: For each candidate, one past expression, or None if it has none.
        looks: A row for each candidate with its picture's embedding. None without pictures.
    """

    query: str
    pasts: tuple[str | None, ...]
    looks: Floats | None = None


@dataclass(frozen=True, eq=False)
class LabelledQuestion:
    """A question with its answer.

    Attributes:
        question: What a model is shown.
        target: The index of the candidate that was meant.
        group: Its episode's group, which splits and the bootstrap keep together.
    """

    question: Question
    target: int
    group: str


Scorer = Callable[[Sequence[Question]], Sequence[Floats]]
"""For each question, a logit for each candidate."""


def phrases_by_object(episode: Episode) -> dict[str, list[str]]:
    """The referring phrases of the episode's turns, in order, by the ID of their target."""
    said: dict[str, list[str]] = {}
    for turn in episode.turns:
        if turn.target is not None:
            said.setdefault(turn.target, []).append(parse_mention(turn.text).phrase)
    return said


def text_questions(episodes: Sequence[Episode], seed: int) -> Iterator[LabelledQuestion]:
    """Make a question of every expression. Each object may get another of its own as its past.

    An episode in which fewer than two objects are referred to gives none.
    """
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
