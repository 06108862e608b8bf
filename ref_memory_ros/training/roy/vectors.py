"""The frozen pretrained models that stand in for the paper's."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor

from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
from ref_memory_ros.core.interfaces import TextEncoder
from ref_memory_ros.core.text import words
from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.encoders import multilingual, word_vectors


class EmbeddingTable:
    """Keeps every embedding of `encoder` in memory, since training asks for each many times."""

    def __init__(self, encoder: TextEncoder) -> None:
        self.name = encoder.name
        self._encoder = encoder
        self._rows: dict[str, Floats] = {}

    def embed(self, texts: Sequence[str]) -> Floats:
        """A row for each text. Only those not seen before go to the encoder."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._rows]:
            self._rows.update(zip(new, self._encoder.embed(new), strict=True))
        return np.array([self._rows[text] for text in texts])

    def tensor(self, texts: Sequence[str]) -> Tensor:
        """The rows of `embed` as a tensor."""
        return torch.from_numpy(self.embed(texts))

    @property
    def width(self) -> int:
        """The length of an embedding."""
        return int(self.embed(["mug"]).shape[1])


class Vectors:
    """The four pretrained text models. Each is loaded only if the disk cache lacks an embedding.

    Attributes:
        sentences: The sentence encoder.
        captions: SigLIP2's text encoder.
        paraphrases: An encoder that was trained on paraphrases.
        words: Vectors of single words.
    """

    def __init__(self, models: CachedModels) -> None:
        self.sentences = EmbeddingTable(models.sentences())  # For InferSent.
        self.captions = EmbeddingTable(models.captions())  # For CMN.
        self.paraphrases = EmbeddingTable(
            models.cached(multilingual.NAME, models.multilingual)
        )  # For Paragram.
        self.words = EmbeddingTable(
            models.cached(word_vectors.NAME, cache(word_vectors.WordVectors))
        )


def tokens(phrase: str) -> list[str]:
    """The phrase's words, or the phrase itself if it has none, so that "?" can be encoded too."""
    return words(phrase) or [phrase]
