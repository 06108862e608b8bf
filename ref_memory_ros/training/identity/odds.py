"""Fits the models that turn cosines into odds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ref_memory_ros.core.mlp import Mlp
from ref_memory_ros.core.types import Floats, Picture
from ref_memory_ros.identity import model
from ref_memory_ros.identity.gallery import Gallery
from ref_memory_ros.identity.records import StoredView
from ref_memory_ros.perception.view_encoder import ViewEncoder
from ref_memory_ros.training import mlp
from ref_memory_ros.training.identity.view_sets import TrainingView

SOURCES = {"photos": 0.1, "rooms": 1.0, "baxter": 1.0}
"""How much each kind of picture counts. Many of the photos' look-alikes are all but twins."""
_SHARES = {"same": 1.0, "alike": 0.3, "other": 0.7}
"""How much each kind of pair counts: one thing, look-alikes, and any two others."""
_WITHOUT_DEPTH = 0.3
_DRAWS = 4
_STRANGERS_PER_MATCH = 200
"""For `recognise`: so many enrolled things are taken to be others, for each that is the same."""
_UNKNOWN_M = np.full(3, np.nan)


def fit_views(sources: Mapping[str, Sequence[Sequence[TrainingView]]], seed: int) -> Mlp:
    """Fit the `views` of a `ReidModel`: the log odds that a new view is of a stored object.

    Each view is scored against galleries of random size, of every thing in its set. `sources` has
    the sets of each kind of picture in `SOURCES`. Each kind gets an intercept of its own, so that
    the weights show what tells things apart, and not what tells the kinds apart.
    """
    rows, truths, weights = [], [], []
    for one_hot, (source, sets) in zip(np.eye(len(sources)), sources.items(), strict=True):
        random = np.random.default_rng(seed)
        pairs = [pair for each in sets for _ in range(_DRAWS) for pair in _pairs(each, random)]
        counts = Counter(kind for _, kind in pairs)
        rows += [np.append(features, one_hot) for features, _ in pairs]
        truths += [kind == "same" for _, kind in pairs]
        weights += [SOURCES[source] * _SHARES[kind] / counts[kind] for _, kind in pairs]
    fitted = mlp.fit(np.array(rows), np.array(truths), np.array(weights), decay=1e-4)
    slopes, intercepts, bias = np.split(fitted.output, [-1 - len(sources), -1])
    return Mlp(fitted.hidden[len(sources) :], np.append(slopes, bias + intercepts.mean()))


def _pairs(
    seen: Sequence[TrainingView], random: np.random.Generator
) -> Iterator[tuple[Floats, str]]:
    for asked in seen:
        galleries: dict[object, list[TrainingView]] = {}
        for index in random.permutation(len(seen)):
            if seen[index] is not asked:
                galleries.setdefault(seen[index].thing, []).append(seen[index])
        kept = [
            ([each for each in views if not each.track.occluded] or views[:1])[
                : random.integers(1, 7)
            ]
            for views in galleries.values()
        ]
        gallery = Gallery(
            [
                StoredView(at, each.track.view.embeddings)
                for at, own in enumerate(kept)
                for each in own
            ]
        )
        rows, starts = gallery.rows(range(len(kept)))
        size_m = _size_m(asked) if random.random() > _WITHOUT_DEPTH else _UNKNOWN_M
        known_m = [_UNKNOWN_M if own[0].track.occluded else _size_m(own[0]) for own in kept]
        (features,) = model.view_features(
            gallery.compare([asked.track.view.embeddings], rows),
            starts,
            model.ViewGeometry([asked.track.box], [asked.track.occluded], size_m[None]),
            np.array(known_m),
            gallery.view_consistency(range(len(kept))),
        )
        for row, (other, *_) in zip(features, kept, strict=True):
            is_same, is_alike = other.thing == asked.thing, other.family == asked.family
            yield row, "same" if is_same else "alike" if is_alike else "other"


def _size_m(seen: TrainingView) -> Floats:
    return seen.track.solid.size_m if seen.track.solid else _UNKNOWN_M


def fit_photos(photos: Mapping[str, Sequence[Picture]], encoder: ViewEncoder) -> Mlp:
    """Fit the `photos` of a `ReidModel`: the log odds that two photos are of one thing.

    `photos` has several photos of each thing, by its name. There must be two things or more.
    """
    owners = np.array([name for name, own in photos.items() for _ in own])
    embeddings = [encoder.embed_photo(rgb) for own in photos.values() for rgb in own]
    cosines = Gallery([StoredView(1, each) for each in embeddings]).compare(embeddings)
    first, second = np.triu_indices(len(owners), 1)
    same = owners[first] == owners[second]
    weights = np.where(same, 1 / same.sum(), _STRANGERS_PER_MATCH / (~same).sum())
    features = model.photo_features(cosines)[first, second]
    return mlp.fit(features, same, weights, decay=1e-5)
