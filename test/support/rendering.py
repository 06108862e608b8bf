"""A ray caster for RGB-D pictures of simple shapes on a table.

The world's origin is the middle of the table top; z points up and the camera looks along +y.
"""

import pickle
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.types import Frame, Intrinsics

RED, GREEN, BLUE = (200, 40, 40), (40, 160, 60), (40, 70, 200)
YELLOW, WHITE, BLACK, SKIN = (220, 200, 40), (235, 235, 235), (30, 30, 30), (205, 150, 120)


@dataclass(frozen=True, eq=False)
class Shape:
    kind: str
    center: np.ndarray
    size: np.ndarray
    turn: np.ndarray
    color: tuple

    def hit(self, origin, rays):
        """The depth along each ray; infinite for a miss."""
        start = (origin - self.center) @ self.turn / (self.size / 2)
        way = rays @ self.turn / (self.size / 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            ends = np.stack([(-1 - start) / way, (1 - start) / way])
            enter, leave = ends.min(axis=0).max(axis=-1), ends.max(axis=0).min(axis=-1)
            if self.kind != "box":
                axes = 3 if self.kind in ("ball", "bowl") else 2
                near, far = _cross_round(start[:axes], way[:, :axes], 1.0)
                enter, leave = np.maximum(enter, near), np.minimum(leave, far)
            if self.kind == "bowl":
                enter = np.maximum(enter, -start[2] / way[:, 2])
            if self.kind in ("cup", "bowl"):
                near, far = _cross_round(start[:axes], way[:, :axes], 0.9)
                far = np.minimum(far, (-0.9 - start[2]) / way[:, 2])
                enter = np.where((near < enter) & (enter < far), far, enter)
            return np.where((enter < leave) & (enter > 0), enter, np.inf)


def _cross_round(start, way, radius):
    a, b = np.square(way).sum(axis=-1), way @ start
    root = np.sqrt(b * b - a * (start @ start - radius**2))
    return (-b - root) / a, (-b + root) / a


def _upright(kind, x, y, size, color, base=0.0, yaw_deg=0.0):
    turn = Rotation.from_euler("z", yaw_deg, degrees=True).as_matrix()
    return Shape(kind, np.array([x, y, base + size[2] / 2]), np.array(size), turn, color)


def box(x, y, size, color=RED, *, base=0.0, yaw_deg=0.0):
    return _upright("box", x, y, size, color, base, yaw_deg)


def cylinder(x, y, diameter, height, color=GREEN, *, base=0.0):
    return _upright("cylinder", x, y, (diameter, diameter, height), color, base)


def ball(x, y, diameter, color=BLUE, *, base=0.0):
    return _upright("ball", x, y, (diameter,) * 3, color, base)


def bowl(x, y, diameter, height, color=WHITE):
    return _upright("bowl", x, y, (diameter, diameter, 2 * height), color)


def rod(start, end, diameter, color=SKIN):
    """A cylinder between two points."""
    start, end = np.array(start, float), np.array(end, float)
    turn = Rotation.align_vectors([end - start], [[0, 0, 1]])[0].as_matrix()
    size = np.array([diameter, diameter, np.linalg.norm(end - start)])
    return Shape("cylinder", (start + end) / 2, size, turn, color)


def mug(x, y, color=WHITE, *, handle_deg=0.0):
    """The shapes of an open cup, 8 cm wide and 9 cm tall, and its handle."""
    dx, dy = np.cos(np.radians(handle_deg)), np.sin(np.radians(handle_deg))
    path = [(0.038, 0.075), (0.068, 0.07), (0.068, 0.03), (0.038, 0.02)]
    corners = [(x + reach * dx, y + reach * dy, z) for reach, z in path]
    handle = [rod(corners[each], corners[each + 1], 0.012, color) for each in range(3)]
    return [_upright("cup", x, y, (0.08, 0.08, 0.09), color), *handle]


TABLE = box(0, 0, (1.1, 0.8, 0.04), (150, 150, 140), base=-0.04)
FLOOR = box(0, 0, (12, 12, 0.1), (90, 90, 100), base=-0.85)


@dataclass(frozen=True, eq=False)
class View:
    frame: Frame
    world_from_camera: np.ndarray
    owner: np.ndarray
    """Each pixel's index into `shapes`."""
    shapes: list

    def box_of(self, *shapes):
        """The picture box around what is visible of the shapes."""
        rows, columns = np.nonzero(np.isin(self.owner, [self.shapes.index(s) for s in shapes]))
        return tuple(map(float, (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)))


@lru_cache(maxsize=32)
def _cast(pickled):
    """The depth and the shape at each pixel. Pickled, the arguments are compared by value."""
    shapes, pose, intrinsics, size = pickle.loads(pickled)
    rows, columns = np.indices(size[::-1]).reshape(2, -1)
    x, y = (columns - intrinsics.cx) / intrinsics.fx, (rows - intrinsics.cy) / intrinsics.fy
    rays = np.column_stack([x, y, np.ones_like(x)]) @ pose[:3, :3].T

    depth, owner = np.full(len(rays), np.inf), np.full(len(rays), -1)
    directions = rays / np.linalg.norm(rays, axis=1, keepdims=True)
    for index, shape in enumerate(shapes):
        offset = shape.center - pose[:3, 3]
        miss_squared = offset @ offset - np.square(directions @ offset)
        near = np.flatnonzero(miss_squared <= shape.size @ shape.size / 4)
        hit = shape.hit(pose[:3, 3], rays[near])
        wins = hit < depth[near]
        depth[near[wins]], owner[near[wins]] = hit[wins], index
    depth[owner < 0] = np.nan
    return depth, owner


def render(
    shapes,
    *,
    room=(TABLE, FLOOR),
    pitch_deg=55.0,
    roll_deg=0.0,
    distance_m=0.8,
    size=(320, 240),
    noise_m=0.0,
    seed=0,
):
    """Looks at the table's middle. `noise_m` is the depth's standard deviation at one metre."""
    width, height = size
    focal = 525 * width / 640
    intrinsics = Intrinsics(focal, focal, (width - 1) / 2, (height - 1) / 2)
    turn = Rotation.from_euler("XZ", [-90 - pitch_deg, roll_deg], degrees=True).as_matrix()
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = turn, -distance_m * turn[:, 2]
    shapes = [*shapes, *room]
    depth, owner = map(np.copy, _cast(pickle.dumps((shapes, pose, intrinsics, size))))
    depth += np.random.default_rng(seed).normal(size=depth.shape) * noise_m * np.square(depth)
    colors = np.array([*(shape.color for shape in shapes), (0, 0, 0)], np.uint8)
    rgb = colors[owner].reshape(height, width, 3)
    frame = Frame(rgb, depth.reshape(height, width).astype(np.float32), intrinsics)
    return View(frame, pose, owner.reshape(height, width), shapes)
