"""The segmenter's trained parts, and their file. `ref-memory train segmenter` makes it."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.numpy import load_file, save_file

from ref_memory_ros.core.mlp import Mlp
from ref_memory_ros.models.segmenter.box_votes_module import BoxVotes


@dataclass(frozen=True, eq=False)
class SegmenterWeights:
    """The two networks of the segmenter that this package trains.

    Attributes:
        votes: Votes for boxes.
        judge: Gives the log odds that a mask is a whole thing, from its candidate's features.
    """

    votes: BoxVotes
    judge: Mlp

    def save(self, path: Path) -> None:
        """Write both to one safetensors file, with `votes` in half precision."""
        state = self.votes.state_dict().items()
        halved = {name: each.half().contiguous().numpy() for name, each in state}
        save_file(halved | self.judge.tensors("judge"), path)

    @classmethod
    def load(cls, path: Path) -> "SegmenterWeights":
        """Read a file that `save` wrote, with `votes` in evaluation mode."""
        tensors, votes = load_file(path), BoxVotes()
        votes.load_state_dict({name: torch.tensor(tensors[name]) for name in votes.state_dict()})
        return cls(votes.eval(), Mlp.named("judge", tensors))
