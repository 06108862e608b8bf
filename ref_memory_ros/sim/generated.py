"""Objects made from a few words, and seeded sets of them."""

import itertools
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.sim import shapes
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.textures import COLOURS, PATTERNS, print_texture

KINDS = ("mug", "can", "box", "ball")
LABELS = {
    "mug": ("TEA", "COFFEE", "MILK", "COCOA"),
    "can": ("SODA", "SOUP", "BEANS", "CORN"),
    "box": ("RICE", "SALT", "PASTA", "SOAP"),
    "ball": ("",),
}
_DISHES_M = {"bowl": (0.09, 0.055, 0.055), "plate": (0.1, 0.07, 0.02)}


def make_item(
    kind: str, colour: str, pattern: str = "plain", label: str = "", size: float = 0.5
) -> Item:
    """Make one object, whose name and description follow from these words.

    Args:
        kind: One of `KINDS`.
        colour: One of `textures.COLOURS`.
        pattern: One of `textures.PATTERNS`.
        label: A word to print on it, or empty for none.
        size: From 0, the smallest, to 1. Every size fits the default gripper.

    Raises:
        InputError: The kind, colour or pattern is unknown, or the size is out of range.
    """
    _require("kind", kind, KINDS)
    _require("colour", colour, COLOURS)
    _require("pattern", pattern, PATTERNS)
    if not 0 <= size <= 1:
        raise InputError(f"The size is {size}; give one from 0 to 1.")
    if kind == "mug":
        shape, mass_kg = shapes.mug(0.034 + 0.005 * size, 0.078 + 0.02 * size), 0.25
    elif kind == "can":
        shape, mass_kg = shapes.can(0.031 + 0.005 * size, 0.09 + 0.03 * size), 0.35
    elif kind == "box":
        size_m = (0.09 + 0.025 * size, 0.06 + 0.012 * size, 0.055 + 0.045 * size)
        shape, mass_kg = shapes.box(size_m), 0.2
    else:
        shape, mass_kg = shapes.ball(0.031 + 0.007 * size), 0.08
    words = [colour, kind] if pattern == "plain" else [colour, pattern, kind]
    printed = [label.lower()] if label else []
    return Item(
        name="_".join(words + printed),
        category=kind,
        description=" that says ".join(["the " + " ".join(words), *printed]),
        surface=shape[0],
        texture=print_texture(colour, pattern, label),
        hulls_m=shape[1],
        mass_kg=mass_kg,
    )


def make_dish(kind: str, colour: str) -> Item:
    """Make a "bowl" or a "plate" to put things in or on, in one of `textures.COLOURS`.

    Raises:
        InputError: The kind or the colour is unknown.
    """
    _require("kind", kind, _DISHES_M)
    _require("colour", colour, COLOURS)
    surface, hulls_m = shapes.dish(*_DISHES_M[kind])
    texture = print_texture(colour, "plain", "")
    return Item(f"{colour}_{kind}", kind, f"the {colour} {kind}", surface, texture, hulls_m, 0.35)


def twin_of(item: Item) -> Item:
    """An exact copy of the item, with `_twin` added to its name."""
    return replace(item, name=f"{item.name}_twin")


def relabelled(seed: int) -> list[Item]:
    """Two objects that differ only in the word printed on them."""
    random = np.random.default_rng(seed)
    kind, colour = str(random.choice(KINDS[:3])), str(random.choice(list(COLOURS)))
    labels = random.permutation(LABELS[kind])[:2].tolist()
    return [make_item(kind, colour, label=label) for label in labels]


def generate_items(seed: int, count: int = 6, look_alikes: int = 0, twins: int = 0) -> list[Item]:
    """Make `count` objects: first the distinct ones, then the look-alikes, then the twins.

    Distinct objects differ in kind or colour. Look-alike i has the kind, colour and size of object
    i and another pattern. Twin i is a copy of object i, and shares its description.

    Raises:
        InputError: A count is negative, a copy would have no original, or there are not that many
            distinct objects.
    """
    distinct = count - look_alikes - twins
    pairs = list(itertools.product(KINDS, COLOURS))
    if min(look_alikes, twins) < 0 or not max(look_alikes, twins, 1) <= distinct <= len(pairs):
        raise InputError(
            f"{count} objects with {look_alikes} look-alikes and {twins} twins leave {distinct}"
            f" distinct ones. Each copy needs an original, and there are 1 to {len(pairs)}."
        )
    random = np.random.default_rng(seed)
    originals, similar = [], []
    for index, choice in enumerate(random.permutation(len(pairs))[:distinct]):
        (kind, colour), size = pairs[choice], random.random()
        if index < look_alikes:
            # Both carry a pattern, or "the red mug" would describe the two.
            pattern, other = random.permutation(PATTERNS[1:]).tolist()[:2]
            originals.append(make_item(kind, colour, pattern, size=size))
            similar.append(make_item(kind, colour, other, size=size))
        else:
            pattern = str(random.choice(PATTERNS, p=[0.46, 0.18, 0.18, 0.18]))
            labelled = pattern == "plain" and random.random() < 0.6
            label = str(random.choice(LABELS[kind])) if labelled else ""
            originals.append(make_item(kind, colour, pattern, label, size))
    return originals + similar + [twin_of(item) for item in originals[:twins]]


def _require(what: str, value: str, allowed: Collection[str]) -> None:
    if value not in allowed:
        raise InputError(f"There is no {what} {value!r}; choose from {', '.join(allowed)}.")
