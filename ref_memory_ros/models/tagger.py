"""A small recurrent network on the multilingual encoder, which labels a text and its tokens."""

import json
from collections.abc import Mapping, Sequence, Set
from functools import lru_cache
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ref_memory_ros.core.tagging import TaggerName, Tagging
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER
from ref_memory_ros.models.encoders.multilingual import WIDTH, MultilingualEncoder

Heads = Mapping[str, Sequence[str]]
"""The labels that each head chooses among, by the head's name."""
_FITTED_ON = "fitted_on"


class TaggerNetwork(nn.Module):
    """Two bidirectional LSTM layers, with a linear layer for each head.

    Args:
        text_heads: The heads that label a whole text.
        token_heads: The heads that label each token.
        hidden: The size of the state in each direction.
    """

    def __init__(self, text_heads: Heads, token_heads: Heads, hidden: int = 128) -> None:
        super().__init__()
        self.text_heads, self.token_heads, self.hidden = text_heads, token_heads, hidden
        self.narrow = nn.Sequential(nn.Linear(WIDTH, 2 * hidden), nn.GELU(), nn.Dropout(0.2))
        self.recurrent = nn.ModuleList(
            nn.LSTM(2 * hidden, hidden, batch_first=True, bidirectional=True) for _ in range(2)
        )
        self.dropout = nn.Dropout(0.2)
        self.of_text = nn.ModuleDict(
            {k: nn.Linear(4 * hidden, len(v)) for k, v in text_heads.items()}
        )
        self.of_token = nn.ModuleDict(
            {k: nn.Linear(2 * hidden, len(v)) for k, v in token_heads.items()}
        )

    def forward(self, states: Tensor) -> dict[str, Tensor]:
        """The logits of each head, for texts x tokens x `WIDTH` states with no padding."""
        hidden = self.narrow(states)
        for layer in self.recurrent:
            hidden = hidden + self.dropout(layer(hidden)[0])
        pooled = torch.cat([hidden.mean(1), hidden.max(1).values], dim=1)
        logits = {name: head(pooled) for name, head in self.of_text.items()}
        return logits | {name: head(hidden[:, 1:-1]) for name, head in self.of_token.items()}

    def save(self, path: Path, fitted_on: Set[int] = frozenset()) -> None:
        """Write a safetensors file with the weights, the labels and the numbers in `fitted_on`."""
        shape = json.dumps([self.text_heads, self.token_heads, self.hidden])
        tensors = {name: each.half() for name, each in self.state_dict().items()}
        seen = torch.tensor(sorted(fitted_on), dtype=torch.uint32)
        save_file({**tensors, _FITTED_ON: seen}, path, {"shape": shape})

    @classmethod
    def load(cls, path: Path) -> "TaggerNetwork":
        """The network that `save` wrote to a file."""
        with safe_open(path, "pt") as file:
            network = cls(*json.loads(file.metadata()["shape"]))
        network.load_state_dict({k: v for k, v in load_file(path).items() if k != _FITTED_ON})
        return network


def shipped_files(name: TaggerName) -> list[Path]:
    """The weights of each network of a shipped tagger."""
    return sorted(WEIGHTS_FOLDER.glob(f"{name}*.safetensors"))


def fitted_on(*paths: Path) -> set[int]:
    """The fingerprints of the sentences that any of the networks in these files was trained on."""
    return {each for path in paths for each in load_file(path)[_FITTED_ON].tolist()}


class Tagger:
    """A `core.tagging.TextTagger` made of the encoder and one or more trained networks.

    Their chances are averaged, so they must have the same heads and labels.
    """

    def __init__(self, encoder: MultilingualEncoder, *networks: TaggerNetwork) -> None:
        self._encoder, self._networks = encoder, [each.eval() for each in networks]
        self._labels = {**networks[0].text_heads, **networks[0].token_heads}
        self._remembered = lru_cache(maxsize=4096)(self._tag)

    def tag(self, text: str) -> Tagging:
        """The chances that each head gives its labels for `text`. Recent texts cost nothing."""
        return self._remembered(text)

    def _tag(self, text: str) -> Tagging:
        tokens = self._encoder.encode(text)
        with torch.inference_mode():
            outputs = [each(torch.tensor(tokens.states)[None]) for each in self._networks]
        chances = {
            name: torch.cat([each[name] for each in outputs]).softmax(-1).mean(0).numpy()
            for name in self._labels
        }
        return Tagging(text, tokens.spans, self._labels, chances)
