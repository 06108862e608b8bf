"""Adam on the cross-entropy, keeping the weights that do best on held-back groups."""

import random
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import log_softmax
from torch.nn.functional import cross_entropy
from tqdm import trange

from ref_memory_ros.benchmarks.grounding.paper_questions import LabelledQuestion
from ref_memory_ros.training.roy.networks import PaperNetwork

_BATCH, _PATIENCE = 64, 3
_DEVELOPMENT_SHARE, _MAX_DEVELOPMENT = 0.2, 1500


@dataclass(frozen=True)
class Schedule:
    """How one stage of training runs.

    Attributes:
        learning_rate: Adam's step size.
        max_steps: The most batches. Training stops sooner if the held-back loss stops falling.
        steps_a_check: The number of batches between measurements of that loss.
    """

    learning_rate: float
    max_steps: int
    steps_a_check: int


ON_TEXT, ON_PICTURES = Schedule(3e-3, 1000, 100), Schedule(1e-3, 200, 15)


def fit(
    network: PaperNetwork,
    examples: Sequence[LabelledQuestion],
    schedule: Schedule,
    seed: int,
    label: str,
) -> None:
    """Train `network` in place. The starting weights are kept if no later ones are better.

    `seed` draws the held-back groups and the batches, and `label` names the progress bar.
    """
    rng = random.Random(seed)
    training, development = _hold_back(examples, rng)
    learned = [each for each in network.parameters() if each.requires_grad]
    optimiser = torch.optim.Adam(learned, schedule.learning_rate)
    losses, best = [_loss(network, development)], deepcopy(network.state_dict())
    for step in trange(1, schedule.max_steps + 1, desc=label, leave=False, disable=None):
        batch = rng.sample(training, min(_BATCH, len(training)))
        counts = torch.tensor([len(each.question.pasts) for each in batch])
        used = torch.arange(int(counts.max())) < counts[:, None]
        scores = network([each.question for each in batch])
        logits = torch.full(used.shape, -torch.inf).masked_scatter(used, scores)
        optimiser.zero_grad()
        cross_entropy(logits, torch.tensor([each.target for each in batch])).backward()
        optimiser.step()
        if step % schedule.steps_a_check == 0:
            losses.append(_loss(network, development))
            checks_since_best = len(losses) - 1 - np.argmin(losses)
            if checks_since_best == 0:
                best = deepcopy(network.state_dict())
            elif checks_since_best >= _PATIENCE:
                break
    network.load_state_dict(best)


def _hold_back(
    examples: Sequence[LabelledQuestion], rng: random.Random
) -> tuple[list[LabelledQuestion], list[LabelledQuestion]]:
    """A single group has to serve as both parts."""
    groups = sorted({each.group for each in examples})
    share = min(_DEVELOPMENT_SHARE, _MAX_DEVELOPMENT / len(examples))
    held = set(rng.sample(groups, max(round(share * len(groups)), 1)))
    development = [each for each in examples if each.group in held]
    return [each for each in examples if each.group not in held] or development, development


def _loss(network: PaperNetwork, examples: Sequence[LabelledQuestion]) -> float:
    scores = network.score([each.question for each in examples])
    chosen = [log_softmax(row)[each.target] for each, row in zip(examples, scores, strict=True)]
    return -float(np.mean(chosen))
