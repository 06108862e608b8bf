"""Random things to put on a table, and look-alikes of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import trimesh

from ref_memory_ros.core.types import Floats, Picture
from ref_memory_ros.sim.items import Surface
from ref_memory_ros.sim.shapes import join
from ref_memory_ros.training.synthetic_tables.shapes import FAMILIES, Family
from ref_memory_ros.training.synthetic_tables.textures import Colour, Painter


@dataclass(frozen=True, eq=False)
class Thing:
    """A shape and its looks.

    Attributes:
        surface: Its mesh.
        texture: The grid of cells that `Painter.thing` made for it.
        family: Its kind of shape. None for an arm or a cable.
        body: Its main colour, if that is known.
        is_clear: Whether it is transparent, and so loses most of its depth readings.
    """

    surface: Surface
    texture: Picture
    family: Family | None = None
    body: Colour | None = None
    is_clear: bool = False

    @cached_property
    def points_m(self) -> Floats:
        """N x 3 points in its own frame: its vertices, and samples from all over its surface."""
        mesh = trimesh.Trimesh(self.surface.vertices_m, self.surface.faces, process=False)
        count = int(np.clip(mesh.area / 2e-5, 300, 8000))
        return np.vstack([mesh.vertices, trimesh.sample.sample_surface(mesh, count, seed=0)[0]])


def random_thing(random: np.random.Generator, painter: Painter) -> Thing:
    """Draw a household thing from one of the `FAMILIES`, with a texture from `painter`."""
    weights = np.array([each.weight for each in FAMILIES])
    family = FAMILIES[random.choice(len(FAMILIES), p=weights / weights.sum())]
    body = painter.colour()
    texture = painter.thing(random.random() < family.printed, body)
    return Thing(join(family.make(random)), texture, family, body, random.random() < family.clear)


def look_alike(thing: Thing, random: np.random.Generator, painter: Painter) -> Thing:
    """The same shape with another print, or in other colours."""
    is_printed = thing.family is not None and random.random() < thing.family.printed
    body = thing.body if is_printed and random.random() < 0.5 else painter.colour()
    return replace(thing, texture=painter.thing(is_printed, body), body=body, is_clear=False)
