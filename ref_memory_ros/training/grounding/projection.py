"""Learns which differences between two expressions mean that they are about different objects.

A sentence embedding puts "the red mug" next to "the blue mug", and "left" next to "right". The
projection is trained to bring together expressions for one object and to part those for its
neighbours in the same scene.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import cross_entropy, normalize
from tqdm import trange

from ref_memory_ros.benchmarks.common.episodes import Episode
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.interfaces import TextEncoder
from ref_memory_ros.core.types import Floats
from ref_memory_ros.language.references.mentions import parse_mention

_WIDTH, _SCENES_A_STEP, _LOGIT_SCALE = 96, 64, 10.0


def fit_projection(
    episodes: Sequence[Episode], sentences: TextEncoder, seed: int, steps: int = 1500
) -> Floats:
    """Train the projection with a contrastive loss, for `steps` batches of episodes.

    Returns:
        A matrix that takes an embedding from `sentences` to 96 numbers.

    Raises:
        InputError: No object has two or more turns about it.
    """
    rows: dict[str, int] = {}
    scenes = []
    for episode in episodes:
        said: dict[str, list[int]] = {}
        for turn in episode.turns:
            if turn.target:
                row = rows.setdefault(parse_mention(turn.text).phrase, len(rows))
                said.setdefault(turn.target, []).append(row)
        if objects := [each for each in said.values() if len(each) > 1]:
            scenes.append(objects)
    if not scenes:
        raise InputError("The text episodes need an object that two or more turns are about.")
    vectors = torch.tensor(sentences.embed(list(rows)))
    random = np.random.default_rng(seed)
    # Starting from the main axes keeps what the sentence model knows of words not seen here.
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -_WIDTH:]
    projection = torch.nn.Parameter(axes.contiguous())
    optimiser = torch.optim.Adam([projection], lr=3e-3)
    for _ in trange(steps, desc="coreference projection", disable=None):
        chosen = random.choice(len(scenes), min(_SCENES_A_STEP, len(scenes)), replace=False)
        pairs = [random.permutation(each)[:2] for index in chosen for each in scenes[index]]
        scene = torch.tensor([index for index in chosen for _ in scenes[index]])
        first, second = normalize(vectors[np.array(pairs).T] @ projection, dim=2)
        # Objects of other scenes are easy negatives, and there are many: they weigh less.
        logits = _LOGIT_SCALE * first @ second.T - 4.0 * (scene[:, None] != scene)
        optimiser.zero_grad()
        cross_entropy(logits, torch.arange(len(pairs))).backward()
        optimiser.step()
    return np.asarray(projection.detach().numpy())
