"""Word vectors without context: the input table of the sentence model. For the benchmarks."""

from collections.abc import Sequence

import numpy as np
from transformers import AutoModel, AutoTokenizer

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.encoders import sentences
from ref_memory_ros.models.engines.network import embed_in_batches
from ref_memory_ros.models.hub import from_hub

NAME = f"{sentences.NAME} input table"


class WordVectors:
    """A `TextEncoder` for which a word is the mean of its pieces, so that none is unknown.

    Raises:
        ModelError: The sentence model cannot be loaded.
    """

    name = NAME

    def __init__(self) -> None:
        self._tokenize = from_hub(AutoTokenizer.from_pretrained, sentences.NAME)
        model = from_hub(AutoModel.from_pretrained, sentences.NAME)
        self._table: Floats = model.get_input_embeddings().weight.detach().numpy()

    def embed(self, texts: Sequence[str]) -> Floats:
        """Embed one or more words or texts, as a unit vector a row."""
        return embed_in_batches(texts, self._forward)

    def _forward(self, texts: Sequence[str]) -> Floats:
        pieces = self._tokenize(list(texts), add_special_tokens=False)["input_ids"]
        unknown = [self._tokenize.unk_token_id]
        return np.stack([self._table[ids or unknown].mean(0) for ids in pieces])
