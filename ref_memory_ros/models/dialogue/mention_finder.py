"""Finds the spans that refer to things: a small recurrent tagger on a frozen text encoder."""

from collections.abc import Sequence

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from ref_memory_ros.core.text import words
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER
from ref_memory_ros.language.transcript import Span
from ref_memory_ros.models.encoders.sentences import NAME
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub

SHIPPED_TAGGER = WEIGHTS_FOLDER / "mentions.safetensors"
OUTSIDE, BEGINS, INSIDE = range(3)
_LAYERS = (2, 4)  # The last layers are tuned for a sentence's meaning, and lose its syntax.
_WIDTH, _HIDDEN = 384 * len(_LAYERS), 48


class WordEncoder:
    """Gives each word its features in context, from the early layers of the sentence model.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._device = runtime.device
        self._tokenize = from_hub(AutoTokenizer.from_pretrained, NAME)
        model = from_hub(AutoModel.from_pretrained, NAME, num_hidden_layers=max(_LAYERS))
        self._model = model.to(runtime.device)

    def encode(self, text: str) -> tuple[list[Span], Tensor]:
        """Split a text into words and punctuation marks, up to its first 512 tokens.

        Returns:
            The span of each in characters, and a words x 768 tensor on the CPU with the state of
            each one's first token.
        """
        batch = self._tokenize(text, truncation=True, max_length=512, return_tensors="pt")
        with torch.no_grad():
            layers = self._model(batch["input_ids"].to(self._device), output_hidden_states=True)
        found = [word for word in dict.fromkeys(batch.word_ids()) if word is not None]
        states = torch.cat([layers.hidden_states[layer][0] for layer in _LAYERS], dim=1)
        spans = [(chars.start, chars.end) for chars in map(batch.word_to_chars, found)]
        return spans, states[[batch.word_to_tokens(word).start for word in found]].float().cpu()


class Tagger(nn.Module):
    """A bidirectional LSTM that tags each word as `OUTSIDE`, `BEGINS` or `INSIDE` a mention."""

    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout(0.3), nn.Linear(_WIDTH, 2 * _HIDDEN), nn.GELU())
        self.recurrent = nn.LSTM(2 * _HIDDEN, _HIDDEN, batch_first=True, bidirectional=True)
        self.tags = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * _HIDDEN, 3))

    def forward(self, states: Tensor) -> Tensor:
        """Turn messages x words x features from `WordEncoder` into messages x words x 3 logits."""
        logits: Tensor = self.tags(self.recurrent(self.narrow(states))[0])
        return logits


def shipped_tagger() -> Tagger:
    """Load the tagger whose weights come with the package."""
    tagger = Tagger()
    tagger.load_state_dict(load_file(SHIPPED_TAGGER))
    return tagger


class TaggingFinder:
    """A `MentionFinder` that runs `tagger` on the word features of `encoder`."""

    def __init__(self, encoder: WordEncoder, tagger: Tagger) -> None:
        self._encoder = encoder
        self._tagger = tagger.eval()

    def find(self, text: str) -> list[Span]:
        """The spans of `text` that refer to things, in characters, in order and apart."""
        pieces, states = self._encoder.encode(text)
        if not pieces:
            return []
        with torch.inference_mode():
            tags = _best_tags(self._tagger(states[None])[0].log_softmax(-1))
        return [span for span in _join(pieces, tags) if words(text[span[0] : span[1]])]


def _best_tags(log_chances: Tensor) -> list[int]:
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
