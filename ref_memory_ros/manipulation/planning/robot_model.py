"""A robot's shape and joints, from its URDF and the gripper's measures."""

import itertools
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache
from xml.etree import ElementTree

import mujoco
import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.settings.arm import ArmSettings
from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.planning import urdf

TOOL = "fingertips"
"""The site between the fingertips. Its z runs out along the fingers, which close along y."""
FINGERS = ("finger +y", "finger -y")
_SHORTEST_PALM_M = 0.05
_SELF_GAP_M = 0.005
"""Links that are nearer than this in the rest pose are made so, and never count as colliding."""


class Part(IntEnum):
    """What a geom of the planning model is. MuJoCo keeps it as the geom's `group`."""

    BODY = 0
    """A part of the robot that this arm does not move."""
    ARM = 1
    PALM = 2
    FINGER = 3


class RobotModel:
    """The robot in its base frame. Use it from one thread at a time.

    Whatever the URDF has beyond a gripper's own joints is replaced by two fingers and a palm with
    the measures in `settings`. So linkages need no model, and the URDF need not have the gripper.

    Args:
        description: The URDF.
        settings: Names the base, the joints and the tool, and gives the gripper's measures.

    Attributes:
        spec: The model, to which a copy may add obstacles.
        model: The same, compiled.
        indices: The arm's joints' places in MuJoCo's `qpos`.
        limits_rad: 2 x joints: the lower limits, and the upper ones.
        top_speeds_rad_s: The URDF's limit on each joint's speed.

    Raises:
        ModelError: The URDF cannot be read, lacks a name in `settings`, or gives the arm no shape.
    """

    def __init__(self, description: str, settings: ArmSettings) -> None:
        self.settings = settings
        try:
            robot = ElementTree.fromstring(description)
            self._check_names(robot)
            self.spec = urdf.tree_spec(robot)
            self._add_shapes(robot)
            self.model = self.spec.compile()
        except (ElementTree.ParseError, KeyError, ValueError) as error:
            raise ModelError(f"The robot's URDF cannot be used: {error}") from error
        joints = [self.model.joint(name).id for name in settings.joint_names]
        self.indices = self.model.jnt_qposadr[joints]
        self.limits_rad: Floats = self.model.jnt_range[joints].T
        speeds = [robot.find(f"joint[@name='{name}']/limit") for name in settings.joint_names]
        self.top_speeds_rad_s = np.array(
            [1.0 if each is None else float(each.get("velocity", 1.0)) or 1.0 for each in speeds]
        )
        self._data = mujoco.MjData(self.model)
        self._exclude_what_touches_at_rest()
        self._hulls = [self._planes_of(geom) for geom in range(self.model.ngeom)]

    def qpos(self, positions: Mapping[str, float]) -> Floats:
        """MuJoCo's `qpos` for joint positions by name. A joint that is not given is at 0."""
        qpos = np.zeros(self.model.nq)
        for joint in map(self.model.joint, range(self.model.njnt)):
            qpos[joint.qposadr[0]] = positions.get(joint.name, 0.0)
        return qpos

    def tool_pose(self, angles_rad: Floats) -> Floats:
        """The 4x4 pose of `TOOL` when the arm's joints are at these angles."""
        self._data.qpos[self.indices] = angles_rad
        mujoco.mj_kinematics(self.model, self._data)
        site, pose = self._data.site(TOOL), np.eye(4)
        pose[:3, :3], pose[:3, 3] = site.xmat.reshape(3, 3), site.xpos
        return pose

    def distances_m(self, points_m: Floats, qpos: Floats, within_m: float) -> tuple[Floats, Floats]:
        """Find how near each of N x 3 points is to the robot, with its fingers open.

        Args:
            points_m: The points.
            qpos: Where all the joints are.
            within_m: Greater distances may be given as infinite.

        Returns:
            The distances to any part, and those to the parts that this arm moves. They are negative
            inside, and too small by up to a third off a corner.
        """
        self._data.qpos[:] = qpos
        mujoco.mj_kinematics(self.model, self._data)
        distances_m = np.full((2, len(points_m)), np.inf)
        for geom, planes in enumerate(self._hulls):
            local_m = points_m - self._data.geom_xpos[geom]
            reach_m = self.model.geom_rbound[geom] + within_m
            near = np.flatnonzero(np.square(local_m).sum(axis=1) < reach_m**2)
            local_m = local_m[near] @ self._data.geom_xmat[geom].reshape(3, 3)
            outside_m = (local_m @ planes[:, :3].T + planes[:, 3]).max(axis=1)
            for row in distances_m[: 1 if self.model.geom_group[geom] == Part.BODY else 2]:
                row[near] = np.minimum(row[near], outside_m)
        return distances_m[0], distances_m[1]

    def _check_names(self, robot: ElementTree.Element) -> None:
        settings = self.settings
        for setting, tag, names in (
            ("arm_joints", "joint", settings.joint_names),
            ("base_frame", "link", [settings.base_frame]),
            ("tool_link", "link", [settings.tool_link]),
            ("unchecked_links", "link", [*itertools.chain(*settings.unchecked_pairs)]),
        ):
            known = [each.get("name", "") for each in robot.findall(tag)]
            if missing := [name for name in names if name not in known]:
                raise ModelError(
                    f"The URDF has no {tag} '{missing[0]}'. Set {setting} from: {', '.join(known)}."
                )

    def _add_shapes(self, robot: ElementTree.Element) -> None:
        spec, settings = self.spec, self.settings
        for joint in spec.joints:
            is_arm = joint.name in settings.joint_names
            if is_arm and joint.range[0] >= joint.range[1]:  # A continuous joint.
                joint.range = (-2 * np.pi, 2 * np.pi)
            joint.limited = mujoco.mjtLimited(int(is_arm))
        model = spec.compile()
        self._move_base_to_origin(model)
        first, *_, last = (model.joint(name).bodyid[0] for name in settings.joint_names)
        for link in robot.findall("link"):
            body = model.body(urdf.body_name(link.attrib["name"]))
            chain = _ancestors(model, body.id)
            is_hand = body.weldid[0] == last
            if last in chain and not is_hand:
                continue
            part = Part.PALM if is_hand else Part.ARM if first in chain else Part.BODY
            for corners_m in urdf.collision_hulls(link):
                self._add(spec.body(body.name), corners_m, part)
        if not any(geom.group == Part.ARM for geom in spec.geoms):
            raise ModelError(
                "The URDF gives the arm no collision shapes, so no path can be checked."
            )
        self._add_gripper()

    def _move_base_to_origin(self, model: mujoco.MjModel) -> None:
        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        base, root = data.body(urdf.body_name(self.settings.base_frame)), self.spec.bodies[1]
        root.pos = -base.xmat.reshape(3, 3).T @ base.xpos
        root.quat = base.xquat * (1, -1, -1, -1)

    def _add_gripper(self) -> None:
        settings = self.settings
        tool = self.spec.body(settings.tool_link).add_body(
            name=TOOL,
            pos=(0, 0, settings.tool_offset_m),
            quat=np.roll(Rotation.from_euler("z", settings.tool_yaw_rad).as_quat(), 1),
        )
        tool.add_site(name=TOOL)
        root_m, half_m = -settings.finger_length_m, settings.finger_width_m / 2
        sides_m = [
            (-settings.palm_thickness_m / 2, settings.palm_thickness_m / 2),
            (-settings.palm_radius_m, settings.palm_radius_m),
            (min(-settings.tool_offset_m, root_m - _SHORTEST_PALM_M), root_m),
        ]
        self._add(tool, np.array([*itertools.product(*sides_m)]), Part.PALM)
        profile_m = [(0.0, 0.0), (settings.finger_thickness_m, 0.0)]
        profile_m += [(0, root_m), (settings.finger_root_thickness_m, root_m)]
        for name, sign in zip(FINGERS, (1, -1), strict=True):
            finger = tool.add_body(name=name, pos=(0, sign * settings.gripper_open_m / 2, 0))
            corners_m = [
                (x_m, sign * y_m, z_m) for x_m in (-half_m, half_m) for y_m, z_m in profile_m
            ]
            self._add(finger, np.array(corners_m), Part.FINGER)

    def _add(self, body: mujoco.MjsBody, corners_m: Floats, part: Part) -> None:
        """Only what moves seeks contacts."""
        moves = int(part != Part.BODY)
        urdf.add_hull(self.spec, body, corners_m, group=part, contype=moves, conaffinity=1)

    def _exclude_what_touches_at_rest(self) -> None:
        self._data.qpos[self.indices] = self.settings.rest_angles_rad
        touching = touching_bodies(self.model, self._data, _SELF_GAP_M)
        for pair in {*touching, *map(tuple, self.settings.unchecked_pairs)}:
            self.spec.add_exclude(bodyname1=pair[0], bodyname2=pair[1])

    def _planes_of(self, geom: int) -> Floats:
        mesh = self.model.mesh(self.model.geom_dataid[geom])
        corners_m = self.model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        return np.asarray(ConvexHull(corners_m).equations)


@lru_cache(maxsize=4)
def load_robot(description: str, settings: ArmSettings) -> RobotModel:
    """Give the `RobotModel` of a URDF, which is built only once."""
    return RobotModel(description, settings)


def touching_bodies(
    model: mujoco.MjModel, data: mujoco.MjData, gap_m: float
) -> set[tuple[str, str]]:
    """The names of each two bodies whose solid geoms are within `gap_m` at the `qpos` of `data`."""
    mujoco.mj_kinematics(model, data)
    solid = np.flatnonzero(model.geom_contype | model.geom_conaffinity)
    limbs = model.body_weldid[model.geom_bodyid].tolist()
    return {
        (model.body(model.geom_bodyid[one]).name, model.body(model.geom_bodyid[other]).name)
        for one, other in itertools.combinations(solid, 2)
        if limbs[one] != limbs[other]
        and mujoco.mj_geomDistance(model, data, one, other, 2 * gap_m, None) < gap_m
    }


def _ancestors(model: mujoco.MjModel, body: int) -> list[int]:
    return [body, *_ancestors(model, model.body_parentid[body])] if body else []
