"""Trains the embedding in which the views of one thing are close."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import nn

from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.types import Floats
from ref_memory_ros.identity.colour_histogram import BINS
from ref_memory_ros.perception.view_encoder import cut_out_features
from ref_memory_ros.training.synthetic_tables.room import Shot
from ref_memory_ros.training.synthetic_tables.shots import THINGS_PER_RUN

_LEAST_PIXELS = 250
_HIDDEN, _SIZE = 384, 128
_NUISANCE_AXES = 192
_THINGS_A_STEP = 512
_TEMPERATURE = 0.07


def features_of(run: Iterable[Shot], models: ModelSet) -> Iterator[tuple[int, Floats]]:
    """For each view in a run of shots, the number of its thing, and its features."""
    for shot in run:
        for label in np.flatnonzero(np.bincount(shot.labels.ravel()) > _LEAST_PIXELS).tolist():
            if label:
                features = cut_out_features(shot.frame.rgb, shot.labels == label, models)
                yield (label - 1) % THINGS_PER_RUN, features


def fit(features: Floats, things: np.ndarray, steps: int, seed: int) -> list[Floats]:
    """Train the `layers` of a `ReidModel`: each view is to pick out another of its thing.

    Args:
        features: A row from `features_of` for each view.
        things: The number of the thing in each view.
        steps: How many batches to train on.
        seed: Seeds the weights and the batches.

    Returns:
        Two matrices whose last row is the bias, rounded to half precision.
    """
    torch.manual_seed(seed)
    random, mean = np.random.default_rng(seed), features.mean(0)
    parts = np.split(features - mean, [-BINS], axis=1)
    scale = np.concatenate([np.full(each.shape[1], 1 / each.std()) for each in parts])
    rows = torch.tensor((features - mean) * scale).float()
    groups = (np.flatnonzero(things == each) for each in np.unique(things))
    views = [each for each in groups if len(each) > 1]
    first, second = nn.Linear(rows.shape[1], _HIDDEN), nn.Linear(_HIDDEN, _SIZE)
    network = nn.Sequential(nn.Dropout(0.3), first, nn.ReLU(), second)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, steps)
    for _ in range(steps):
        chosen = random.permutation(len(views))[:_THINGS_A_STEP]
        pairs = np.array([random.permutation(views[each])[:2] for each in chosen])
        one, other = nn.functional.normalize(network(rows[pairs.T]), dim=-1)
        logits, own = one @ other.T / _TEMPERATURE, torch.arange(len(pairs))
        optimiser.zero_grad()
        nn.functional.cross_entropy(logits, own).backward()
        optimiser.step()
        schedule.step()
    layers = [torch.vstack([each.weight.T, each.bias]).detach().numpy() for each in (first, second)]
    layers[0][:-1] *= scale[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return [each.astype(np.float16).astype(np.float32) for each in layers]


def fit_nuisance(views: Sequence[Floats]) -> Floats:
    """Fit the `nuisance` of a `ReidModel`. Each of `views` has SigLIP2's embeddings of one thing.

    The first row is the mean embedding. Taking the other rows off an embedding whitens what light,
    pose and surroundings do to it.
    """
    differences = np.concatenate([each - each.mean(0) for each in views])
    variances, axes = np.linalg.eigh(differences.T @ differences)
    kept = 1 - np.sqrt(variances.mean() / (variances.clip(0) + variances.mean()))
    rows = (axes * np.sqrt(kept)).T[-_NUISANCE_AXES:]
    return np.vstack([np.concatenate(views).mean(0), rows]).astype(np.float16).astype(np.float32)
