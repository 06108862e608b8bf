"""Text embeddings, computed once each."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ref_memory_ros.core.interfaces import TextEncoder
from ref_memory_ros.core.types import Floats
from ref_memory_ros.memory.records import ParsedExpression

_CACHE_SIZE = 4096


class TextVectors:
    """A text encoder with a cache of its recent embeddings.

    Args:
        encoder: Embeds the phrases that are not in the cache.
        known: Embeddings by that encoder which are always in the cache, by phrase.

    Attributes:
        name: The encoder's name, under which its embeddings are stored.
    """

    def __init__(self, encoder: TextEncoder, known: Mapping[str, Floats] | None = None) -> None:
        self.name = encoder.name
        self._encoder = encoder
        self._known = dict(known or {})
        self._cache = dict(self._known)

    def prepare(self, phrases: Iterable[str]) -> None:
        """Embed in one batch the phrases that are not cached, so that `of` need not wait."""
        if len(self._cache) > _CACHE_SIZE + len(self._known):
            self._cache = dict(self._known)
        if new := [phrase for phrase in dict.fromkeys(phrases) if phrase not in self._cache]:
            self._cache.update(zip(new, self._encoder.embed(new), strict=True))

    def of(self, phrase: str) -> Floats:
        """The embedding of a phrase, as a unit vector."""
        self.prepare([phrase])
        return self._cache[phrase]

    def of_history(self, history: Sequence[ParsedExpression]) -> Floats:
        """The embeddings of these expressions, one a row. Stored ones are used if they exist."""
        rows = [said.embeddings.get(self.name) for said in history]
        return np.array(
            [
                self.of(said.mention.phrase) if row is None else row
                for said, row in zip(history, rows, strict=True)
            ]
        )
