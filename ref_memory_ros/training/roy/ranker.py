"""Lets the paper's models answer a Session's requests, and records those requests to train on."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.special import softmax

from ref_memory_ros.benchmarks.common.episodes import DataSet
from ref_memory_ros.benchmarks.grounding.conditions import Conditions
from ref_memory_ros.benchmarks.grounding.cross_validation import fixed
from ref_memory_ros.benchmarks.grounding.paper_questions import LabelledQuestion, Question, Scorer
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.grounding.types import Candidate, Request, Scores
from ref_memory_ros.training.roy.vectors import Vectors


def as_question(request: Request, vectors: Vectors) -> Question:
    """Turn a session's request into the paper's question, with one past expression a candidate.

    Of several past expressions, the one nearest to the query by sentence cosine is kept.
    """
    query, sentences = request.mention.phrase, vectors.sentences

    def nearest(candidate: Candidate) -> str | None:
        said = [each.mention.phrase for each in candidate.history if each.origin != "denied"]
        if not said:
            return None
        return said[int(np.argmax(sentences.embed(said) @ sentences.embed([query])[0]))]

    looks = np.array([candidate.looks for candidate in request.candidates])
    return Question(query, tuple(map(nearest, request.candidates)), looks)


class PaperRanker:
    """A `Ranker` that asks one of the paper's models.

    Args:
        scorer: The model.
        vectors: Gives the sentence embeddings that choose each candidate's past expression.
    """

    def __init__(self, scorer: Scorer, vectors: Vectors) -> None:
        self._scorer, self._vectors = scorer, vectors

    def rank(self, request: Request) -> Scores:
        """A probability for each candidate: the softmax of the model's logits."""
        (logits,) = self._scorer([as_question(request, self._vectors)])
        return Scores(softmax(logits))


class _Recorder:
    def __init__(self) -> None:
        self.requests: list[Request] = []

    def rank(self, request: Request) -> Scores:
        self.requests.append(request)
        return Scores(np.full(len(request.candidates), 1 / len(request.candidates)))


def record(data: DataSet, models: ModelSet, vectors: Vectors) -> Sequence[LabelledQuestion]:
    """Play the episodes, and collect the questions that the paper trains on.

    These are of both its kinds: with the same user's history, and across users.
    """
    recorder, examples = _Recorder(), []
    conditions = Conditions(data, fixed(recorder, ""), models, seed=0, quiet=True)
    for outcome in chain(conditions.in_order(), conditions.across_users()):
        request = recorder.requests[-1]
        ids = [candidate.id for candidate in request.candidates]
        if outcome.target_id in ids:
            question = as_question(request, vectors)
            examples.append(LabelledQuestion(question, ids.index(outcome.target_id), outcome.group))
    return examples
