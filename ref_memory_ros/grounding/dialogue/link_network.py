"""The network that says, from the words of a dialogue alone, which object a mention is about.

Each earlier mention is compared with the new one. An object is scored from the strongest
comparisons among the mentions that went to it. No feature names a word or a kind of thing, so
what is learned on pastries holds for mugs.
"""

from functools import cache

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER
from ref_memory_ros.grounding.dialogue.mention_pairs import OWN_FEATURES, PAIR_FEATURES

SHIPPED_LINKS = WEIGHTS_FOLDER / "links.safetensors"
_MEMBERS, _HIDDEN, _POOLED = 10, 24, 8


class _Member(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.own = nn.Linear(OWN_FEATURES, _HIDDEN)
        self.pair = nn.Linear(PAIR_FEATURES, _HIDDEN, bias=False)
        self.link = nn.Sequential(nn.SiLU(), nn.Linear(_HIDDEN, _POOLED), nn.Softplus())
        self.weights = nn.Linear(OWN_FEATURES, _POOLED)

    def forward(self, own: Tensor, pairs: Tensor, owners: Tensor, slots: int) -> Tensor:
        links = self.link(self.own(own)[:, None] + self.pair(pairs))
        index = owners[..., None].expand(-1, -1, _POOLED)
        pooled = links.new_zeros(len(owners), slots + 1, _POOLED)
        pooled = pooled.scatter_reduce(1, index, links.expand_as(index), "amax")[:, :slots]
        logits: Tensor = (pooled * self.weights(own)[:, None]).sum(-1)
        return logits


class LinkNetwork(nn.Module):
    """An ensemble that scores each candidate by the earlier mentions that went to it."""

    def __init__(self) -> None:
        super().__init__()
        self.members = nn.ModuleList(_Member() for _ in range(_MEMBERS))

    def forward(self, own: Tensor, pairs: Tensor, owners: Tensor, slots: int) -> Tensor:
        """Give the logits that a new mention means each candidate, members x rows x slots.

        Args:
            own: Rows x `OWN_FEATURES`: the new mention's features. One row may stand for all.
            pairs: Rows x earlier mentions x `PAIR_FEATURES`. One row may stand for all.
            owners: Rows x earlier mentions: the index of the candidate that each went to, or
                `slots` for none of them.
            slots: The number of candidates.
        """
        return torch.stack([member(own, pairs, owners, slots) for member in self.members])


@cache
def shipped_links() -> LinkNetwork:
    """The link network that comes with the package, which is read only once."""
    links = LinkNetwork()
    links.load_state_dict(load_file(SHIPPED_LINKS))
    return links
