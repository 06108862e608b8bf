"""Embeds the glossary's words, and calibrates how well words fit on crops of known things."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tqdm import trange

from ref_memory_ros.core.geometry import box_of
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.types import Picture, Proposal
from ref_memory_ros.grounding.scores import glossary_words
from ref_memory_ros.grounding.scores.glossary import Glossary, Looks
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.identity import colour_histogram, crops
from ref_memory_ros.perception.view_encoder import mask_of
from ref_memory_ros.sim.generated import KINDS, LABELS, make_item
from ref_memory_ros.sim.textures import COLOURS, PATTERNS
from ref_memory_ros.sim.world import World
from ref_memory_ros.training import mlp
from ref_memory_ros.training.real_photos import Sample
from ref_memory_ros.training.synthetic_tables.sensor_noise import spoil_colour

_WRONG_WORDS = 10
"""A request is wrong for about this many things on a table, for each that it is right for."""
_ON_TABLE = 5


@dataclass(frozen=True, eq=False)
class _Crop:
    rgb: Picture
    thing: Proposal
    kind: str
    colour: str | None = None
    label: str | None = None
    """Empty for a thing with no print, and None if that is not known."""


def train(samples: Sequence[Sample], tables: int, seed: int, models: ModelSet) -> Glossary:
    """Make a glossary, with a calibration for each of kind, colour and print.

    Args:
        samples: Real photos, on which kinds are calibrated.
        tables: How many tables to simulate, on which colours and print are calibrated.
        seed: Seeds the tables and the wrong words.
        models: The encoders.
    """
    encoder, rng = models.captions(), random.Random(seed)
    glossary = Glossary(
        encoder.embed(glossary_words.NOUNS),
        encoder.embed([glossary_words.colour_of(each) for each in glossary_words.COLOURS]),
        encoder.embed([glossary_words.print_of(each) for each in glossary_words.PRINTS]),
        {},
    )
    real = [_Crop(each.rgb, each.thing, each.category) for each in samples]
    kinds, captions = sorted({each.kind for each in real}), TextVectors(encoder)
    rows = defaultdict(list)
    for crop in [*real, *_simulated(tables, seed)]:
        embedding = models.pictures().embed([crops.in_context(crop.rgb, crop.thing.box)])
        looks = Looks(
            embedding, colour_histogram.histogram(crop.rgb, mask_of(crop.thing, crop.rgb))[None]
        )
        for part, phrase, fits in _requests(crop, kinds, rng):
            rows[part].append((glossary.features(phrase, looks, captions)[part][0], fits))
    calibrations = {}
    for part, own in rows.items():
        features, truths = map(np.array, zip(*own, strict=True))
        calibrations[part] = mlp.fit(features, truths, decay=1e-5)
    return replace(glossary, calibrations=calibrations)


def _requests(
    crop: _Crop, kinds: Sequence[str], rng: random.Random
) -> Iterator[tuple[str, str, bool]]:
    """The part of the glossary that each is for, its words, and whether they fit."""
    if crop.colour is None:
        nouns = [*rng.sample(kinds, min(3, len(kinds))), *rng.sample(glossary_words.THINGS, 8)]
        wrong = [each for each in nouns if crop.kind not in each][:_WRONG_WORDS]
        for noun in (crop.kind, *wrong):
            yield "kind", f"the {noun}", noun == crop.kind
        return
    for colour in COLOURS:
        yield "colour", f"the {colour} one", colour == crop.colour
    for label in sorted({each for own in LABELS.values() for each in own if each}):
        yield "print", f"the one that says {label.lower()}", label == crop.label


def _simulated(tables: int, seed: int) -> Iterator[_Crop]:
    for number in trange(tables, desc="Rendering", disable=None):
        rng, made = random.Random(f"{seed} {number}"), {}
        for colour in rng.sample(list(COLOURS), _ON_TABLE):
            kind, pattern = rng.choice(KINDS), rng.choice([*PATTERNS, *["plain"] * 5])
            label = rng.choice(LABELS[kind]) if pattern == "plain" else ""
            made[make_item(kind, colour, pattern, label)] = kind, colour, label
        with World(list(made), rng.randrange(2**31)) as world:
            world.change_light()
            rgb, masks = world.frame().rgb, world.masks()
        rgb = spoil_colour(rgb, np.random.default_rng((seed, number))) if number % 2 else rgb
        for item, traits in made.items():
            yield _Crop(rgb, Proposal(box_of(masks[item.name]), mask=masks[item.name]), *traits)
