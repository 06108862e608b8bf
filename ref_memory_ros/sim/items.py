"""A thing that can stand on the simulated table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import trimesh
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Floats, Picture

_FIT_MARGIN_M = 0.003
_HALF_PAD_M = 0.008


@dataclass(frozen=True, eq=False)
class Surface:
    """Textured triangles. The origin is under the object's middle, on the table.

    Attributes:
        vertices_m: N x 3 points, with z up.
        faces: M x 3 indices into the vertices.
        uv: N x 2 places in the texture, from 0 to 1, starting at the top left.
    """

    vertices_m: Floats
    faces: NDArray[np.int64]
    uv: Floats


@dataclass(frozen=True, eq=False)
class Item:
    """An object's looks and physics, and what a person would call it.

    Attributes:
        name: Identifies it, and must be unique in a scene.
        category: Its noun, such as "mug".
        description: A phrase that asks for it, such as "the blue striped mug".
        surface: The mesh that is drawn.
        texture: The picture on that mesh.
        hulls_m: Sets of N x 3 points in the surface's frame. It collides as the convex hull of
            each.
        mass_kg: Its mass, which the hulls share by volume.
    """

    name: str
    category: str
    description: str
    surface: Surface
    texture: Picture
    hulls_m: tuple[Floats, ...]
    mass_kg: float

    @cached_property
    def corners_m(self) -> Floats:
        """The N x 3 corners of the whole object's convex hull, in its own frame."""
        points_m = np.concatenate(self.hulls_m)
        return np.asarray(points_m[ConvexHull(points_m).vertices])

    @cached_property
    def width_m(self) -> float:
        """The least level width through its middle, as it stands. A banana's is its thickness."""
        mesh = trimesh.Trimesh(self.surface.vertices_m, self.surface.faces, process=False)
        samples_m = trimesh.sample.sample_surface(mesh, 5000, seed=0)[0][:, :2]
        samples_m = samples_m - samples_m.mean(axis=0)
        yaws_rad = np.radians(np.arange(0, 180, 3))
        along_m = samples_m @ np.array([np.cos(yaws_rad), np.sin(yaws_rad)])
        across_m = samples_m @ np.array([-np.sin(yaws_rad), np.cos(yaws_rad)])
        between_m = np.ma.masked_where(np.abs(across_m) > _HALF_PAD_M, along_m)
        return float(between_m.ptp(axis=0).min())

    @cached_property
    def is_vessel(self) -> bool:
        """Whether it is open at the top and at least 4 cm deep, as a mug or a bowl is."""
        mesh = trimesh.Trimesh(self.surface.vertices_m, self.surface.faces, process=False)
        samples_m = trimesh.sample.sample_surface(mesh, 5000, seed=0)[0]
        rim_m = samples_m[samples_m[:, 2] > mesh.bounds[1, 2] - 0.004, :2]
        off_m = np.linalg.norm(samples_m[:, :2] - (rim_m.min(0) + rim_m.max(0)) / 2, axis=1)
        return bool(samples_m[off_m < 0.015, 2].max(initial=0) < mesh.bounds[1, 2] - 0.04)

    def fits(self, settings: PickSettings) -> bool:
        """Whether the fingers can pass on both sides of its body or its wall, and press on that."""
        low_m = settings.gripper_closed_m + _FIT_MARGIN_M
        fits_body = low_m <= self.width_m <= settings.gripper_open_m - 2 * _FIT_MARGIN_M
        return fits_body or (not settings.gripper_closed_m and self.is_vessel)
