"""Scanned objects from a folder."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from PIL import Image
from scipy.spatial import ConvexHull

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.types import Floats, Picture
from ref_memory_ros.sim.items import Item, Surface
from ref_memory_ros.sim.shapes import hollow_hulls

_DEFAULT_MASS_KG = 0.15
_HUE_ENDS_DEG = (13, 38, 70, 170, 245, 315, 345, 361)
_HUE_NAMES = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "red")


def load_scans(folder: Path | str) -> list[Item]:
    """Read an item for each `NAME/texture*.png` beside a `NAME/mesh.obj` (metres, z up).

    An optional `objects.json` maps a NAME to its `mass_kg` and its `description`.

    Raises:
        InputError: `folder` has no scan, or one is unreadable, untextured or over 0.5 m long.
    """
    folder = Path(folder)
    meshes = sorted(folder.glob("*/mesh.obj"))
    if not meshes:
        raise InputError(f"{folder} has no scans. Each needs NAME/mesh.obj and NAME/texture.png.")
    path = folder / "objects.json"
    try:
        facts = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        items = []
        for path in meshes:
            items += _load_scan(path, facts.get(path.parent.name, {}))
    except (OSError, ValueError, AttributeError, TypeError, IndexError) as error:
        raise InputError(f"Cannot use {path}: {error}") from error
    return items


def _load_scan(path: Path, facts: dict[str, Any]) -> list[Item]:
    textures = sorted(path.parent.glob("texture*.png"))
    mesh = trimesh.load_mesh(path, process=False)
    uv = getattr(mesh.visual, "uv", None)
    if not textures or uv is None:
        raise InputError("it needs texture coordinates, and a texture.png beside it.")
    if mesh.extents.max() > 0.5:
        raise InputError(f"it is {mesh.extents.max():.1f} long. Scale it to metres.")
    low_m, high_m = mesh.bounds
    shift_m = np.array([*-(low_m + high_m)[:2] / 2, -low_m[2]])
    mesh.apply_translation(shift_m)
    surface = Surface(np.array(mesh.vertices), np.array(mesh.faces), uv * (1, -1) + (0, 1))
    # Convex parts are coarse, and a can topples on them; so they serve only where a hull cannot.
    parts = sorted(path.parent.glob("collision_*.stl")) if _is_concave(mesh) else []
    hulls_m = tuple(np.array(trimesh.load_mesh(part).vertices) + shift_m for part in parts)
    hulls_m = _vessel_hulls(mesh) or hulls_m or (np.array(mesh.convex_hull.vertices),)
    # YCB's folders carry a number or a letter in front, and name one cup of a set "cups".
    noun = re.sub(r"^(\d+[-_])?([a-z]_)?", "", path.parent.name).replace("_", " ")
    noun = re.sub(r"\b(cup|marble)s$", r"\1", noun)
    items = []
    for texture_path in textures:
        with Image.open(texture_path) as image:
            texture = np.asarray(image.convert("RGB"))
        colour = _main_colour(surface, texture)
        words = noun if not colour or colour in noun.split() else f"{colour} {noun}"
        variant = texture_path.stem.removeprefix("texture")
        described = None if variant else facts.get("description")
        mass_kg = float(facts.get("mass_kg", _DEFAULT_MASS_KG))
        name, description = path.parent.name + variant, described or f"the {words}"
        items.append(Item(name, noun, description, surface, texture, hulls_m, mass_kg))
    return items


def _vessel_hulls(mesh: trimesh.Trimesh) -> tuple[Floats, ...]:
    """The floor and staves of a cup or a bowl, so that a finger or a thing can go in. Else none."""
    points_m, height_m = np.array(mesh.vertices), mesh.bounds[1, 2]
    rim_m = points_m[points_m[:, 2] > height_m - 0.004, :2]
    axis_m = (rim_m.min(axis=0) + rim_m.max(axis=0)) / 2
    is_central = np.linalg.norm(points_m[:, :2] - axis_m, axis=1) < np.ptp(rim_m, axis=0).min() / 4
    floor_m = points_m[is_central, 2].max(initial=0)
    return hollow_hulls(points_m, axis_m, floor_m + 0.001) if 0 < floor_m < height_m / 2 else ()


def _is_concave(mesh: trimesh.Trimesh) -> bool:
    """Whether, seen from above, the hull covers much ground that the object does not."""
    cell_m = 0.004
    samples_m = trimesh.sample.sample_surface(mesh, 20000, seed=0)[0][:, :2]
    covered_m2 = len(np.unique(np.floor(samples_m / cell_m) @ (1, 1000))) * cell_m**2
    return bool(covered_m2 < 0.9 * ConvexHull(samples_m).volume)


def _main_colour(surface: Surface, texture: Picture) -> str:
    """The name of a hue that covers most of the object, if one does."""
    height, width = texture.shape[:2]
    columns, rows = (np.clip(surface.uv, 0, 1) * (width - 1, height - 1)).astype(int).T
    hue, saturation, value = np.asarray(Image.fromarray(texture).convert("HSV"))[rows, columns].T
    vivid = (saturation > 80) & (value > 40)
    names = np.array(_HUE_NAMES)[np.searchsorted(_HUE_ENDS_DEG, hue[vivid] * (360 / 255))]
    return next((name for name in _HUE_NAMES if (names == name).sum() > 0.7 * len(hue)), "")
