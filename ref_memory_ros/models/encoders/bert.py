"""A BERT from the hub, which gives the states of a text's tokens."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from tokenizers import Encoding

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.encoders.token_table import Tokenize, TokenTable
from ref_memory_ros.models.engines.network import load_network
from ref_memory_ros.models.engines.network_spec import GraphSpec, NetworkSpec, library_module
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.graphs import bert
from ref_memory_ros.models.hub import hub_file, hub_version
from ref_memory_ros.models.revisions import WEIGHTS

HIDDEN, _POSITIONS = 384, 512
_TOKENS_A_BATCH = 1024


class Bert:
    """A MiniLM, up to the last layer that is asked for.

    It never runs in int8, which gains little on a short text and changes how some are read.

    Args:
        runtime: Gives the engine, the device and the precision.
        name: The model on the Hugging Face hub.
        layers: The layers whose states are given, end to end. The first is 1.
        tokenize: Its tokenizer, which gives at most 512 tokens.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(
        self, runtime: Runtime, name: str, layers: Sequence[int], tokenize: Tokenize
    ) -> None:
        self._tokenize, weights = tokenize, hub_file(name, WEIGHTS)
        self._words = TokenTable(weights, "embeddings.word_embeddings.weight")
        places = TokenTable(weights, "embeddings.position_embeddings.weight").rows(
            range(_POSITIONS)
        )
        self._places = places + TokenTable(weights, "embeddings.token_type_embeddings.weight").rows(
            [0]
        )
        spec = NetworkSpec(
            "bert",
            f"{hub_version(name)} {layers}",
            library_module("BertStates", name, layers),
            [np.zeros((1, 5, HIDDEN), np.float32)],
            [(0, 0), (0, 1)],
            GraphSpec(partial(bert.states, layers), weights),
        )
        self._network = load_network(spec, runtime)

    def read(self, texts: Sequence[str]) -> Iterator[tuple[int, Encoding, Floats]]:
        """Each text's index, tokens and their states, in the order that is quickest."""
        encodings, by_length = [*map(self._tokenize, texts)], defaultdict(list)
        for index, (ids, _) in enumerate(encodings):
            by_length[len(ids)].append(index)
        for length, indices in by_length.items():
            size = _TOKENS_A_BATCH // length
            for batch in (indices[at : at + size] for at in range(0, len(indices), size)):
                rows = np.array([self._words.rows(encodings[index][0]) for index in batch])
                (states,) = self._network(rows + self._places[:length])
                yield from (
                    (at, encodings[at][1], own) for at, own in zip(batch, states, strict=True)
                )

    def mean_states(self, texts: Sequence[str]) -> Floats:
        """The mean of each text's states in the last layer, as a unit vector a row."""
        rows = np.empty((len(texts), HIDDEN), np.float32)
        for index, _, states in self.read(texts):
            rows[index] = states[:, -HIDDEN:].mean(0)
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))
