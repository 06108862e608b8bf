"""Fits an `Mlp`."""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from ref_memory_ros.core.mlp import Mlp
from ref_memory_ros.core.types import Floats


def fit(
    features: Floats,
    truth: Floats,
    weights: Floats | None = None,
    units: int = 0,
    decay: float = 1e-3,
    seed: int = 0,
) -> Mlp:
    """Fit the log odds of `truth` by maximum likelihood.

    Args:
        features: A row for each example.
        truth: For each example, a probability from 0 to 1.
        weights: How much each example counts, on any scale. By default all count the same.
        units: The number of hidden units. With none, this is a logistic regression.
        decay: The penalty on the squared weights of the standardised features.
        seed: Seeds the hidden units' starting weights.

    Returns:
        A network that takes the features as they are, not standardised.
    """
    mean, spread = features.mean(0), features.std(0) + 1e-6
    rows, wanted = torch.tensor((features - mean) / spread).float(), torch.tensor(truth).float()
    shares = torch.tensor(np.ones(len(rows)) if weights is None else weights).float()
    count, rng = rows.shape[1], torch.Generator().manual_seed(seed)
    hidden = (0.3 * torch.randn(count + 1, units, generator=rng)).requires_grad_()
    output = torch.zeros(count + units + 1, requires_grad=True)
    optimiser = torch.optim.LBFGS([hidden, output], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        logits = torch.cat([rows, torch.tanh(rows @ hidden[:-1] + hidden[-1])], 1) @ output[:-1]
        total = binary_cross_entropy_with_logits(
            logits + output[-1], wanted, shares / shares.mean()
        )
        total = total + decay * (hidden[:-1].square().sum() + output[:-1].square().sum())
        total.backward()
        return total

    optimiser.step(loss)
    first, last = hidden.detach().numpy(), output.detach().numpy()
    first[:-1] /= spread[:, None]
    first[-1] -= mean @ first[:-1]
    last[:count] /= spread
    last[-1] -= mean @ last[:count]
    return Mlp(first, last)
