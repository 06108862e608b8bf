"""How well a mention goes with what each candidate has been called."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import Floats, Mask
from ref_memory_ros.grounding.scores.history_index import HistoryIndex, terms, trigrams
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Candidate, Request

_MEASURES = 4  # Sentence and coreference cosines; word and letter overlap.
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
        sentences: The sentence encoder.
        projection: A matrix that brings two sentence embeddings close if they tend to mean the same
            object.
    """

    def __init__(self, sentences: TextVectors, projection: Floats) -> None:
        self._sentences, self._projection = sentences, projection
        self._empty = HistoryIndex((), np.zeros(0), projection)
        self._indices: dict[int, HistoryIndex] = {}

    def recall(self, request: Request) -> Recall:
        """Compare the request's mention with the history of each of its candidates."""
        mention, pooled, used, best, has_history = request.mention, [], [], [], []
        indices = [*map(self._index, request.candidates)]
        if any(each.history for each in indices):  # A query that uses no memory keeps the cache.
            ids = (each.id for each in request.candidates)
            self._indices = dict(zip(ids, indices, strict=True))
        for index in indices:
            bears, rows = index.bearing_on(mention), self._measure(mention, index)
            called = bears & (index.origins != "denied")
            pooled.append(_pool(rows, index, bears, request.speaker))
            used.append({w for w in terms(mention) if called[index.with_word.get(w, [])].any()})
            best.append(_closest(rows, index, called))
            has_history.append(float(bears.any()))
        best_for, shared = np.array(pooled)[:, :_MEASURES], _words(terms(mention), used)
        features = np.hstack([pooled, best_for - _best_rival(best_for), shared])
        support = np.column_stack([best_for[:, 0], best_for[:, -1], shared[:, 0]])
        return Recall(features, support, np.array(has_history), best)

    def _index(self, candidate: Candidate) -> HistoryIndex:
        """The memory gives the same tuple for as long as a history is unchanged."""
        if not candidate.history:
            return self._empty
        if (known := self._indices.get(candidate.id)) and known.history is candidate.history:
            return known
        sentences = self._sentences.of_history(candidate.history)
        return HistoryIndex(candidate.history, sentences, self._projection)

    def _measure(self, mention: Mention, index: HistoryIndex) -> Floats:
        if not index.history:
            return np.zeros((0, _MEASURES))
        sentence, asked = self._sentences.of(mention.phrase), terms(mention)
        projected, letters = sentence @ self._projection, trigrams(asked)
        shared = index.counts(index.with_word, asked)
        return np.column_stack(
            [
                index.sentences @ sentence,
                index.projected @ projected / np.linalg.norm(projected),
                shared / np.maximum(len(asked) + index.word_counts - shared, 1),
                index.counts(index.with_letters, letters) / max(len(letters), 1),
            ]
        )


def _closest(rows: Floats, index: HistoryIndex, called: Mask) -> tuple[float, str]:
    if not called.any():
        return 0.0, ""
    at = int(np.where(called, rows[:, 0], -np.inf).argmax())
    return float(rows[at, 0]), index.history[at].text


def _pool(rows: Floats, index: HistoryIndex, bears: Mask, speaker: str) -> Floats:
    """Pool the measures of the expressions that bear, by origin, by speaker and by recency."""
    if not bears.any():
        return np.zeros(5 * _MEASURES + 4)
    rows, origins = rows[bears], index.origins[bears]
    called = rows[origins != "denied"]
    own = (index.speakers[bears] == speaker) & (origins != "denied")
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


def _words(asked: Set[str], used: Sequence[Set[str]]) -> Floats:
    """The `asked` words that were `used` of a candidate at all, of it alone, or of a rival."""
    users = Counter(word for own in used for word in own)
    alone = np.array([sum(users[word] == 1 for word in own) for own in used])
    counts = np.column_stack([[len(own) for own in used], alone, alone.sum() - alone])
    return np.column_stack([counts / max(len(asked), 1), np.minimum(alone, 3) / 3])
