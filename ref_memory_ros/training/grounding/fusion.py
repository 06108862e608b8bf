"""Fits the fusion network to recorded examples."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid
from torch.nn.utils.rnn import pad_sequence
from tqdm import trange

from ref_memory_ros.grounding.scores.fusion import Fusion, as_rows, fuse, untrained_fusion
from ref_memory_ros.training.grounding.examples import FusionExample

_BATCH, _DECAY = 256, 3e-4


def fit_fusion(examples: Sequence[FusionExample], seed: int, steps: int = 1000) -> Fusion:
    """Train a fusion network for `steps` batches by maximum likelihood, which calibrates it."""
    columns = as_rows([each.features for each in examples])
    rows = {name: torch.tensor(each, dtype=torch.float32) for name, each in columns.items()}
    counts = [len(each.features.gap) for each in examples]
    slots = pad_sequence(list(torch.arange(sum(counts)).split(counts)), True, padding_value=-1)
    targets = torch.tensor([-1 if each.target is None else each.target for each in examples])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        fusion = {
            name: torch.tensor(each, requires_grad=True)
            for name, each in untrained_fusion(seed).items()
        }
        optimiser = torch.optim.Adam(fusion.values(), lr=0.02)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
        for _ in trange(steps, desc="fusion", leave=False, disable=None):
            batch = torch.randint(len(examples), (_BATCH,))
            used = slots[batch] >= 0
            outputs = fuse(
                fusion, {name: column[slots[batch][used]] for name, column in rows.items()}, torch
            )
            logits, fit_logits = (_spread(output, used) for output in outputs)
            penalty = sum(p.square().sum() for name, p in fusion.items() if "weight" in name)
            loss = _loss(logits, fit_logits, targets[batch]) + _DECAY * penalty
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return {name: each.detach().numpy() for name, each in fusion.items()}


def _spread(values: Tensor, used: Tensor) -> Tensor:
    """Members x candidates, as members x examples x slots."""
    return torch.full((len(values), *used.shape), -1e4).masked_scatter(used, values)


def _loss(logits: Tensor, fit_logits: Tensor, targets: Tensor) -> Tensor:
    present = targets >= 0
    log_chances = logits.log_softmax(-1)
    chosen = log_chances[:, torch.arange(len(targets)), targets]
    # Presence is the fit of whichever candidate is ranked first. Its loss leaves the ranking alone.
    signed = torch.where(present[:, None], fit_logits, -fit_logits)
    presence = (log_chances.detach() + logsigmoid(signed)).logsumexp(-1)
    return -(chosen * present + presence).mean(1).sum()
