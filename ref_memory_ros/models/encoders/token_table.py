"""A text model's tokenizer and its table of embeddings, in little memory."""

import json
import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from tokenizers import Encoding, Tokenizer
from tokenizers.models import Unigram

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.hub import hub_file, release_freed_memory

Tokenize = Callable[[str], tuple[list[int], Encoding]]
"""Gives a text's token IDs, and an encoding that says where in the text each token is."""
_MARKS = 4  # The first pieces are the start, padding, end and unknown marks.


def load_tokenizer(name: str, most_tokens: int) -> Tokenize:
    """The tokenizer of a model on the hub. It cuts a text off at `most_tokens`, and pads none."""
    tokenizer = Tokenizer.from_file(str(hub_file(name, "tokenizer.json")))
    tokenizer.enable_truncation(most_tokens)
    tokenizer.no_padding()
    release_freed_memory()
    return lambda text: ((tokens := tokenizer.encode(text)).ids, tokens)


class SparingUnigram:
    """A `Tokenize` like that of `load_tokenizer`, for a model with a unigram vocabulary.

    The library's index of 250,000 pieces takes 280 MB. So each text goes to a tokenizer that has
    only the pieces which occur in it, and which therefore splits it in the same way.
    """

    def __init__(self, name: str, most_tokens: int) -> None:
        layout = json.loads(hub_file(name, "tokenizer.json").read_bytes())
        vocabulary, layout["model"]["vocab"] = (
            layout["model"]["vocab"],
            layout["model"]["vocab"][:_MARKS],
        )
        self._scores = np.array([score for _, score in vocabulary])
        self._longest = max(len(piece) for piece, _ in vocabulary)
        hashes = np.array([_hash(piece) for piece, _ in vocabulary])
        self._ids, self._hashes = np.argsort(hashes), np.sort(hashes)
        # The least score sets that of an unknown character.
        self._always = {vocabulary[at][0]: at for at in (*range(_MARKS), self._scores.argmin())}
        self._tokenizer = Tokenizer.from_str(
            json.dumps(layout | {"added_tokens": [], "padding": None})
        )
        self._tokenizer.enable_truncation(most_tokens)
        self._lock = threading.Lock()

    def __call__(self, text: str) -> tuple[list[int], Encoding]:
        """See `Tokenize`."""
        tokenizer = self._tokenizer
        words = tokenizer.pre_tokenizer.pre_tokenize_str(tokenizer.normalizer.normalize_str(text))
        parts = [
            word[start:end]
            for word, _ in words
            for start in range(len(word))
            for end in range(start + 1, min(start + self._longest, len(word)) + 1)
        ]
        hashes = np.array([*map(_hash, parts)], np.int64)
        rows = np.searchsorted(self._hashes[:-1], hashes)
        found = np.flatnonzero(self._hashes[rows] == hashes)
        pieces = self._always | {parts[at]: self._ids[rows[at]] for at in found}
        ids = [*map(int, pieces.values())]
        with self._lock:
            tokenizer.model = Unigram(list(zip(pieces, self._scores[ids], strict=True)), _MARKS - 1)
            tokens = tokenizer.encode(text)
        return [ids[each] for each in tokens.ids], tokens


def _hash(piece: str) -> int:
    """A string's own hash is that of its bytes in memory, which "na" shares with a Chinese sign."""
    return hash(piece.encode())


class TokenTable:
    """The float32 matrix `name` in a safetensors file. It may be 790 MB, so it stays on disk.

    The library would map the file, and the pages around each row would then stay in memory.
    """

    def __init__(self, weights: Path, name: str) -> None:
        with weights.open("rb") as file:
            entry = json.loads(file.read(int.from_bytes(file.read(8), "little")))[name]
            self._start = file.tell() + entry["data_offsets"][0]
        self._path, self._row_bytes = weights, 4 * entry["shape"][1]

    def rows(self, ids: Iterable[int]) -> Floats:
        """Read the rows of these indices."""
        with self._path.open("rb", buffering=0) as file:
            size = self._row_bytes
            rows = [os.pread(file.fileno(), size, self._start + each * size) for each in ids]
        return np.frombuffer(b"".join(rows), "<f4").reshape(len(rows), -1)
