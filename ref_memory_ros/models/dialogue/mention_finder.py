"""Finds the spans that refer to things: a small recurrent tagger on a frozen text encoder."""

from collections.abc import Sequence
from pathlib import Path

from scipy.special import log_softmax

from ref_memory_ros.core.text import words
from ref_memory_ros.core.types import Floats
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER
from ref_memory_ros.language.transcript import Span
from ref_memory_ros.models.encoders.bert import HIDDEN, Bert
from ref_memory_ros.models.encoders.sentences import NAME
from ref_memory_ros.models.encoders.token_table import load_tokenizer
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.layers import gelu, linear, load_tensors, two_way_lstm

SHIPPED_TAGGER = WEIGHTS_FOLDER / "mentions.safetensors"
OUTSIDE, BEGINS, INSIDE = range(3)
_LAYERS = (2, 4)  # The last layers are tuned for a sentence's meaning, and lose its syntax.
WIDTH = HIDDEN * len(_LAYERS)


class WordEncoder:
    """Gives each word its features in context, from the early layers of the sentence model.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._model = Bert(runtime, NAME, _LAYERS, load_tokenizer(NAME, 512))

    def encode(self, text: str) -> tuple[list[Span], Floats]:
        """Split a text into words and punctuation marks, up to its first 512 tokens.

        Returns:
            The span of each in characters, and the state of each one's first token, a row each.
        """
        ((_, tokens, states),) = self._model.read([text])
        found = [word for word in dict.fromkeys(tokens.word_ids) if word is not None]
        spans = [span for word in found if (span := tokens.word_to_chars(word))]
        return spans, states[[*map(tokens.word_ids.index, found)]]


class TaggingFinder:
    """A `MentionFinder` that runs the tagger in the file `weights` on the features of `encoder`."""

    def __init__(self, encoder: WordEncoder, weights: Path = SHIPPED_TAGGER) -> None:
        self._encoder, self._tagger = encoder, load_tensors(weights)

    def find(self, text: str) -> list[Span]:
        """The spans of `text` that refer to things, in characters, in order and apart."""
        pieces, states = self._encoder.encode(text)
        if not pieces:
            return []
        hidden = two_way_lstm(
            self._tagger, "recurrent", gelu(linear(self._tagger, "narrow.1", states))
        )
        tags = _best_tags(log_softmax(linear(self._tagger, "tags.1", hidden), axis=-1))
        return [span for span in _join(pieces, tags) if words(text[span[0] : span[1]])]


def _best_tags(log_chances: Floats) -> list[int]:
    """The likeliest sequence in which INSIDE never follows OUTSIDE (Viterbi)."""
    paths: dict[int, tuple[float, list[int]]] = {OUTSIDE: (0.0, [])}
    for row in log_chances.tolist():
        extended = {}
        for tag, log_chance in enumerate(row):
            if allowed := [p for last, p in paths.items() if (last, tag) != (OUTSIDE, INSIDE)]:
                score, tags = max(allowed)
                extended[tag] = score + log_chance, [*tags, tag]
        paths = extended
    return max(paths.values())[1]


def _join(pieces: Sequence[Span], tags: Sequence[int]) -> list[Span]:
    spans: list[Span] = []
    for (start, end), tag in zip(pieces, tags, strict=True):
        if tag == BEGINS:
            spans.append((start, end))
        elif tag == INSIDE:
            spans[-1] = spans[-1][0], end
    return spans
