"""Baxter as a MuJoCo model, from the URDF and meshes in `example-robot-data`."""

from functools import cache
from importlib import metadata
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.errors import InputError, ModelError
from ref_memory_ros.core.pick_settings import Side
from ref_memory_ros.manipulation.baxter_link import joint_names

SIDES: tuple[Side, Side] = ("left", "right")
FINGER_TRAVEL_M = 0.020833
FINGER_FORCE_N = 20.0
BODY_GROUP, ARM_GROUP, HIDDEN_GROUP = 1, 2, 3
"""Render groups. The RGB-D camera looks away from the body, so it skips that one."""

_PAD_SIZE = "0.016 0.007 0.037"
_STIFFNESS_NM_RAD = (4000, 4000, 3000, 3000, 800, 800, 300)
_MAX_FACES = 3500
_BODY_MESHES = ("/base/", "/torso/", "/head/")


def finger_joints(side: Side) -> tuple[str, str]:
    """The names of the driven finger's joint, and of the one that mirrors it."""
    return f"{side[0]}_gripper_l_finger_joint", f"{side[0]}_gripper_r_finger_joint"


def baxter_spec(finger_slot: int) -> mujoco.MjSpec:
    """Build Baxter with both arms under position control, and gravity compensated as on the robot.

    `finger_slot` is where the fingers are mounted, from 2, the narrowest, to 4.

    Raises:
        InputError: The slot is not 2, 3 or 4.
        ModelError: `example-robot-data` is not installed.
    """
    urdf = ElementTree.parse(_description_folder() / "urdf" / "baxter.urdf").getroot()
    _fit_fingers(urdf, finger_slot)
    visuals = {link.attrib["name"]: link.findall("visual") for link in urdf.findall("link")}
    _keep_what_mujoco_reads(urdf)
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(urdf, encoding="unicode"))
    for geom in spec.geoms:
        # The robot touches the table and the objects, not itself: its rough shapes overlap.
        geom.contype, geom.conaffinity, geom.group = 2, 0, HIDDEN_GROUP
        if "finger" in geom.parent.name:
            geom.priority, geom.condim, geom.friction = 1, 4, [1.0, 0.01, 0.0001]
            geom.solref, geom.solimp = [0.008, 1], [0.98, 0.999, 0.001, 0.5, 2]
    for name, elements in visuals.items():
        spec.body(name).gravcomp = 1
        for element in elements:
            _add_visual(spec, name, element)
    spec.body("screen").add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX,
        pos=[0, -0.016, 0],
        euler=[0.262, 0, 0],
        size=[0.109, 0.07, 0.003],
        rgba=[0.1, 0.12, 0.16, 1],
        contype=0,
        conaffinity=0,
        group=BODY_GROUP,
    )
    for side in SIDES:
        _add_drives(spec, side)
    return spec


def _slot_offset_m(finger_slot: int) -> float:
    if finger_slot not in (2, 3, 4):
        raise InputError(f"finger_slot is {finger_slot}; choose 2, 3 or 4.")
    return (finger_slot - 1) * 0.0095 - 0.011


@cache
def _description_folder() -> Path:
    try:
        share = metadata.distribution("example-robot-data").locate_file("cmeel.prefix/share")
    except metadata.PackageNotFoundError as error:
        raise ModelError("Baxter's model is missing: pip install example-robot-data") from error
    return Path(str(share)) / "example-robot-data" / "robots" / "baxter_description"


def _fit_fingers(urdf: ElementTree.Element, finger_slot: int) -> None:
    """Move the fingers to the slot, and swap the wide paddles for tips that fit between things."""
    for side in SIDES:
        for name, sign in zip(finger_joints(side), (1, -1), strict=True):
            for origin in urdf.iterfind(f"joint[@name='{name}']/origin"):
                origin.set("xyz", f"0 {sign * _slot_offset_m(finger_slot)} 0.02")
    for link in urdf.findall("link"):
        if link.attrib["name"].endswith("finger_tip"):
            for box in link.iter("box"):
                box.set("size", _PAD_SIZE)
            for mesh in link.iter("mesh"):
                mesh.set("filename", mesh.attrib["filename"].replace("paddle", "basic_soft"))


def _keep_what_mujoco_reads(urdf: ElementTree.Element) -> None:
    """Drop the COLLADA meshes, and make the head stand still."""
    for link in urdf.findall("link"):
        for part in link.findall("visual") + link.findall("collision/geometry/mesh/../.."):
            link.remove(part)
    for joint in urdf.findall("joint"):
        if joint.get("name") == "head_pan":
            joint.set("type", "fixed")
        for mimic in joint.findall("mimic"):
            joint.remove(mimic)
    options = ElementTree.SubElement(urdf, "mujoco")
    ElementTree.SubElement(
        options, "compiler", fusestatic="false", discardvisual="false", balanceinertia="true"
    )


@cache
def _mesh_parts(path: str) -> list[tuple[trimesh.Trimesh, list[float]]]:
    """A file's meshes and colours, the arms' thinned, as they are slow to draw on a CPU."""
    parts = []
    for part in trimesh.load_scene(_description_folder() / path).dump():
        if not isinstance(part, trimesh.Trimesh) or len(part.faces) < 4:
            continue
        material = getattr(part.visual, "material", None)
        rgb = np.full(3, 0.12) if material is None else material.baseColorFactor[:3] / 255
        mesh = trimesh.Trimesh(part.vertices, part.faces)
        # Thinning tears the body's open shells, and only the spectator draws those.
        if len(mesh.faces) > _MAX_FACES and not any(name in path for name in _BODY_MESHES):
            faces = max(_MAX_FACES, len(mesh.faces) // 4)
            mesh = mesh.simplify_quadric_decimation(face_count=faces)
        # Pure black would show no shape.
        parts.append((mesh.smooth_shaded, [*np.clip(1.1 * rgb + 0.11, 0, 1), 1.0]))
    return parts


def _add_visual(spec: mujoco.MjSpec, link: str, visual: ElementTree.Element) -> None:
    source, origin = visual.find("geometry/mesh"), visual.find("origin")
    if source is None or origin is None:
        return
    path = source.attrib["filename"].split("baxter_description/")[1]
    turn = Rotation.from_euler("xyz", [float(value) for value in origin.attrib["rpy"].split()])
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
            pos=[float(value) for value in origin.attrib["xyz"].split()],
            quat=np.roll(turn.as_quat(), 1),
            rgba=rgba,
            contype=0,
            conaffinity=0,
            group=ARM_GROUP if link.startswith(("left", "right", "l_", "r_")) else BODY_GROUP,
        )


def _add_drives(spec: mujoco.MjSpec, side: Side) -> None:
    spec.body(f"{side}_gripper").add_site(name=f"{side}_endpoint", group=HIDDEN_GROUP)
    for name, stiffness in zip(joint_names(side), _STIFFNESS_NM_RAD, strict=True):
        spec.joint(name).armature = 0.2
        _add_servo(spec, name, stiffness, stiffness / 25)
    driven, mirrored = finger_joints(side)
    for name in (driven, mirrored):
        spec.joint(name).armature = 1.0
        _add_servo(spec, name, 8000, 150)
    gears = spec.add_equality(
        type=mujoco.mjtEq.mjEQ_JOINT, name1=mirrored, name2=driven, solref=[0.008, 1]
    )
    gears.data[:2] = 0, -1


def _add_servo(spec: mujoco.MjSpec, joint: str, stiffness: float, damping: float) -> None:
    servo = spec.add_actuator(name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_position(kp=stiffness, kv=damping)
