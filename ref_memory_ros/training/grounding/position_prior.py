"""Fits the map from a sentence embedding to where in the picture it points."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from tqdm import trange

from ref_memory_ros.benchmarks.common.episodes import Episode
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.interfaces import TextEncoder
from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.scores.position_prior import box_measures
from ref_memory_ros.language.references.mentions import parse_mention

_BATCH = 512


def fit_framing(
    episodes: Sequence[Episode], sentences: TextEncoder, seed: int, steps: int = 1000
) -> Floats:
    """Fit the position prior to the turns whose target has a box, for `steps` batches.

    Returns:
        A matrix that takes an embedding from `sentences` to a weight for each of `box_measures`.

    Raises:
        InputError: No episode has an `image_size`, two or more boxes, and a turn about one of them.
    """
    scenes: list[torch.Tensor] = []
    turns = []
    for episode in episodes:
        boxes = {each.id: each.box for each in episode.objects if each.box}
        if len(boxes) > 1 and episode.image_size:
            turns += [
                (parse_mention(turn.text).phrase, len(scenes), list(boxes).index(turn.target))
                for turn in episode.turns
                if turn.target in boxes
            ]
            measures = box_measures(list(boxes.values()), episode.image_size)
            scenes.append(torch.tensor(measures, dtype=torch.float32))
    if not turns:
        raise InputError("The text episodes need an image_size and two or more objects with boxes.")
    phrases, scene_of, target_of = zip(*turns, strict=True)
    vectors, targets = torch.tensor(sentences.embed(phrases)), torch.tensor(target_of)
    padded, scene_ids = pad_sequence(scenes, batch_first=True), torch.tensor(scene_of)
    weights = torch.zeros(vectors.shape[1], padded.shape[2], requires_grad=True)
    optimiser = torch.optim.Adam([weights], lr=0.05)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    rng = torch.Generator().manual_seed(seed)
    for _ in trange(steps, desc="framing", leave=False, disable=None):
        batch = torch.randint(len(turns), (_BATCH,), generator=rng)
        shown = padded[scene_ids[batch]]
        logits = torch.einsum("bom,bm->bo", shown, vectors[batch] @ weights)
        logits = logits.masked_fill(~shown.any(2), -1e4)
        optimiser.zero_grad()
        (cross_entropy(logits, targets[batch]) + 2e-5 * weights.square().sum()).backward()
        optimiser.step()
        schedule.step()
    return np.asarray(weights.detach().numpy())
