"""The unsupervised baselines: the similarity of the query and each past expression."""

from collections.abc import Callable, Sequence

import numpy as np

from ref_memory_ros.benchmarks.grounding.paper_questions import Question, Scorer
from ref_memory_ros.core.types import Floats
from ref_memory_ros.training.roy.vectors import Vectors, tokens

Similarity = Callable[[Sequence[str], Sequence[str]], Floats]
"""Compares two lists of phrases, entry by entry."""


def _jaccard(queries: Sequence[str], pasts: Sequence[str]) -> Floats:
    pairs = ((set(tokens(a)), set(tokens(b))) for a, b in zip(queries, pasts, strict=True))
    return np.array([len(a & b) / len(a | b) for a, b in pairs])


def cosine_of(embed: Callable[[Sequence[str]], Floats]) -> Similarity:
    """The similarity that is the cosine of the rows that `embed` gives for two phrases."""

    def cosine(queries: Sequence[str], pasts: Sequence[str]) -> Floats:
        rows = embed([*queries, *pasts])
        first, second = np.split(rows / np.linalg.norm(rows, axis=1, keepdims=True), 2)
        return np.asarray((first * second).sum(1))

    return cosine


def _word_average(vectors: Vectors) -> Similarity:
    return cosine_of(
        lambda phrases: np.array([vectors.words.embed(tokens(each)).mean(0) for each in phrases])
    )


BASELINES: dict[str, Callable[[Vectors], Similarity]] = {
    "word-overlap": lambda _: _jaccard,
    "word-average": _word_average,
    "paraphrase": lambda vectors: cosine_of(vectors.paraphrases.embed),
    "sentence": lambda vectors: cosine_of(vectors.sentences.embed),
}


def by_similarity(similarity: Similarity) -> Scorer:
    """A scorer that compares the query with each past expression. An object with none gets 0."""

    def score(questions: Sequence[Question]) -> list[Floats]:
        pairs = [
            (each.query, past) for each in questions for past in each.pasts if past is not None
        ]
        found = iter(similarity([a for a, _ in pairs], [b for _, b in pairs]) if pairs else ())
        return [
            np.array([0.0 if past is None else next(found) for past in each.pasts])
            for each in questions
        ]

    return score
