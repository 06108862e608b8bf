"""A sentence encoder for some fifty languages, whose token states the learned taggers read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ref_memory_ros.core.tagging import Span
from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.encoders.bert import HIDDEN, Bert
from ref_memory_ros.models.encoders.token_table import SparingUnigram
from ref_memory_ros.models.engines.runtime import Runtime

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_LAYERS = (1, 5, 9, 12)  # The first know the words, and the last what they mean in any language.
WIDTH = HIDDEN * len(_LAYERS)
"""How many numbers a token's state has."""
_MOST_TOKENS = 256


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
    """Multilingual MiniLM. It ignores letter case, which transcripts get wrong."""

    name = NAME

    def __init__(self, runtime: Runtime) -> None:
        self._model = Bert(runtime, NAME, _LAYERS, SparingUnigram(NAME, _MOST_TOKENS))
        self.encode = lru_cache(maxsize=64)(lambda text: next(self.encode_all([text]))[1])
        """The `TokenStates` of one text."""

    def encode_all(self, texts: Sequence[str]) -> Iterator[tuple[int, TokenStates]]:
        """The states of many texts, each with its index, in the order that is quickest."""
        lowered = [*map(_lowered, texts)]
        for index, tokens, states in self._model.read(lowered):
            text = lowered[index]
            spans = [
                (a + (text[a : a + 1] == " " and b > a + 1), b) for a, b in tokens.offsets[1:-1]
            ]
            yield index, TokenStates(spans, states)

    def embed(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text. Those of a text and its translation are close."""
        return self._model.mean_states([*map(_lowered, texts)])


def _lowered(text: str) -> str:
    """One character at a time, since a few become two in lower case and would shift the spans."""
    return "".join(letter.lower()[0] for letter in text)
