"""Random household shapes. Each is a list of parts in metres, with z up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.types import Floats
from ref_memory_ros.sim.items import Surface
from ref_memory_ros.sim.shapes import box, join, sheet
from ref_memory_ros.training.synthetic_tables.textures import ACCENT, BODY, CELLS, METAL

Random = np.random.Generator
Parts = list[Surface]
Rows = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Family:
    """A kind of shape.

    Attributes:
        make: Draws the parts of one.
        weight: How common it is, relative to the other families.
        printed: The chance that one has print.
        lying: The chance that one is put down on its side.
        clear: The chance that one is transparent.
    """

    make: Callable[[Random], Parts]
    weight: float
    printed: float
    lying: float = 0.0
    clear: float = 0.0


def cuboid(size_m: Sequence[float], at_m: Sequence[float] = (0, 0, 0), cell: int = -1) -> Surface:
    """A box with these sides along x, y and z, whose base is centred on `at_m`.

    Every face shows the texture's `cell`. By default each shows a panel of its own.
    """
    surface = box((size_m[0], size_m[1], size_m[2]))[0]
    cells = np.repeat(np.arange(6), 4) if cell < 0 else np.full(24, cell)
    return _in_cells(replace(surface, vertices_m=surface.vertices_m + at_m), cells)


def lathe(profile_m: Rows, cell: int) -> Surface:
    """Turn (radius, height) pairs about z. Going down the profile, the outside faces outwards.

    It shows the texture's `cell`. If that is a panel before the last, one half shows the next.
    """
    radii_m, heights_m = np.array(profile_m).T[:, :, None]
    halves = []
    for half in range(2):
        turn = (half + np.linspace(0, 1, 13)) * np.pi
        grid_m = np.broadcast_arrays(radii_m * np.cos(turn), radii_m * np.sin(turn), heights_m)
        halves.append(_in_cells(sheet(np.stack(grid_m, -1)), cell + half * (cell < 5)))
    return join(halves)


def tube(path_m: Floats | Rows, radii_m: Floats | float, cell: int, flat: float = 1.0) -> Surface:
    """A closed tube along N x 3 points, which shows the texture's `cell`.

    `radii_m` is one radius, or one for each point. `flat` scales its upright thickness.
    """
    path_m = np.array(path_m, float)
    along = np.gradient(path_m, axis=0)
    side = np.cross(along, (1e-3, 1e-3, 1))
    up = np.cross(side, along)
    side, up = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (side, up))
    turn = np.linspace(0, -2 * np.pi, 11)[:, None]
    rings = np.cos(turn) * side[:, None] + flat * np.sin(turn) * up[:, None]
    grid_m = path_m[:, None] + rings * np.reshape(radii_m, (-1, 1, 1))
    ends_m = [np.broadcast_to(path_m[at], (1, 11, 3)) for at in (0, -1)]
    return _in_cells(sheet(np.concatenate([ends_m[0], grid_m, ends_m[1]])[:, ::-1]), cell)


def moved(
    part: Surface, shift_m: Sequence[float], turn_deg: Sequence[float] = (0, 0, 0)
) -> Surface:
    """The part turned about x, y and z, and then shifted."""
    turned_m = Rotation.from_euler("xyz", turn_deg, degrees=True).apply(part.vertices_m)
    return replace(part, vertices_m=turned_m + shift_m)


def _in_cells(surface: Surface, cells: int | np.ndarray) -> Surface:
    corners = np.stack(np.divmod(cells, CELLS)[::-1], axis=-1)
    return replace(surface, uv=(corners + 0.02 + surface.uv * (0.96, 1.1)) / CELLS)


def _line(start_m: float, end_m: float, points: int = 8) -> Floats:
    return np.linspace((start_m, 0, 0), (end_m, 0, 0), points)


def _ring(x_m: float, y_m: float, long_m: float, short_m: float) -> Floats:
    turn = np.linspace(0, 2 * np.pi, 15)
    return np.column_stack([x_m + long_m * np.cos(turn), y_m + short_m * np.sin(turn), 0 * turn])


def _carton(random: Random) -> Parts:
    size_m = random.uniform((0.04, 0.025, 0.04), (0.2, 0.1, 0.26))
    if random.random() < 0.2:
        size_m = random.uniform(0.025, 0.08) * random.uniform(0.9, 1.1, 3)
    parts = [cuboid(size_m.tolist())]
    if random.random() < 0.2:
        cap = lathe([(0, 0.012), (0.014, 0.012), (0.014, 0)], ACCENT)
        parts.append(moved(cap, (size_m[0] / 5, 0, size_m[2])))
    return parts


def _book(random: Random) -> Parts:
    thickness_m = 0.05 * random.uniform(0.2, 1) ** 2
    return [cuboid((*random.uniform((0.09, 0.05), (0.3, 0.21)), thickness_m))]


def _tin(random: Random) -> Parts:
    radius_m, height_m = random.uniform((0.022, 0.04), (0.05, 0.25))
    if random.random() < 0.2:
        radius_m, height_m = random.uniform((0.04, 0.025), (0.11, 0.09))
    lid, lip_m = int(random.choice([METAL, METAL, ACCENT, 2])), random.uniform(0.002, 0.018)
    rim_m = radius_m + random.uniform(-0.003, 0.003)
    return [
        lathe([(0, height_m), (rim_m, height_m)], lid),
        lathe([(rim_m, height_m), (rim_m, height_m - lip_m), (0.02, height_m - lip_m)], lid),
        lathe([(radius_m, height_m - lip_m), (radius_m, 0)], 0),
        lathe([(radius_m, 0), (0, 0)], METAL),
    ]


def _bottle(random: Random) -> Parts:
    radius_m, body_m, neck_m = random.uniform((0.02, 0.06, 0.015), (0.05, 0.18, 0.09))
    cap_m, top_m = radius_m * random.uniform(0.3, 0.7), body_m + neck_m
    tip_m = top_m + random.uniform(0.012, 0.04)
    parts = [
        lathe([(0, tip_m), (cap_m, tip_m), (cap_m, top_m)], ACCENT),
        lathe([(cap_m, top_m), (0.9 * radius_m, body_m + neck_m / 3), (radius_m, body_m)], BODY),
        lathe([(radius_m, body_m), (radius_m, 0)], 0),
        lathe([(radius_m, 0), (0, 0)], BODY),
    ]
    squash = (1, min(random.uniform(0.5, 1.4), 1), 1)
    return [replace(each, vertices_m=each.vertices_m * squash) for each in parts]


def _vessel(random: Random, radius_m: float, height_m: float, foot: float) -> Parts:
    levels = np.linspace(1, 0, 6)
    radii_m = radius_m * (foot + (1 - foot) * levels ** random.uniform(0.45, 1))
    outside = np.column_stack([radii_m, height_m * levels])
    inside = np.column_stack([radii_m - 0.004, 0.004 + (height_m - 0.004) * levels])
    lining = int(random.choice([BODY, BODY, ACCENT, METAL]))
    return [
        lathe([*outside, (0, 0)], 0),
        lathe([(0, 0.004), *inside[::-1], outside[0]], lining),
    ]


def _cup(random: Random) -> Parts:
    radius_m, height_m, foot = random.uniform((0.028, 0.055, 0.65), (0.05, 0.13, 1.15))
    parts = _vessel(random, radius_m, height_m, min(foot, 1))
    if foot > 0.88:
        handle = tube(_ring(0, 0, 0.028, 0.3 * height_m)[np.r_[10:14, 0:5]], 0.006, BODY)
        parts.append(moved(handle, (radius_m, 0, height_m / 2), (90, 0, 0)))
    return parts


def _dish(random: Random) -> Parts:
    if random.random() < 0.45:
        return _vessel(random, *random.uniform((0.07, 0.012, 0.55), (0.14, 0.03, 0.75)))
    return _vessel(random, *random.uniform((0.05, 0.035, 0.35), (0.12, 0.09, 0.7)))


def _tray(random: Random) -> Parts:
    x_m, y_m, z_m = random.uniform((0.12, 0.1, 0.015), (0.42, 0.3, 0.09))
    walls = [cuboid((x_m, 0.005, z_m), (0, side * y_m / 2, 0)) for side in (-1, 1)]
    walls += [cuboid((0.005, y_m, z_m), (side * x_m / 2, 0, 0)) for side in (-1, 1)]
    return [cuboid((x_m, y_m, 0.004), cell=BODY), *walls]


def _lump(random: Random) -> Parts:
    """A fruit, a ball, a mouse or a bag."""
    turn = np.linspace(0, np.pi, 13)
    taper = 1 + random.uniform(-0.35, 0.35) * random.integers(2) * np.cos(turn)
    ball = lathe(np.column_stack([np.sin(turn) * taper, np.cos(turn)]).tolist(), 0)
    stretch = random.uniform(0.5, 2, 3) ** random.choice([0.05, 0.3, 1])
    bumps = np.sin(ball.vertices_m @ random.normal(0, 3, (3, 3))) * random.uniform(0, 0.35) ** 2
    size_m = random.uniform(0.018, 0.05) * stretch
    return [replace(ball, vertices_m=(ball.vertices_m + bumps) * size_m)]


def _toy(random: Random) -> Parts:
    parts = _lump(random)
    for _ in range(random.integers(2, 6)):
        end_m = random.normal(0, 0.035, 3)
        cell = int(random.choice([BODY, BODY, ACCENT]))
        radii_m = random.uniform(0.008, 0.022) * np.array([1, 1, 1.1, 0.7])
        parts.append(tube(np.linspace(0 * end_m, end_m, 4), radii_m, cell))
    return parts


def _bent(random: Random) -> Parts:
    """A banana, a carrot or a tube of paste."""
    share = np.linspace(-1, 1, 11)
    length_m, bend_m, radius_m = random.uniform((0.05, 0, 0.011), (0.11, 0.05, 0.022))
    path_m = np.column_stack([length_m * share, bend_m * share**2, 0 * share])
    return [tube(path_m, radius_m * (1.2 - share**4) / 1.2, 0)]


def _pen(random: Random) -> Parts:
    length_m, radius_m, cut = random.uniform((0.1, 0.0035, 0.6), (0.17, 0.011, 0.85))
    tip = np.array([0.3, 0.9, 1, 1, 1, 1, 1, 1])
    cap = tube(_line(cut * length_m, length_m), 1.1 * radius_m, int(random.choice([BODY, ACCENT])))
    return [tube(_line(0, cut * length_m), radius_m * tip, 0), cap]


def _utensil(random: Random) -> Parts:
    """A spoon, a knife, a fork or a screwdriver."""
    handle_m, head_m, radius_m = random.uniform((0.08, 0.04, 0.004), (0.14, 0.11, 0.011))
    grip, metal = (int(each) for each in random.choice([BODY, METAL], 2))
    parts = [tube(_line(-handle_m, 0), radius_m * np.linspace(1.2, 0.7, 8), grip, 0.6)]
    if random.random() < 0.35:
        parts.append(tube(_line(0, 0.025), np.linspace(0.004, 0.012, 8), metal, 0.3))
        tine = tube(_line(0.025, 0.07), 0.002, metal)
        return parts + [moved(tine, (0, y_m, 0)) for y_m in np.linspace(-0.01, 0.01, 4)]
    widths_m = random.uniform(0.004, 0.022) * np.sin(np.linspace(0.3, 2.9, 8)) ** 0.7
    return [*parts, tube(_line(0, head_m), widths_m, metal, 0.2)]


def _scissors(random: Random) -> Parts:
    """Or pliers."""
    blade_m, spread_deg, loop_m = random.uniform((0.05, 0, 0.015), (0.11, 18, 0.028))
    grip, has_loops, parts = int(random.choice([BODY, METAL])), random.random() < 0.75, []
    for side in (-1, 1):
        half = [tube(_line(-0.025, blade_m), np.linspace(0.007, 0.002, 8), METAL, 0.3)]
        if has_loops:
            half.append(tube(_ring(-0.022 - loop_m, -side * 0.013, loop_m, 0.013), 0.0035, grip))
        else:
            half.append(tube(np.linspace((0, 0, 0), (-0.1, -side * 0.02, 0), 4), 0.007, grip))
        parts += [moved(each, (0, 0, 0), (0, 0, side * spread_deg)) for each in half]
    return parts


def _tool(random: Random) -> Parts:
    """A hammer, a drill or a brush."""
    handle_m, head_m, radius_m = random.uniform((0.09, 0.03, 0.008), (0.2, 0.09, 0.02))
    head = tube(_line(-head_m, random.uniform(0.02, 0.06)), radius_m * random.uniform(1, 1.6), 0)
    parts = [tube(_line(-handle_m, 0), radius_m, ACCENT), moved(head, (0, 0, 0), (0, 0, 90))]
    foot = cuboid((0.035, 0.08, 0.04), (-handle_m, 0, -0.02))
    return [*parts, foot] if random.random() < 0.3 else parts


def _device(random: Random) -> Parts:
    """A keyboard, a remote control, an open laptop or a screen on a foot."""
    draw = random.random()
    x_m, y_m = random.uniform((0.26, 0.19), (0.45, 0.3))
    if draw < 0.25:
        screen = moved(cuboid((x_m, 0.02, y_m), cell=BODY), (0, 0, 0.08))
        neck = cuboid((0.05, 0.02, 0.15), (0, 0.02, 0), ACCENT)
        return [cuboid((0.2, 0.16, 0.012), cell=ACCENT), neck, screen]
    if draw > 0.55:
        x_m, y_m = (x_m, y_m / 1.8) if draw > 0.78 else (x_m / 2.4, y_m / 5)
    parts = [cuboid((x_m, y_m, 0.016), cell=BODY)]
    key = int(random.choice([BODY, ACCENT]))
    for x in np.arange(0.015 - x_m / 2, x_m / 2 - 0.01, 0.022):
        for y in np.arange(y_m / 2 - 0.015, max(0.01 - y_m / 2, y_m / 2 - 0.13), -0.022):
            parts.append(cuboid((0.016, 0.016, 0.004), (x, y, 0.016), key))
    if draw <= 0.55:
        lid = cuboid((x_m, 0.007, y_m), cell=int(random.choice([BODY, ACCENT, 0])))
        parts.append(moved(lid, (0, y_m / 2, 0.01), (random.uniform(-30, 0), 0, 0)))
    return parts


FAMILIES = (
    Family(_carton, 22, printed=0.8, lying=0.5),
    Family(_book, 7, printed=0.85),
    Family(_tin, 14, printed=0.85, lying=0.2),
    Family(_bottle, 7, printed=0.8, lying=0.25, clear=0.15),
    Family(_cup, 8, printed=0.45, lying=0.08, clear=0.18),
    Family(_dish, 7, printed=0.15, clear=0.04),
    Family(_tray, 1.5, printed=0.3),
    Family(_lump, 11, printed=0.2, lying=0.5),
    Family(_toy, 3, printed=0.2),
    Family(_bent, 3, printed=0.2),
    Family(_pen, 6, printed=0.4),
    Family(_utensil, 6, printed=0),
    Family(_scissors, 3, printed=0),
    Family(_tool, 2, printed=0.3),
    Family(_device, 4, printed=0.3),
)


def arm(random: Random) -> Parts:
    """A person's or a robot's arm and hand. Its wrist is at the origin, and it comes from -x."""
    is_human = random.random() < 0.6
    sleeve = tube(_line(-0.9, -random.uniform(0.02, 0.3)), np.linspace(0.06, 0.04, 8), ACCENT)
    parts = [sleeve, tube(_line(-0.35, 0), np.linspace(0.042, 0.028, 8), BODY)]
    if not is_human:
        gap_m, length_m = random.uniform((0.01, 0.04), (0.05, 0.11))
        parts.append(cuboid((0.06, 0.13, 0.05), (0.02, 0, -0.025), METAL))
        size_m = (length_m, 0.012, 0.02)
        places_m = [(0.05 + length_m / 2, y_m, -0.01) for y_m in (-gap_m, gap_m)]
        return parts + [cuboid(size_m, at_m, ACCENT) for at_m in places_m]
    parts.append(tube(_line(-0.01, 0.09, 4), np.array([0.03, 0.04, 0.045, 0.042]), BODY, 0.45))
    share, curl_m = np.linspace(0, 1, 5)[:, None], random.uniform(0, 0.05)
    for x_m, y_m in ((0.08, -0.03), (0.085, -0.01), (0.085, 0.01), (0.08, 0.03), (0.02, 0.04)):
        way_m = (0.08 - curl_m / 2, y_m * random.uniform(0, 1.2), 0)
        parts.append(tube((x_m, y_m, 0) + share * way_m - share**2 * (0, 0, curl_m), 0.009, BODY))
    return parts


def cable(random: Random) -> Parts:
    """A cable that lies in loops on the table, and is no thing to pick."""
    headings = np.cumsum(np.convolve(random.normal(0, 0.5, 75), np.ones(6) / 3, "valid"))
    path_m = 0.012 * np.cumsum([np.cos(headings), np.sin(headings), 0 * headings], axis=1).T
    return [tube(path_m - path_m.mean(0), random.uniform(0.0015, 0.003), BODY)]
