"""Renders the pictures, and fits the three trained parts of identity."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from tqdm import trange

from ref_memory_ros.core.protocols import ModelSet
from ref_memory_ros.core.small_network import SmallNetwork
from ref_memory_ros.core.types import CONTEXT, Floats, Picture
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
    rooms = trange(-(-runs // _RUNS_PER_ROOM), desc="Look-alikes", disable=None)
    tables = range(-(-runs // _RUNS_PER_TABLE))
    seen = {
        "photos": sets.in_photos(samples, viewer),
        "rooms": [sets.in_a_room((seed, 1, number), textures, viewer) for number in rooms],
        "baxter": [sets.at_baxters_table((seed, 2, number), viewer) for number in tables],
    }
    return calibrated(likeness, seen, odds.fit_photos(photos, viewer), seed)


def calibrated(
    likeness: Likeness,
    seen: Mapping[str, Sequence[Sequence[sets.Seen]]],
    photos: SmallNetwork,
    seed: int,
) -> Likeness:
    """With the nuisance and the odds that these sets show. Their views were made by `likeness`."""
    contexts = defaultdict(list)
    for number, own in enumerate(chain(*seen.values())):
        for each in own:
            contexts[number, each.thing].append(_context(each))
    nuisance = embedding.fit_nuisance(list(map(np.array, contexts.values())))
    fitted = replace(likeness, nuisance=nuisance, photos=photos)

    def renewed(each: sets.Seen) -> sets.Seen:
        view = each.track.view
        embeddings = {**view.embeddings, likeness.names[1]: fitted.embed_print(_context(each))}
        return replace(each, track=replace(each.track, view=replace(view, embeddings=embeddings)))

    sources = {name: [list(map(renewed, own)) for own in each] for name, each in seen.items()}
    return replace(fitted, views=odds.fit_views(sources, seed))


def _context(seen: sets.Seen) -> Floats:
    return next(row for name, row in seen.track.view.embeddings.items() if name.endswith(CONTEXT))
