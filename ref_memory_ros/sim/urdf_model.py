"""Builds a simulated robot from its URDF: what is drawn, what collides, and its servos."""

from collections.abc import Callable, Mapping
from functools import cache
from xml.etree import ElementTree

import mujoco
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.settings.arm import ArmSettings
from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.planning.robot_model import touching_bodies
from ref_memory_ros.manipulation.planning.urdf import (
    add_hull,
    collision_hulls,
    origin_of,
    resolve,
    tree_spec,
)

BODY_GROUP, ARM_GROUP, HIDDEN_GROUP = 1, 2, 3
"""Render groups. The RGB-D camera looks away from Baxter's body, so it skips that one."""
SERVO_LAG_S = 0.04
"""An arm joint's damping over its stiffness."""
_MAX_FACES = 3500
_BODY_MESHES = ("/base/", "/torso/", "/head/")
_SOLID = {"contype": 2, "conaffinity": 2, "group": HIDDEN_GROUP}
_PAD = {
    "priority": 1,
    "condim": 4,
    "friction": [1.0, 0.01, 0.0001],
    "solref": [0.008, 1],
    "solimp": [0.98, 0.999, 0.001, 0.5, 2],
}


def robot_spec(urdf: ElementTree.Element, is_body: Callable[[str], bool]) -> mujoco.MjSpec:
    """Build a robot with no motors, and with gravity compensated as its controller would.

    `is_body` tells, from a link's name, whether the RGB-D camera may leave it undrawn.
    """
    spec = tree_spec(urdf)
    for link in urdf.findall("link"):
        name = link.attrib["name"]
        spec.body(name).gravcomp = 1
        _add_collisions(spec, link, _SOLID | _PAD if "finger" in name else _SOLID)
        for visual in link.findall("visual"):
            _add_visual(spec, name, visual, BODY_GROUP if is_body(name) else ARM_GROUP)
    return spec


def add_arm_servos(spec: mujoco.MjSpec, arm: ArmSettings, stiffnesses: tuple[int, ...]) -> None:
    """Put an arm's joints under position control, with these stiffnesses in N m a radian."""
    for name, stiffness in zip(arm.joint_names, stiffnesses, strict=True):
        spec.joint(name).armature = 0.2
        _add_servo(spec, name, stiffness, stiffness * SERVO_LAG_S)


def add_finger_servos(spec: mujoco.MjSpec, driven: str, mirrored: str, ratio: int) -> None:
    """Put two sliding fingers under position control, geared so that one is `ratio` the other."""
    for name in (driven, mirrored):
        spec.joint(name).armature = 1.0
        _add_servo(spec, name, 8000, 150)
    gears = spec.add_equality(
        type=mujoco.mjtEq.mjEQ_JOINT, name1=mirrored, name2=driven, solref=[0.008, 1]
    )
    gears.data[:2] = 0, ratio


def excuse_overlaps(spec: mujoco.MjSpec, rest_rad: dict[str, float]) -> None:
    """Switch off contacts between links whose rough shapes already touch in the rest pose."""
    model = spec.compile()
    data = mujoco.MjData(model)
    for name, angle_rad in rest_rad.items():
        data.joint(name).qpos = angle_rad
    for one, other in sorted(touching_bodies(model, data, 0.001)):
        spec.add_exclude(bodyname1=one, bodyname2=other)


def _add_collisions(
    spec: mujoco.MjSpec, link: ElementTree.Element, options: Mapping[str, object]
) -> None:
    """Boxes stay boxes, whose contacts hold a thing more steadily than a mesh's."""
    body, rest = spec.body(link.attrib["name"]), ElementTree.Element("link")
    for collision in link.findall("collision"):
        if (box := collision.find("geometry/box")) is None:
            rest.append(collision)
            continue
        half_m, kind = np.array(box.attrib["size"].split(), float) / 2, mujoco.mjtGeom.mjGEOM_BOX
        body.add_geom(type=kind, size=half_m, density=0, **_placed(collision), **options)
        if link.find("visual") is None:
            drawn = {
                "contype": 0,
                "conaffinity": 0,
                "group": ARM_GROUP,
                "rgba": [0.2, 0.2, 0.22, 1],
            }
            body.add_geom(type=kind, size=half_m, density=0, **_placed(collision), **drawn)
    for corners_m in collision_hulls(rest):
        add_hull(spec, body, corners_m, **options)


def _placed(element: ElementTree.Element) -> dict[str, Floats]:
    pose = origin_of(element)
    return {"pos": pose[:3, 3], "quat": np.roll(Rotation.from_matrix(pose[:3, :3]).as_quat(), 1)}


@cache
def _mesh_parts(path: str) -> list[tuple[trimesh.Trimesh, list[float]]]:
    """A file's meshes and colours, the arms' thinned, as they are slow to draw on a CPU."""
    parts = []
    for part in trimesh.load_scene(resolve(path)).dump():
        if not isinstance(part, trimesh.Trimesh) or len(part.faces) < 4:
            continue
        material = getattr(part.visual, "material", None)
        colour = getattr(material, "baseColorFactor", None)
        rgb = np.full(3, 0.12 if material is None else 0.6) if colour is None else colour[:3] / 255
        mesh = trimesh.Trimesh(part.vertices, part.faces)
        # Thinning tears the body's open shells, and only the spectator draws those.
        if len(mesh.faces) > _MAX_FACES and not any(name in path for name in _BODY_MESHES):
            faces = max(_MAX_FACES, len(mesh.faces) // 4)
            mesh = mesh.simplify_quadric_decimation(face_count=faces)
        # Pure black would show no shape.
        parts.append((mesh.smooth_shaded, [*np.clip(1.1 * rgb + 0.11, 0, 1), 1.0]))
    return parts


def _add_visual(spec: mujoco.MjSpec, link: str, visual: ElementTree.Element, group: int) -> None:
    if (source := visual.find("geometry/mesh")) is None:
        return
    path = source.attrib["filename"]
    for index, (mesh, rgba) in enumerate(_mesh_parts(path)):
        name = f"{path}:{index}"
        if spec.mesh(name) is None:
            spec.add_mesh(
                name=name,
                uservert=mesh.vertices.ravel(),
                usernormal=mesh.vertex_normals.ravel(),
                userface=mesh.faces.ravel(),
                inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
            )
        spec.body(link).add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH,
            meshname=name,
            rgba=rgba,
            contype=0,
            conaffinity=0,
            group=group,
            density=0,
            **_placed(visual),
        )


def _add_servo(spec: mujoco.MjSpec, joint: str, stiffness: float, damping: float) -> None:
    servo = spec.add_actuator(name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_position(kp=stiffness, kv=damping)
