"""A small recurrent network on the multilingual encoder, which labels a text and its tokens."""

import json
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file
from scipy.special import softmax

from ref_memory_ros.core.tagging import TaggerName, Tagging
from ref_memory_ros.core.types import Floats
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER
from ref_memory_ros.models.encoders.multilingual import MultilingualEncoder
from ref_memory_ros.models.layers import Tensors, gelu, linear, load_tensors, two_way_lstm

FITTED_ON = "fitted_on"


def shipped_files(name: TaggerName) -> list[Path]:
    """The weights of each network of a shipped tagger."""
    return sorted(WEIGHTS_FOLDER.glob(f"{name}*.safetensors"))


def fitted_on(*paths: Path) -> set[int]:
    """The fingerprints of the sentences that any of the networks in these files was trained on."""
    return {each for path in paths for each in load_file(path)[FITTED_ON].tolist()}


class Tagger:
    """A `core.tagging.TextTagger` made of the encoder and the files of one or more networks.

    Their chances are averaged, so they must have the same heads and labels.
    """

    def __init__(self, encoder: MultilingualEncoder, *files: Path) -> None:
        self._encoder, self._networks = encoder, [*map(load_tensors, files)]
        with safe_open(files[0], "np") as file:
            self._text_heads, self._token_heads, _ = json.loads(file.metadata()["shape"])
        self._remembered = lru_cache(maxsize=4096)(self._tag)

    def tag(self, text: str) -> Tagging:
        """The chances that each head gives its labels for `text`. Recent texts cost nothing."""
        return self._remembered(text)

    def _tag(self, text: str) -> Tagging:
        tokens, labels = self._encoder.encode(text), self._text_heads | self._token_heads
        outputs = [self._logits(each, tokens.states) for each in self._networks]
        chances = {
            name: softmax([each[name] for each in outputs], axis=-1).mean(0) for name in labels
        }
        return Tagging(text, tokens.spans, labels, chances)

    def _logits(self, network: Tensors, states: Floats) -> dict[str, Floats]:
        hidden = gelu(linear(network, "narrow.0", states))
        for layer in range(2):
            hidden = hidden + two_way_lstm(network, f"recurrent.{layer}", hidden)
        pooled = np.concatenate([hidden.mean(0), hidden.max(0)])
        logits = {name: linear(network, f"of_text.{name}", pooled) for name in self._text_heads}
        return logits | {
            name: linear(network, f"of_token.{name}", hidden[1:-1]) for name in self._token_heads
        }
