"""A sentence-transformers model, for comparing one expression with another."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.engines.network import embed_in_batches, load_network
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub, hub_file, hub_version

NAME = "sentence-transformers/all-MiniLM-L6-v2"
_MAX_TOKENS = 128


class Sentences:
    """A `TextEncoder` under which texts of like meaning lie close together.

    Args:
        runtime: Gives the engine, the device and the precision.
        name: A sentence-transformers model on the Hugging Face hub.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, runtime: Runtime, name: str = NAME) -> None:
        self.name = name
        self._tokenizer = Tokenizer.from_file(str(hub_file(name, "tokenizer.json")))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.no_padding()
        version, examples = hub_version(name), self._inputs(["a", "the red mug"])
        spec = NetworkSpec("sentences", version, partial(_Pooled, name), examples, [0, 1])
        self._network = load_network(spec, runtime)

    def embed(self, texts: Sequence[str]) -> Floats:
        """Embed one or more texts as a unit vector a row. Each is cut off at 128 tokens."""
        return embed_in_batches(texts, lambda batch: self._network(*self._inputs(batch))[0])

    def _inputs(self, texts: Sequence[str]) -> list[NDArray[Any]]:
        """The tokens, padded to one length, and which of them are real."""
        rows = [self._tokenizer.encode(text).ids for text in texts]
        lengths = np.array([len(row) for row in rows])
        is_real = np.arange(lengths.max()) < lengths[:, None]
        tokens = np.zeros(is_real.shape, np.int64)
        tokens[is_real] = np.concatenate(rows)
        return [tokens, is_real.astype(np.int64)]


class _Pooled(torch.nn.Module):
    def __init__(self, name: str) -> None:
        from sentence_transformers import SentenceTransformer

        super().__init__()
        self.model = from_hub(SentenceTransformer, name, device="cpu")

    def forward(self, tokens: torch.Tensor, is_real: torch.Tensor) -> torch.Tensor:
        features = self.model({"input_ids": tokens, "attention_mask": is_real})
        embedding: torch.Tensor = features["sentence_embedding"]
        return embedding
