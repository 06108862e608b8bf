"""A sentence-transformers model, for comparing one expression with another."""

from collections.abc import Sequence

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.encoders.bert import Bert
from ref_memory_ros.models.encoders.token_table import load_tokenizer
from ref_memory_ros.models.engines.runtime import Runtime

NAME = "sentence-transformers/all-MiniLM-L6-v2"
_LAST_LAYER, _MOST_TOKENS = 6, 128


class Sentences:
    """A `TextEncoder` under which texts of like meaning lie close together.

    Raises:
        ModelError: The model cannot be loaded.
    """

    name = NAME

    def __init__(self, runtime: Runtime) -> None:
        self._model = Bert(runtime, NAME, (_LAST_LAYER,), load_tokenizer(NAME, _MOST_TOKENS))

    def embed(self, texts: Sequence[str]) -> Floats:
        """Embed one or more texts as a unit vector a row. Each is cut off at 128 tokens."""
        return self._model.mean_states(texts)
