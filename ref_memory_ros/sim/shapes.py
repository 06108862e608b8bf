"""Mugs, cans, boxes, balls and dishes as meshes, with the hulls that they collide as."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.types import Floats
from ref_memory_ros.sim.items import Surface
from ref_memory_ros.sim.textures import BODY_UV, METAL_UV, PANEL_V

Shape = tuple[Surface, tuple[Floats, ...]]
"""The mesh that is drawn, and the sets of points whose convex hulls collide."""
_Profile = Sequence[tuple[float, float]]
_SEGMENTS, _STAVES = 12, 12
_REPEATS = 3
"""The panel goes round three times, so that one print always faces the camera."""


def mug(radius_m: float, height_m: float) -> Shape:
    """An open cup with its handle towards +x."""
    inner_m = radius_m - 0.005
    wall = _revolve([(radius_m, height_m), (radius_m, 0.0)])
    rim = _revolve([(inner_m, height_m), (radius_m, height_m)], BODY_UV)
    lining = _revolve([(inner_m, 0.008), (inner_m, height_m)], BODY_UV)
    floor = _revolve([(0.0, 0.008), (inner_m, 0.008)], BODY_UV)
    base = _revolve([(radius_m, 0.0), (0.0, 0.0)], BODY_UV)
    along, around = np.meshgrid(np.linspace(-1.65, 1.65, 13), np.linspace(0, 2 * np.pi, 9))
    bend_m = 0.29 * height_m + 0.005 * np.cos(around)
    x_m, z_m = radius_m + bend_m * np.cos(along), height_m / 2 + bend_m * np.sin(along)
    handle = sheet(np.stack([x_m, -0.006 * np.sin(around), z_m], axis=-1), BODY_UV)
    hulls_m = hollow_hulls(join([wall, lining]).vertices_m, np.zeros(2), 0.008)
    return join([wall, rim, lining, floor, base, handle]), (*hulls_m, handle.vertices_m)


def dish(radius_m: float, foot_m: float, height_m: float) -> Shape:
    """A bowl or a plate, whose wall rises from a flat foot of radius `foot_m`."""
    inner_m = radius_m - 0.005
    wall = _revolve([(radius_m, height_m), (foot_m, 0.0)], BODY_UV)
    rim = _revolve([(inner_m, height_m), (radius_m, height_m)], BODY_UV)
    lining = _revolve([(foot_m, 0.006), (inner_m, height_m)], BODY_UV)
    floor = _revolve([(0.0, 0.006), (foot_m, 0.006)], BODY_UV)
    hulls_m = hollow_hulls(join([wall, lining]).vertices_m, np.zeros(2), 0.006)
    return join([wall, rim, lining, floor]), hulls_m


def hollow_hulls(points_m: Floats, axis_m: Floats, floor_m: float) -> tuple[Floats, ...]:
    """Cut the N x 3 points of a vessel, around the upright axis (x, y), into a floor and staves."""
    relative_m = points_m[:, :2] - axis_m
    bearings = np.arctan2(relative_m[:, 1], relative_m[:, 0]) / (2 * np.pi) * _STAVES
    radii_m, is_low = np.linalg.norm(relative_m, axis=1), points_m[:, 2] <= floor_m + 1e-6
    is_wall = ~is_low | (radii_m > 0.92 * radii_m[is_low].max())
    # Staves that stop short of the table spare the physics a dozen contacts.
    raised_m = np.maximum(points_m, (-np.inf, -np.inf, floor_m / 2))
    staves_m = (
        raised_m[is_wall & ((bearings - index + 0.01) % _STAVES < 1.02)] for index in range(_STAVES)
    )
    return points_m[is_low], *staves_m


def can(radius_m: float, height_m: float) -> Shape:
    """A printed cylinder with a metal lid."""
    top_m, lid_m = height_m - 0.004, radius_m - 0.004
    wall = _revolve([(radius_m, top_m), (radius_m, 0.0)])
    lid = _revolve([(0.0, top_m), (lid_m - 0.002, top_m)], METAL_UV)
    rim = _revolve([(lid_m - 0.002, top_m), (lid_m, height_m), (radius_m, top_m)], METAL_UV)
    base = _revolve([(radius_m, 0.0), (0.0, 0.0)], METAL_UV)
    hull_m = np.concatenate([wall.vertices_m, rim.vertices_m])
    return join([wall, lid, rim, base]), (hull_m,)


def ball(radius_m: float) -> Shape:
    """A sphere. Its facets keep it from rolling for ever."""
    angles_rad = np.linspace(0, np.pi, 17)
    surface = _revolve([(radius_m * np.sin(a), radius_m * (1 + np.cos(a))) for a in angles_rad])
    hull_m = surface.vertices_m.copy()
    hull_m[:, 2] = np.maximum(hull_m[:, 2], 0.02 * radius_m)
    return surface, (hull_m,)


def box(size_m: tuple[float, float, float]) -> Shape:
    """A carton with these sides along x, y and z, and the texture's panel on each face."""
    front = np.array([[[0.5, -0.5, 0.5], [0.5, 0.5, 0.5]], [[0.5, -0.5, -0.5], [0.5, 0.5, -0.5]]])
    turns_deg = [(0, 0), (0, 90), (0, 180), (0, 270), (-90, 90), (90, 90)]
    faces = [
        sheet((front @ Rotation.from_euler("yz", turn, True).as_matrix().T + (0, 0, 0.5)) * size_m)
        for turn in turns_deg
    ]
    surface = join(faces)
    return surface, (surface.vertices_m,)


def _revolve(profile_m: _Profile, swatch_uv: tuple[float, float] | None = None) -> Surface:
    """Turn (radius, height) pairs about z. Going down the profile, the outside faces outwards."""
    radii_m, heights_m = np.array(profile_m).T[:, :, None]
    sheets = []
    for repeat in range(_REPEATS):
        turn_rad = (repeat + np.linspace(0, 1, _SEGMENTS + 1)) * 2 * np.pi / _REPEATS
        grid_m = np.broadcast_arrays(
            radii_m * np.cos(turn_rad), radii_m * np.sin(turn_rad), heights_m
        )
        sheets.append(sheet(np.stack(grid_m, axis=-1), swatch_uv))
    return join(sheets)


def sheet(grid_m: Floats, swatch_uv: tuple[float, float] | None = None) -> Surface:
    """Triangles over a grid of rows x columns x 3 points.

    They show the texture's panel or, if `swatch_uv` is given, the one colour at that place in it.
    """
    rows, columns = grid_m.shape[:2]
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    u, v = np.meshgrid(np.linspace(0.004, 0.996, columns), np.linspace(0.02, PANEL_V, rows))
    uv = np.stack([u, v], axis=-1) if swatch_uv is None else np.tile(swatch_uv, (u.size, 1))
    return Surface(grid_m.reshape(-1, 3), faces, uv.reshape(-1, 2))


def join(parts: Sequence[Surface]) -> Surface:
    """One surface with the triangles of all the parts."""
    starts = np.cumsum([0] + [len(part.vertices_m) for part in parts[:-1]])
    return Surface(
        np.concatenate([part.vertices_m for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([part.uv for part in parts]),
    )
