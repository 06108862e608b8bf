"""Fits the link network on dialogues with marked mentions. It needs no pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm import trange

from ref_memory_ros.benchmarks.dialogue.dataset import Dialogue
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.grounding.dialogue.link_network import LinkNetwork
from ref_memory_ros.grounding.dialogue.mention_pairs import Moment, Remark, compare, make_remark
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.language.transcript import Excerpt
from ref_memory_ros.training.dialogue.generator import topic

_BATCH, _DECAY = 96, 4e-3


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


def fit_links(examples: Sequence[Choice], seed: int, steps: int = 400) -> LinkNetwork:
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
        links = LinkNetwork()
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
