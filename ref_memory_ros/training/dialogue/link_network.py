"""Fits the link network on dialogues with marked mentions. It needs no pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from tqdm import trange

from ref_memory_ros.benchmarks.dialogue.dataset import Dialogue
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.grounding.dialogue.link_network import MEMBERS
from ref_memory_ros.grounding.dialogue.mention_pairs import (
    OWN_FEATURES,
    PAIR_FEATURES,
    Moment,
    Remark,
    compare,
    make_remark,
)
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.language.transcript import Excerpt
from ref_memory_ros.training.dialogue.generator import topic

_BATCH, _DECAY, _HIDDEN, _POOLED = 96, 4e-3, 24, 8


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


class LinkModule(nn.Module):
    """The `LinkNetwork` as it is trained, on a batch of mentions."""

    def __init__(self) -> None:
        super().__init__()
        self.members = nn.ModuleList(_Member() for _ in range(MEMBERS))

    def forward(self, own: Tensor, pairs: Tensor, owners: Tensor, slots: int) -> Tensor:
        """Give the logits that a new mention means each candidate, members x rows x slots.

        Args:
            own: Rows x `OWN_FEATURES`: the new mention's features.
            pairs: Rows x earlier mentions x `PAIR_FEATURES`.
            owners: Rows x earlier mentions: the index of the candidate that each went to, or
                `slots` for none of them.
            slots: The number of candidates.
        """
        return torch.stack([member(own, pairs, owners, slots) for member in self.members])


@dataclass(frozen=True, eq=False)
class Choice:
    """One training example. Objects are numbered by their place in the dialogue's list.

    Attributes:
        own: The features of the new remark itself.
        pairs: A row of features for each earlier remark, which compares it with the new one.
        owners: The true object of each earlier remark.
        candidates: The objects to choose from.
        target: The true object of the new remark.
    """

    own: Tensor
    pairs: Tensor
    owners: Tensor
    candidates: frozenset[int]
    target: int


def choices(dialogue: Dialogue, encoders: Sequence[TextVectors]) -> Iterator[Choice]:
    """Yield an example for each mention of one object, and each object that leaves the candidates.

    Each is given the truth about the mentions before it. `encoders` are the caption encoder and the
    sentence encoder, in that order.
    """
    slots = {thing.id: slot for slot, thing in enumerate(dialogue.objects)}
    kind, moment = topic(dialogue), Moment()
    earlier: list[Remark] = []
    owners: list[int] = []

    def choice(remark: Remark, target: int) -> Choice:
        own, pairs = (torch.tensor(part).float() for part in compare(remark, earlier, inf))
        return Choice(own, pairs, torch.tensor(owners).long(), remark.moment.candidates, target)

    for line, turn in enumerate(dialogue.turns):
        moment = replace(moment, line=line)
        among = [slots[each] for each in turn.candidates or slots]
        for marked in (each for each in turn.mentions if len(each.targets) == 1):
            yield from (choice(Remark(moment), gone) for gone in moment.departures(among))
            moment, target = moment.among(among), slots[marked.targets[0]]
            remark = make_remark(Excerpt((), turn.line, marked.span, kind), moment, encoders)
            if target in among:
                yield choice(remark, target)
            earlier.append(remark)
            owners.append(target)


def fit_links(examples: Sequence[Choice], seed: int, steps: int = 400) -> LinkModule:
    """Train a link network for `steps` batches. Raises InputError if there are no examples."""
    if not examples:
        raise InputError("The dialogues have no mention of a single object to learn from.")
    slots = 1 + max(max([*each.candidates, *each.owners.tolist()]) for each in examples)
    own = torch.stack([each.own for each in examples])
    pairs = pad_sequence([each.pairs for each in examples], True)
    owners = pad_sequence([each.owners for each in examples], True, slots)
    absent = torch.tensor([[s not in each.candidates for s in range(slots)] for each in examples])
    targets = torch.tensor([each.target for each in examples])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        links = LinkModule()
        optimiser = torch.optim.Adam(links.parameters(), lr=0.02)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
        for _ in trange(steps, desc="Link network", unit="step"):
            batch = torch.randint(len(examples), (_BATCH,))
            logits = links(own[batch], pairs[batch], owners[batch], slots)
            log_chances = logits.masked_fill(absent[batch], -1e4).log_softmax(-1)
            penalty = sum(p.square().sum() for p in links.parameters() if p.ndim > 1)
            loss = _DECAY * penalty - log_chances[:, range(_BATCH), targets[batch]].mean(1).sum()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return links
