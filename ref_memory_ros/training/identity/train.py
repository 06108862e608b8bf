"""Renders the pictures, and fits the trained parts of re-identification."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from tqdm import trange

from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.mlp import Mlp
from ref_memory_ros.core.types import CONTEXT, Floats, Picture
from ref_memory_ros.identity.model import ReidModel, load_reid_model
from ref_memory_ros.perception.view_encoder import ViewEncoder
from ref_memory_ros.training.identity import embedding, odds, view_sets
from ref_memory_ros.training.real_photos import Sample
from ref_memory_ros.training.synthetic_tables.shots import THINGS_PER_RUN, run_of_shots

_STEPS_PER_RUN = 8
_RUNS_PER_ROOM, _RUNS_PER_TABLE = 6, 12


def train(
    textures: Sequence[Picture],
    samples: Sequence[Sample],
    photos: Mapping[str, Sequence[Picture]],
    runs: int,
    seed: int,
    models: ModelSet,
) -> ReidModel:
    """Train a whole `ReidModel`.

    Args:
        textures: Any photos, to print on the simulated things.
        samples: Real photos. The odds are calibrated on these and on further simulated things.
        photos: Several photos of each thing, on which the odds of `recognise` are calibrated.
        runs: How many runs of simulated pictures the embedding learns from.
        seed: Seeds the pictures and the training.
        models: The pretrained encoders.
    """
    views = [
        (number * THINGS_PER_RUN + thing, features)
        for number in trange(runs, desc="Rendering", disable=None)
        for thing, features in embedding.features_of(run_of_shots((seed, number), textures), models)
    ]
    things, features = map(np.array, zip(*views, strict=True))
    layers = embedding.fit(features, things, _STEPS_PER_RUN * runs, seed)
    reid_model = replace(load_reid_model(), layers=layers)
    encoder = ViewEncoder(models, reid_model)
    rooms = trange(-(-runs // _RUNS_PER_ROOM), desc="Look-alikes", disable=None)
    tables = range(-(-runs // _RUNS_PER_TABLE))
    seen = {
        "photos": view_sets.in_photos(samples, encoder),
        "rooms": [view_sets.in_a_room((seed, 1, number), textures, encoder) for number in rooms],
        "baxter": [view_sets.at_baxters_table((seed, 2, number), encoder) for number in tables],
    }
    return calibrated(reid_model, seen, odds.fit_photos(photos, encoder), seed)


def calibrated(
    reid_model: ReidModel,
    seen: Mapping[str, Sequence[Sequence[view_sets.TrainingView]]],
    photos: Mlp,
    seed: int,
) -> ReidModel:
    """A copy of the model with the nuisance and the odds that these sets of views show.

    Args:
        reid_model: The model that made the views.
        seen: The sets of views, by their kind of picture in `odds.SOURCES`.
        photos: The odds for photos, which are taken as they are.
        seed: Seeds the galleries that the odds are fitted on.
    """
    contexts = defaultdict(list)
    for number, own in enumerate(chain(*seen.values())):
        for each in own:
            contexts[number, each.thing].append(_context(each))
    nuisance = embedding.fit_nuisance(list(map(np.array, contexts.values())))
    fitted = replace(reid_model, nuisance=nuisance, photos=photos)

    def renewed(each: view_sets.TrainingView) -> view_sets.TrainingView:
        view = each.track.view
        embeddings = {**view.embeddings, reid_model.names[1]: fitted.embed_print(_context(each))}
        return replace(each, track=replace(each.track, view=replace(view, embeddings=embeddings)))

    sources = {name: [list(map(renewed, own)) for own in each] for name, each in seen.items()}
    return replace(fitted, views=odds.fit_views(sources, seed))


def _context(seen: view_sets.TrainingView) -> Floats:
    return next(row for name, row in seen.track.view.embeddings.items() if name.endswith(CONTEXT))
