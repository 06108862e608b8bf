"""One object's expressions as arrays, so that a command's cost hardly grows with their number."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache

import numpy as np

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import Floats, Mask
from ref_memory_ros.memory.records import ParsedExpression


class HistoryIndex:
    """Each array has a row for each expression of `history`.

    Args:
        history: The expressions, oldest first.
        sentences: Their sentence embeddings.
        projection: See `Coreference`.

    Attributes:
        projected: The embeddings after the projection, as unit vectors.
        origins: Each one's origin.
        speakers: Each one's speaker.
        word_counts: How many `terms` each has.
        with_word: The rows in which each term occurs.
        with_letters: The rows in which each of the `trigrams` occurs.
    """

    def __init__(
        self, history: Sequence[ParsedExpression], sentences: Floats, projection: Floats
    ) -> None:
        self.history, self.sentences = history, sentences.reshape(len(history), len(projection))
        projected = self.sentences @ projection
        self.projected = projected / np.linalg.norm(projected, axis=1, keepdims=True)
        self.origins = np.array([said.origin for said in history], str)
        self.speakers = np.array([said.speaker for said in history], str)
        words = [terms(said.mention) for said in history]
        self.word_counts = np.array([*map(len, words)], int)
        self.with_word, self.with_letters = _rows_with(words), _rows_with(map(trigrams, words))
        self._with_name = _rows_with({(said.mention.key, said.mention.owner)} for said in history)
        self._with_owner = _rows_with({said.mention.owner} for said in history)

    def bearing_on(self, mention: Mention) -> Mask:
        """Which expressions are evidence for a mention.

        Ana's "my mug" says nothing about Bo's, and a guess at these same words is no evidence.
        """
        bears = np.full(len(self.history), mention.owner is None)
        for owner in (None, mention.owner):
            bears[self._with_owner.get(owner, [])] = True
        same = self._with_name.get((mention.key, mention.owner), [])
        bears[same] &= self.origins[same] != "assumed"
        return bears

    def counts(self, rows_with: dict[object, list[int]], parts: Iterable[str]) -> Floats:
        """How many of `parts` each expression has, by `with_word` or `with_letters`."""
        rows = [row for part in parts for row in rows_with.get(part, ())]
        return np.bincount(np.array(rows, int), minlength=len(self.history)).astype(float)


def terms(mention: Mention) -> frozenset[str]:
    """The words that describe, and the owner."""
    return mention.content | {mention.owner} if mention.owner else mention.content


@lru_cache(maxsize=20_000)
def trigrams(words: frozenset[str]) -> frozenset[str]:
    """Letters in threes, which survive misspelling."""
    return frozenset(f" {word} "[at : at + 3] for word in words for at in range(len(word)))


def _rows_with(sets: Iterable[Set[object]]) -> dict[object, list[int]]:
    rows = defaultdict(list)
    for row, parts in enumerate(sets):
        for part in parts:
            rows[part].append(row)
    return dict(rows)
