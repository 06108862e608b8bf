"""The taggers' network as it is trained. `models/tagger.py` runs the same without torch."""

import json
from collections.abc import Mapping, Sequence, Set
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from ref_memory_ros.models.encoders.multilingual import WIDTH
from ref_memory_ros.models.tagger import FITTED_ON

Heads = Mapping[str, Sequence[str]]
"""The labels that each head chooses among, by the head's name."""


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
        save_file({**tensors, FITTED_ON: seen}, path, {"shape": shape})
