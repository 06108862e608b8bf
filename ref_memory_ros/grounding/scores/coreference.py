"""How well a mention goes with what each candidate has been called."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.taught_names import is_relevant
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Request
from ref_memory_ros.memory.records import ParsedExpression

_MEASURES = 5  # Sentence, caption and coreference cosines; word and letter overlap.
FEATURES = 6 * _MEASURES + 8


@dataclass(frozen=True, eq=False)
class Recall:
    """How a mention compares with each candidate's history. Each field has a row a candidate.

    Attributes:
        features: `FEATURES` numbers for the fusion.
        support: The best sentence cosine, the best letter overlap, and the share of the mention's
            words that were ever said of it.
        has_history: 1 if any of its expressions bears on the mention, and otherwise 0.
        best: The sentence cosine and the text of the most similar thing that it was called.
    """

    features: Floats
    support: Floats
    has_history: Floats
    best: list[tuple[float, str]]


class Coreference:
    """Compares a mention with earlier expressions, by meaning, by words and by letters.

    Args:
        captions: The text encoder that goes with pictures.
        sentences: The sentence encoder.
        projection: A matrix that brings two sentence embeddings close if they tend to mean the same
            object.
    """

    def __init__(self, captions: TextVectors, sentences: TextVectors, projection: Floats) -> None:
        self._captions = captions
        self._sentences = sentences
        self._projection = projection

    def recall(self, request: Request) -> Recall:
        """Compare the request's mention with the history of each of its candidates."""
        mention = request.mention
        histories = [
            [
                said
                for said in candidate.history
                if is_relevant(said, mention)
                # A guess at these same words is no evidence for them.
                and not (said.origin == "assumed" and said.mention.same_name(mention))
            ]
            for candidate in request.candidates
        ]
        everything = self._measure(mention, [said for history in histories for said in history])
        measures = np.split(everything, np.cumsum([len(history) for history in histories])[:-1])
        pooled = np.array(
            [_pool(rows, h, request.speaker) for rows, h in zip(measures, histories, strict=True)]
        )
        best_for = pooled[:, :_MEASURES]
        shared = _words(mention, histories)
        features = np.hstack([pooled, best_for - _best_rival(best_for), shared])
        support = np.column_stack([best_for[:, 0], best_for[:, -1], shared[:, 0]])
        best = [
            max(
                (
                    (float(row[0]), said.text)
                    for row, said in zip(rows, history, strict=True)
                    if said.origin != "denied"
                ),
                default=(0.0, ""),
            )
            for rows, history in zip(measures, histories, strict=True)
        ]
        return Recall(features, support, np.array([float(bool(h)) for h in histories]), best)

    def _measure(self, mention: Mention, history: Sequence[ParsedExpression]) -> Floats:
        if not history:
            return np.zeros((0, _MEASURES))
        sentence, sentences = (
            self._sentences.of(mention.phrase),
            self._sentences.of_history(history),
        )
        caption, captions = self._captions.of(mention.phrase), self._captions.of_history(history)
        projected = np.vstack([sentence, sentences]) @ self._projection
        projected /= np.linalg.norm(projected, axis=1, keepdims=True)
        asked, letters = _terms(mention), _trigrams(_terms(mention))
        past = [_terms(said.mention) for said in history]
        return np.column_stack(
            [
                sentences @ sentence,
                2 * (captions @ caption) - 1,
                projected[1:] @ projected[0],
                [len(asked & terms) / max(len(asked | terms), 1) for terms in past],
                [len(letters & _trigrams(terms)) / max(len(letters), 1) for terms in past],
            ]
        )


def _pool(rows: Floats, history: Sequence[ParsedExpression], speaker: str) -> Floats:
    """Pool the measures of one candidate's expressions by origin, by speaker and by recency."""
    origins = np.array([said.origin for said in history], dtype=str)
    called = rows[origins != "denied"]
    own = np.array([said.speaker == speaker for said in history], bool) & (origins != "denied")
    recency = 0.8 ** np.arange(len(called))[::-1]
    taught, denied = rows[origins == "taught"], rows[origins == "denied"]
    return np.concatenate(
        [
            *(part.max(0, initial=0) for part in (called, taught, denied, rows[own])),
            recency @ called / max(recency.sum(), 1),
            # Counts saturate: being named often must not beat being named fittingly.
            [
                min(len(called), 3) / 3,
                min(len(taught), 3) / 3,
                min(len(taught), 1),
                min(len(denied), 1),
            ],
        ]
    )


def _best_rival(values: Floats) -> Floats:
    """For each row and column, the highest value in the other rows."""
    second, first = np.sort(np.vstack([values, np.zeros(values.shape[1])]), axis=0)[-2:]
    return np.asarray(np.where(values == first, second, first))


def _words(mention: Mention, histories: Sequence[Sequence[ParsedExpression]]) -> Floats:
    """The mention's words that were said of a candidate at all, of it alone, or of a rival."""
    asked = _terms(mention)
    used = [
        {word for said in history if said.origin != "denied" for word in _terms(said.mention)}
        & asked
        for history in histories
    ]
    users = Counter(word for own in used for word in own)
    alone = np.array([sum(users[word] == 1 for word in own) for own in used])
    counts = np.column_stack([[len(own) for own in used], alone, alone.sum() - alone])
    return np.column_stack([counts / max(len(asked), 1), np.minimum(alone, 3) / 3])


def _terms(mention: Mention) -> frozenset[str]:
    return mention.content | {mention.owner} if mention.owner else mention.content


@lru_cache(maxsize=20_000)
def _trigrams(terms: frozenset[str]) -> frozenset[str]:
    """Letters in threes, which survive misspelling."""
    return frozenset(f" {word} "[at : at + 3] for word in terms for at in range(len(word)))
