"""A text model's tokenizer, and its table of embeddings."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.hub import hub_file, release_freed_memory


def load_tokenizer(name: str, most_tokens: int) -> Tokenizer:
    """The tokenizer of a model on the hub. It cuts a text off at `most_tokens`, and pads none."""
    tokenizer = Tokenizer.from_file(str(hub_file(name, "tokenizer.json")))
    tokenizer.enable_truncation(most_tokens)
    tokenizer.no_padding()
    release_freed_memory()
    return tokenizer


class TokenTable:
    """The matrix `name` in a safetensors file. It may be 790 MB, so it stays on disk."""

    def __init__(self, weights: Path, name: str) -> None:
        self._table = safe_open(weights, "np").get_slice(name)

    def rows(self, ids: Iterable[int]) -> Floats:
        """Read the rows of these indices."""
        return np.concatenate([self._table[each : each + 1] for each in ids])
