"""Renders the pictures, and fits the three trained parts of identity."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from tqdm import trange

from ref_memory_ros.core.protocols import ModelSet
from ref_memory_ros.core.types import Picture
from ref_memory_ros.identity.likeness import Likeness, load_likeness
from ref_memory_ros.perception.views import Viewer
from ref_memory_ros.training.clutter.shots import THINGS_PER_RUN, run_of_shots
from ref_memory_ros.training.identity import embedding, odds, sets
from ref_memory_ros.training.real_photos import Sample

_STEPS_PER_RUN = 8
_RUNS_PER_ROOM, _RUNS_PER_TABLE = 6, 12


def train(
    textures: Sequence[Picture],
    samples: Sequence[Sample],
    photos: Mapping[str, Sequence[Picture]],
    runs: int,
    seed: int,
    models: ModelSet,
) -> Likeness:
    """The embedding learns from `runs` of simulated pictures, printed with `textures`.

    Its odds are calibrated on other simulated things and on the real `samples`. Those of
    `recognise` are calibrated on `photos`, which has several of each thing.
    """
    views = [
        (number * THINGS_PER_RUN + thing, features)
        for number in trange(runs, desc="Rendering", disable=None)
        for thing, features in embedding.features_of(run_of_shots((seed, number), textures), models)
    ]
    things, features = map(np.array, zip(*views, strict=True))
    layers = embedding.fit(features, things, _STEPS_PER_RUN * runs, seed)
    likeness = replace(load_likeness(), layers=layers)
    viewer = Viewer(models, likeness)
    seen = sets.in_photos(samples, viewer)
    for number in trange(-(-runs // _RUNS_PER_ROOM), desc="Look-alikes", disable=None):
        seen.append(sets.in_a_room((seed, 1, number), textures, viewer))
    for number in range(-(-runs // _RUNS_PER_TABLE)):
        seen.append(sets.at_baxters_table((seed, 2, number), viewer))
    return Likeness(layers, odds.fit_views(seen, seed), odds.fit_photos(photos, viewer))
