"""A sentence encoder for some fifty languages, whose token states the learned taggers read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from safetensors import safe_open
from tokenizers import Tokenizer

from ref_memory_ros.core.tagging import Span
from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.engines.network import load_network
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub, hub_file, hub_version
from ref_memory_ros.models.revisions import WEIGHTS

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_LAYERS = (1, 5, 9, 12)  # The first know the words, and the last what they mean in any language.
_HIDDEN = 384
WIDTH = _HIDDEN * len(_LAYERS)
"""How many numbers a token's state has."""
_MAX_TOKENS, _TOKENS_A_BATCH = 256, 1024


@dataclass(frozen=True, eq=False)
class TokenStates:
    """A text as the encoder reads it.

    Attributes:
        spans: Where each token is in the text.
        states: A row of `WIDTH` for the start mark, for each token, and for the end mark.
    """

    spans: Sequence[Span]
    states: Floats


class MultilingualEncoder:
    """Multilingual MiniLM. It ignores letter case, which transcripts get wrong.

    Most of its weights are the table of tokens. That stays on disk, and only the rows that a text
    needs are read.
    """

    name = NAME

    def __init__(self, runtime: Runtime) -> None:
        self._tokenizer = Tokenizer.from_file(str(hub_file(NAME, "tokenizer.json")))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.no_padding()
        table = safe_open(hub_file(NAME, WEIGHTS), "np").get_slice(
            "embeddings.word_embeddings.weight"
        )
        self._row = lru_cache(maxsize=8192)(lambda token: table[token : token + 1][0])
        examples = [np.zeros((2, 5, _HIDDEN), np.float32)]
        spec = NetworkSpec(
            "multilingual", f"{hub_version(NAME)} {_LAYERS}", _Layers, examples, [0, 1]
        )
        self._network = load_network(spec, runtime)
        self.encode = lru_cache(maxsize=64)(lambda text: next(self.encode_all([text]))[1])
        """The `TokenStates` of one text."""

    def encode_all(self, texts: Sequence[str]) -> Iterator[tuple[int, TokenStates]]:
        """The states of many texts, each with its index, in the order that is quickest."""
        # One character at a time, since a few become two in lower case and would shift the spans.
        lowered = ["".join(letter.lower()[0] for letter in text) for text in texts]
        encodings, by_length = [*map(self._tokenizer.encode, lowered)], defaultdict(list)
        for index, encoding in enumerate(encodings):
            by_length[len(encoding)].append(index)
        for length, indices in by_length.items():
            size = _TOKENS_A_BATCH // length
            for batch in (indices[at : at + size] for at in range(0, len(indices), size)):
                rows = np.array([[*map(self._row, encodings[index].ids)] for index in batch])
                for index, states in zip(batch, self._network(rows)[0], strict=True):
                    spans = encodings[index].offsets[1:-1]
                    text = lowered[index]
                    spans = [(a + (text[a : a + 1] == " " and b > a + 1), b) for a, b in spans]
                    yield index, TokenStates(spans, states)

    def embed(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text. Those of a text and its translation are close."""
        rows = np.empty((len(texts), _HIDDEN), np.float32)
        for index, tokens in self.encode_all(texts):
            rows[index] = tokens.states[:, -_HIDDEN:].mean(0)
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


class _Layers(torch.nn.Module):
    def __init__(self) -> None:
        from transformers import AutoModel

        super().__init__()
        self.model = from_hub(AutoModel.from_pretrained, NAME)
        self.model.embeddings.word_embeddings = torch.nn.Embedding(1, _HIDDEN)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        states = self.model(inputs_embeds=rows, output_hidden_states=True).hidden_states
        return torch.cat([states[layer] for layer in _LAYERS], dim=-1)
