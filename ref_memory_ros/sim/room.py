"""The table, floor, lights and objects around the robot, as a MuJoCo model."""

from collections.abc import Sequence
from functools import cache

import mujoco
import numpy as np
import trimesh

from ref_memory_ros.core.types import Picture
from ref_memory_ros.sim.arm_models import MOUNT_M, arm_spec
from ref_memory_ros.sim.baxter_model import baxter_spec
from ref_memory_ros.sim.items import Item, Surface
from ref_memory_ros.sim.textures import wood_texture
from ref_memory_ros.sim.urdf_model import BODY_GROUP, HIDDEN_GROUP

FLOOR_Z_M = -0.924
TABLE_Z_M = -0.17
TIMESTEP_S = 0.004
MAX_PICTURE_PX = (1280, 960)
PERSON, OUT_OF_THE_ROOM_M = "person", (0.0, 0.0, 30.0)

_TABLE_CENTRE_X_M, _TABLE_HALF_M = 0.74, (0.46, 0.7)
_BACKDROP_RGB = (0.86, 0.88, 0.91)


def body_name(item_name: str) -> str:
    """The name of an item's body in the model. Its prefix keeps it apart from the robot's links."""
    return f"item/{item_name}"


def build_model(items: Sequence[Item], robot: str, finger_slot: int) -> mujoco.MjModel:
    """Compile the robot, the room, and a free body for each item.

    `finger_slot` and the errors are those of `baxter_spec`.
    """
    spec = _robot_spec(robot, finger_slot).copy()
    spec.option.timestep = TIMESTEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    # With the default friction cone, a held object creeps out of the fingers.
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 20
    spec.stat.extent = 1.0
    spec.visual.map.znear, spec.visual.map.zfar = 0.05, 30.0
    spec.visual.global_.offwidth, spec.visual.global_.offheight = MAX_PICTURE_PX
    # Without multisampling one pass gives colour and exact depth.
    spec.visual.quality.offsamples, spec.visual.quality.shadowsize = 0, 2048
    spec.worldbody.add_camera(name="view")
    _add_lights(spec)
    _add_furniture(spec)
    if robot != "baxter":
        half_m = (TABLE_Z_M - FLOOR_Z_M - 0.002) / 2
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            pos=[MOUNT_M[0] + 0.05, MOUNT_M[1], FLOOR_Z_M + half_m],
            size=[0.12, 0.12, half_m],
            rgba=[0.35, 0.36, 0.38, 1],
            group=BODY_GROUP,
        )
    _add_person(spec)
    for item in items:
        _add_item(spec, item)
    return spec.compile()


@cache
def _robot_spec(robot: str, finger_slot: int) -> mujoco.MjSpec:
    return baxter_spec(finger_slot) if robot == "baxter" else arm_spec(robot)


def _add_lights(spec: mujoco.MjSpec) -> None:
    headlight = spec.visual.headlight
    headlight.ambient, headlight.diffuse, headlight.specular = [0.38] * 3, [0.33] * 3, [0.0] * 3
    spec.visual.map.shadowclip = 1.6
    spec.worldbody.add_light(
        name="sun",
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        pos=[0.3, -0.9, 2.0],
        dir=[0.1, 0.45, -1.0],
        diffuse=[0.4] * 3,
        specular=[0.1] * 3,
    )
    spec.add_texture(
        type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_FLAT,
        rgb1=_BACKDROP_RGB,
        rgb2=_BACKDROP_RGB,
        width=8,
        height=48,
    )


def _add_furniture(spec: mujoco.MjSpec) -> None:
    add, box = spec.worldbody.add_geom, mujoco.mjtGeom.mjGEOM_BOX
    add(
        type=mujoco.mjtGeom.mjGEOM_PLANE,
        pos=[0, 0, FLOOR_Z_M],
        size=[25, 25, 25],
        rgba=[0.76, 0.78, 0.81, 1],
    )
    add(
        type=box,
        pos=[_TABLE_CENTRE_X_M, 0, TABLE_Z_M - 0.02],
        size=[*_TABLE_HALF_M, 0.02],
        material=add_material(spec, "wood", wood_texture()),
        conaffinity=3,
    )
    half_leg_m = (TABLE_Z_M - 0.04 - FLOOR_Z_M) / 2
    for x_m in (_TABLE_CENTRE_X_M - 0.39, _TABLE_CENTRE_X_M + 0.39):
        for y_m in (-0.62, 0.62):
            add(
                type=box,
                pos=[x_m, y_m, FLOOR_Z_M + half_leg_m],
                size=[0.025, 0.025, half_leg_m],
                rgba=[0.35, 0.36, 0.38, 1],
                group=BODY_GROUP,
            )


def _add_person(spec: mujoco.MjSpec) -> None:
    """A hand at the body's origin and a forearm along its x, out of sight at first."""
    body = spec.worldbody.add_body(name=PERSON, mocap=True, pos=OUT_OF_THE_ROOM_M)
    shapes, skin = mujoco.mjtGeom, {"rgba": [0.8, 0.6, 0.48, 1], "contype": 0, "conaffinity": 2}
    body.add_geom(type=shapes.mjGEOM_ELLIPSOID, size=[0.09, 0.045, 0.018], **skin)
    body.add_geom(
        type=shapes.mjGEOM_CAPSULE, fromto=[0.09, 0, 0, 0.5, 0, 0.1], size=[0.035, 0, 0], **skin
    )


def add_material(spec: mujoco.MjSpec, name: str, picture: Picture) -> str:
    """Add a material with this picture as its texture, and give its name."""
    height, width = picture.shape[:2]
    texture = spec.add_texture(
        name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height, nchannel=3
    )
    texture.data = picture.tobytes()
    material = spec.add_material(name=name, specular=0.2)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    return name


def add_mesh(spec: mujoco.MjSpec, name: str, surface: Surface) -> None:
    """Add a smooth, textured mesh."""
    normals = trimesh.Trimesh(surface.vertices_m, surface.faces, process=False).vertex_normals
    spec.add_mesh(
        name=name,
        uservert=surface.vertices_m.ravel(),
        usernormal=np.where(normals.any(axis=1, keepdims=True), normals, (0, 0, 1)).ravel(),
        userface=surface.faces.ravel(),
        usertexcoord=surface.uv.ravel(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )


def _add_item(spec: mujoco.MjSpec, item: Item) -> None:
    name, mesh = body_name(item.name), mujoco.mjtGeom.mjGEOM_MESH
    body = spec.worldbody.add_body(name=name)
    body.add_freejoint(name=name)
    add_mesh(spec, name, item.surface)
    material = add_material(spec, name, item.texture)
    body.add_geom(
        name=name, type=mesh, meshname=name, material=material, contype=0, conaffinity=0, density=0
    )
    hulls = [trimesh.convex.convex_hull(points_m) for points_m in item.hulls_m]
    for index, hull in enumerate(hulls):
        spec.add_mesh(name=f"{name}:{index}", uservert=hull.vertices.ravel(), maxhullvert=200)
        body.add_geom(
            type=mesh,
            meshname=f"{name}:{index}",
            mass=item.mass_kg * hull.volume / sum(each.volume for each in hulls),
            conaffinity=3,
            condim=6,
            friction=[0.6, 0.005, 0.002],
            solref=[0.008, 1],
            group=HIDDEN_GROUP,
        )
