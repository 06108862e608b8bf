"""Reads a URDF: its joints for MuJoCo, and its collision shapes as convex hulls."""

import os
from copy import deepcopy
from functools import cache
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import mujoco
import numpy as np
import trimesh
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.types import Floats

EXAMPLES = "package://example-robot-data/robots"
"""The robots that pip installs: Baxter, and the simulator's other arms."""
BAXTER = f"{EXAMPLES}/baxter_description/urdf/baxter.urdf"
_BULKY_M3, _PIECE_M = 0.05, 0.25
_DIRECTIONS = trimesh.creation.icosphere(2).vertices
"""A hull keeps its farthest corner in each of these, which is within a millimetre or two of all."""


def resolve(uri: str) -> Path:
    """Find the file that a `package://` or `file://` name in a URDF stands for.

    Raises:
        ModelError: There is no such file on this computer.
    """
    paths = [Path(unquote(uri.removeprefix("file://")))]
    if uri.startswith(EXAMPLES):
        share = metadata.distribution("example-robot-data").locate_file("cmeel.prefix/share")
        paths = [Path(str(share), uri.removeprefix("package://"))]
    elif uri.startswith("package://"):
        prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
        paths = [Path(each, "share", uri.removeprefix("package://")) for each in prefixes]
    if found := next(filter(Path.is_file, paths), None):
        return found
    raise ModelError(f"The URDF names {uri}, which is not here. Source the robot's workspace.")


def origin_of(element: ElementTree.Element) -> Floats:
    """The 4x4 pose in the `origin` of a joint, visual or collision element."""
    origin = element.find("origin")
    given = {} if origin is None else origin.attrib
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler("xyz", _numbers(given.get("rpy", "0 0 0"))).as_matrix()
    pose[:3, 3] = _numbers(given.get("xyz", "0 0 0"))
    return pose


def tree_spec(robot: ElementTree.Element) -> mujoco.MjSpec:
    """Build the links and joints in MuJoCo, with their inertias but with no shapes."""
    bare = ElementTree.Element("robot", name="robot")
    for element in deepcopy([*robot.findall("link"), *robot.findall("joint")]):
        for part in [each for each in element if each.tag in ("visual", "collision", "mimic")]:
            element.remove(part)
        bare.append(element)
    for element in bare.iter():
        for key in ("name", "link"):
            if element.get(key) == "world":
                element.set(key, body_name("world"))
    options = {"fusestatic": "false", "discardvisual": "false", "balanceinertia": "true"}
    least = {"boundmass": "0.001", "boundinertia": "1e-8"}
    ElementTree.SubElement(ElementTree.SubElement(bare, "mujoco"), "compiler", options | least)
    return mujoco.MjSpec.from_string(ElementTree.tostring(bare, encoding="unicode"))


def body_name(link: str) -> str:
    """The name of a link's body in `tree_spec`. MuJoCo keeps "world" for itself."""
    return "urdf_world" if link == "world" else link


def collision_hulls(link: ElementTree.Element) -> list[Floats]:
    """The N x 3 corners of the convex hull of each of a link's collision shapes, in its frame.

    Raises:
        ModelError: A mesh is not on this computer.
    """
    hulls_m: list[Floats] = []
    for collision in link.findall("collision"):
        pose = origin_of(collision)
        for shape in collision.findall("geometry/*"):
            hulls_m += [each @ pose[:3, :3].T + pose[:3, 3] for each in _pieces_m(shape)]
    return hulls_m


def add_hull(
    spec: mujoco.MjSpec, body: mujoco.MjsBody, corners_m: Floats, **options: object
) -> mujoco.MjsGeom:
    """Give a body the convex hull of N x 3 points as a weightless geom, with MuJoCo's options."""
    name = f"hull {len(spec.meshes)}"
    spec.add_mesh(name=name, uservert=corners_m.ravel())
    return body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, density=0, **options)


def simplified_hull(points_m: Floats) -> Floats:
    """At most 162 corners whose hull is nearly that of N x 3 points, which must not be flat."""
    corners_m = points_m[ConvexHull(points_m).vertices]
    evened = (corners_m - corners_m.mean(axis=0)) / np.ptp(corners_m, axis=0)
    return np.asarray(corners_m[np.unique((evened @ _DIRECTIONS.T).argmax(axis=0))])


def _pieces_m(shape: ElementTree.Element) -> list[Floats]:
    if shape.tag == "mesh":
        return _mesh_pieces_m(resolve(shape.attrib["filename"]), shape.get("scale", "1"))
    return [_corners_m(shape)]


def _corners_m(shape: ElementTree.Element) -> Floats:
    given = shape.attrib
    if shape.tag == "box":
        return np.array(trimesh.creation.box(_numbers(given["size"])).vertices)
    # Their facets lie inside the round shapes, so they are made a little larger.
    radius_m = float(given["radius"])
    if shape.tag == "sphere":
        return np.array(trimesh.creation.icosphere(2, 1.02 * radius_m).vertices)
    length_m = float(given["length"]) + 2 * radius_m * (shape.tag == "capsule")
    return np.array(trimesh.creation.cylinder(1.02 * radius_m, length_m, 16).vertices)


@cache
def _mesh_pieces_m(path: Path, scale: str) -> list[Floats]:
    mesh = trimesh.load_scene(path)
    if mesh.units:
        mesh = mesh.convert_units("meters")
    whole = mesh.to_mesh()
    points_m = np.array(whole.vertices) * _numbers(scale)
    if ConvexHull(points_m).volume < _BULKY_M3:
        return [simplified_hull(points_m)]
    # One hull of a torso or a cart would fill the room in which the arm works.
    points_m, faces = trimesh.remesh.subdivide_to_size(points_m, whole.faces, _PIECE_M / 3)
    _, cells = np.unique(np.floor(points_m[faces].mean(1) / _PIECE_M), axis=0, return_inverse=True)
    pieces_m = (points_m[np.unique(faces[cells.ravel() == each])] for each in np.unique(cells))
    thickness_m = 0.001 * np.vstack([np.eye(3), -np.ones(3)])
    return [simplified_hull((each[:, None] + thickness_m).reshape(-1, 3)) for each in pieces_m]


def _numbers(text: str) -> Floats:
    return np.array(text.split(), float)
