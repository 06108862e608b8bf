"""A room that lays the same things out again and again, and takes their picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.types import Floats, Frame, Intrinsics
from ref_memory_ros.sim.camera import Renderer, Viewpoint
from ref_memory_ros.sim.room import add_material, add_mesh
from ref_memory_ros.sim.shapes import join
from ref_memory_ros.training.synthetic_tables import shapes
from ref_memory_ros.training.synthetic_tables.sensor_noise import spoil_colour, spoil_depth
from ref_memory_ros.training.synthetic_tables.stacking import Pile
from ref_memory_ros.training.synthetic_tables.textures import Painter, PlainPainter
from ref_memory_ros.training.synthetic_tables.things import Thing

Random = np.random.Generator
_SURFACES = 5
_FURNITURE = ("table", "floor", "wall", "side wall", "shelf", *(f"block {n}" for n in range(7)))
_HIDDEN = 5
"""MuJoCo draws no geom of this group."""


@dataclass(frozen=True, eq=False)
class Shot:
    """A frame and the truth about it.

    Attributes:
        frame: The picture, with its depth and intrinsics.
        labels: For each pixel, 1 + the index of the thing that it shows, or 0.
    """

    frame: Frame
    labels: NDArray[np.uint8]


class Room:
    """A random table with walls and furniture, which can be laid and photographed many times.

    Close it when done.

    Args:
        things: What may be put on the table. An arm and a cable are added as distractors.
        random: Draws the layouts, and whatever else a shot does not fix.
        painter: Makes the textures. A `PlainPainter` also gives half-size, nearly clean pictures.
    """

    def __init__(
        self, things: Sequence[Thing], random: np.random.Generator, painter: Painter
    ) -> None:
        self._random, self._count = random, len(things)
        self._is_plain = isinstance(painter, PlainPainter)
        skin = tuple(int(each) for each in random.uniform(0.35, 1.05) * np.array([235, 175, 145]))
        paint = (skin[0], skin[1], skin[2]) if random.random() < 0.65 else None
        arm = Thing(join(shapes.arm(random)), painter.thing(False, paint))
        cable = Thing(join(shapes.cable(random)), painter.thing(False))
        self._things = [*things, arm, cable]
        self._model = _build(self._things, painter, random)
        self._data = mujoco.MjData(self._model)
        self._renderer = Renderer(self._model, self._data)

    def close(self) -> None:
        """Free the renderer."""
        self._renderer.close()

    def shoot(self, most_things: int, crowding: float, setting: int | None = None) -> Shot:
        """Lay the table anew, and take its picture.

        Args:
            most_things: Up to this many things are put on the table.
            crowding: The chance, from 0 to 1, that they lie in a heap.
            setting: Shots with the same number have one table, camera and light. With None, the
                shot has its own.
        """
        random = self._random if setting is None else np.random.default_rng(setting)
        self._model.geom_group[:] = _HIDDEN
        turns = int(random.choice([0, 1, 2, 3], p=[0.91, 0.03, 0.03, 0.03]))
        view, reach_m = self._aim(random, is_upright=turns % 2 == 0)
        half_m = self._furnish(random, reach_m)
        self._lay_out(np.minimum(half_m - 0.05, reach_m * (1.2, 1.1)), most_things, crowding)
        self._light(random)
        mujoco.mj_forward(self._model, self._data)
        rgb, depth_m = self._renderer.draw(view, whole_room=random.random() < 0.8)
        geoms = self._renderer.geom_ids(view)
        rgb, depth_m = np.rot90(rgb, turns).copy(), np.rot90(depth_m, turns).copy()
        geoms = np.rot90(geoms, turns)
        labels = geoms + 1 - len(_FURNITURE)
        labels[(labels < 0) | ~np.isin(labels, self._on_table)] = 0
        if self._is_plain:
            rgb, depth_m, labels = rgb[::2, ::2].copy(), depth_m[::2, ::2], labels[::2, ::2]
            depth_m += random.uniform(0, 0.003) * random.standard_normal(depth_m.shape) * depth_m**2
        elif random.random() < 0.9:
            rgb = spoil_colour(rgb, random)
        if not self._is_plain and random.random() < 0.92:
            depth_m = spoil_depth(depth_m, geoms, self._depth_loss(), random)
        focal = view.intrinsics.fx / (1 + self._is_plain)
        intrinsics = Intrinsics(focal, focal, (rgb.shape[1] - 1) / 2, (rgb.shape[0] - 1) / 2)
        pose = view.base_from_camera
        pose[:3, :3] = pose[:3, :3] @ Rotation.from_euler("z", 90 * turns, True).as_matrix()
        is_pose_known = turns or random.random() < 0.4
        frame = Frame(rgb, depth_m, intrinsics, 0.0, pose if is_pose_known else np.eye(4))
        return Shot(frame, labels.astype(np.uint8))

    def _aim(self, random: Random, is_upright: bool) -> tuple[Viewpoint, Floats]:
        """The camera, and how far from the table's middle it sees."""
        distance_m, down_deg, field_deg = random.uniform((0.55, 24, 38), (1.3, 72, 54))
        down_deg = random.uniform(75, 89) if random.random() < 0.1 else down_deg
        turn = Rotation.from_euler("xz", (-down_deg, random.normal(0, 14)), degrees=True)
        x_m, y_m, z_m = turn.apply((0, -distance_m, 0))
        size = [(640, 480), (640, 360), (480, 640)][random.choice(3, p=[0.85, 0.12, 0.03])]
        size = size if is_upright else size[::-1]
        view = Viewpoint((x_m, y_m, z_m), (0, 0, random.uniform(0, 0.08)), field_deg, *size)
        return view, distance_m * np.tan(np.radians(field_deg / 2)) * np.ones(2)

    def _furnish(self, random: Random, reach_m: Floats) -> Floats:
        """Gives half of the table's length and width."""
        half_m = reach_m * random.uniform((0.9, 0.9), (2.4, 2.4))
        half_m = half_m if random.random() < 0.85 else np.array([2.0, 2.0])
        floor_m = -random.uniform(0.35, 0.8)
        self._box(random, "table", (0, 0, -0.02), (*half_m, 0.02))
        self._box(random, "floor", (0, 0, floor_m), (4, 4, 0.01))
        behind_m, beside_m = half_m + random.exponential(0.5, 2) * random.integers(2, size=2)
        self._box(random, "wall", (0, beside_m + 0.02, 0.5), (4, 0.02, 2))
        if random.random() < 0.4:
            self._box(
                random,
                "side wall",
                (random.choice([-1, 1]) * (behind_m + 0.5), 0, 0.5),
                (0.5, 4, 2),
            )
        for name in _FURNITURE[5 : 5 + random.integers(8)]:
            size_m = random.uniform((0.02, 0.02, 0.1), (0.25, 0.25, 0.6))
            at_m, axis = random.uniform(-1, 1, 2) * half_m, random.integers(2)
            side = 1 if axis else random.choice([-1, 1])
            at_m[axis] = side * (half_m[axis] + size_m[axis] + random.exponential(0.2))
            self._box(random, name, (*at_m, floor_m + size_m[2]), size_m.tolist())
        self._floor_m = floor_m
        return half_m

    def _lay_out(self, half_m: Floats, most_things: int, crowding: float) -> None:
        random, pile = self._random, Pile(self._random)
        is_heap = random.random() < crowding
        spread_m = half_m * (random.uniform(0.25, 0.7) if is_heap else 1)
        order = random.permutation(self._count).tolist()
        count = random.integers(most_things + 1)
        chosen, spare = order[:count], order[count:]
        chosen.sort(key=lambda at: -(np.ptp(self._things[at].points_m, axis=0).prod() ** 0.3))
        shelf_m = random.uniform(0.08, 0.25) * (random.random() < 0.07)
        if shelf_m:
            self._box(random, "shelf", (0, half_m[1] + 0.05, shelf_m - 0.01), (1.5, 0.13, 0.01))
        self._on_table = []
        for index in chosen:
            low_m, high_m, lift_m = -spread_m, spread_m, 0.0
            if shelf_m:
                low_m, high_m = low_m.copy(), np.minimum(high_m, half_m - (0, 0.2))
                low_m[1] = min(low_m[1], high_m[1])
                if random.random() < 0.4:
                    low_m[1] = high_m[1] = half_m[1] + 0.03
                    lift_m = shelf_m
            thing, stacks = self._things[index], is_heap and random.random() < 0.7
            if put := pile.put(thing.points_m, self._resting(thing), low_m, high_m, stacks):
                self._pose(index, put[0] + (0, 0, lift_m), put[1])
                self._on_table.append(index + 1)
        table_m = self._model.geom("table").size[:2]
        for index in spare[: random.integers(5)]:  # Things on the floor are not on offer.
            aside_m = (random.uniform(-1, 1), table_m[1] + random.uniform(0.3, 1.2), self._floor_m)
            self._pose(index, np.add(aside_m, (0, 0, 0.03)), Rotation.identity())
        if random.random() < (0.8 if self._is_plain else 0.35):
            at_m = random.uniform((*-half_m, 0.03), (*half_m, 0.15))
            turn_deg = random.uniform((-50, 0, 0), (50, random.choice([5, 30, 90]), 360))
            self._pose(self._count, at_m, Rotation.from_euler("xyz", turn_deg, degrees=True))
        if random.random() < 0.2:
            at_m = np.append(random.uniform(-half_m, half_m), 0.002)
            self._pose(self._count + 1, at_m, Rotation.from_euler("z", random.uniform(0, 7)))

    def _resting(self, thing: Thing) -> Rotation:
        lies = thing.family is not None and self._random.random() < thing.family.lying
        axis = "x" if self._random.random() < 0.75 else "y"
        return Rotation.from_euler(axis, 90 * lies, degrees=True)

    def _light(self, random: Random) -> None:
        headlight = self._model.vis.headlight
        headlight.ambient, headlight.diffuse = random.uniform((0.2, 0.05), (0.5, 0.35))[:, None]
        direction = np.append(random.uniform(-0.9, 0.9, 2), -1)
        sun = self._model.light(0)
        sun.dir, sun.pos = direction / np.linalg.norm(direction), -1.5 * direction
        sun.diffuse, sun.specular = random.uniform((0.15, 0), (0.6, 0.7))[:, None]
        if self._is_plain and random.random() < 0.7:  # As a ray caster with no light draws it.
            headlight.ambient, headlight.diffuse, headlight.specular = np.eye(3)[:, :1]
            sun.diffuse = sun.specular = 0

    def _depth_loss(self) -> Floats:
        """For each geom, and last for the sky, the share of its readings that are lost."""
        random, count = self._random, self._model.ngeom + 1
        loss = random.uniform(0.1, 1.2, count) * (random.random(count) < 0.14)
        loss[0] = random.choice([0, 0.25, 2], p=[0.78, 0.18, 0.04])
        if random.random() < 0.2:
            loss[1 : len(_FURNITURE)] = 2
        for index, thing in enumerate(self._things, len(_FURNITURE)):
            loss[index] = random.uniform(0.5, 1.2) if thing.is_clear else loss[index]
        return np.asarray(loss)

    def _box(
        self, random: Random, name: str, center_m: Sequence[float], half_m: Sequence[float]
    ) -> None:
        geom = self._model.geom(name)
        geom.pos, geom.size, geom.group = center_m, half_m, 0
        kind = "table" if name in ("table", "shelf") else "backdrop"
        geom.matid = self._model.material(f"{kind} {random.integers(_SURFACES)}").id

    def _pose(self, index: int, shift_m: Floats, turn: Rotation) -> None:
        self._data.mocap_pos[index] = shift_m
        self._data.mocap_quat[index] = np.roll(turn.as_quat(), 1)
        self._model.geom_group[len(_FURNITURE) + index] = 0


def _build(
    things: Sequence[Thing], painter: Painter, random: np.random.Generator
) -> mujoco.MjModel:
    spec = mujoco.MjSpec()
    spec.stat.extent = 1.0
    spec.visual.map.znear, spec.visual.map.zfar, spec.visual.map.shadowclip = 0.05, 30.0, 1.0
    spec.visual.global_.offwidth = spec.visual.global_.offheight = 640
    spec.visual.quality.offsamples, spec.visual.quality.shadowsize = 0, 1024
    spec.visual.quality.numquads = 1
    spec.worldbody.add_camera()
    spec.worldbody.add_light(type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL)
    for number in range(_SURFACES):
        add_material(spec, f"table {number}", painter.table())
        add_material(spec, f"backdrop {number}", painter.backdrop())
    no_contact = {"contype": 0, "conaffinity": 0}
    for name in _FURNITURE:
        # A place off the origin makes MuJoCo read the geom's place anew at each step.
        box = {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": [1, 1, 1], "pos": [0, 0, -1]}
        spec.worldbody.add_geom(name=name, **box, **no_contact)
    for index, thing in enumerate(things):
        name = f"thing {index}"
        add_mesh(spec, name, thing.surface)
        material = spec.material(add_material(spec, name, thing.texture))
        material.specular, material.shininess = random.uniform(0, 1, 2)
        material.rgba[3] = random.uniform(0.15, 0.45) if thing.is_clear else 1
        body = spec.worldbody.add_body(mocap=True)
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, material=name, **no_contact)
    return spec.compile()
