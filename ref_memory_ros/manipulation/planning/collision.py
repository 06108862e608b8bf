"""Tells whether the arm, and what it holds, keep their distance from all else. MuJoCo measures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.planning.robot_model import FINGERS, TOOL, Part, RobotModel
from ref_memory_ros.manipulation.planning.urdf import add_hull

_HELD, _TABLE, _OBSTACLE, _TARGET, _SUPPORT = range(len(Part), len(Part) + 5)
_SURROUNDINGS = [_TABLE, _OBSTACLE, _TARGET, _SUPPORT]
_SELF_M, _ARM_NEAR_M, _HAND_NEAR_M, _SLIDE_M = 0.002, 0.012, 0.003, 0.002

IsClear = Callable[[Floats], bool]
"""Whether the arm may be at these joint angles."""


@dataclass(frozen=True, eq=False)
class Obstacles:
    """What the arm must keep clear of, in the base frame.

    Attributes:
        table_z_m: The table's height. It is taken to go on for ever.
        hulls_m: The N x 3 corners of each thing that perception found.
        columns_m: M x 2 x 3: the low and high corners of boxes around all else that is seen.
        target_m: The corners of the thing to take or that is held, where it stood; if there is one.
        support_m: Boxes like `columns_m`, of what that thing is to be put on or in.
    """

    table_z_m: float
    hulls_m: Sequence[Floats] = ()
    columns_m: Floats = field(default_factory=lambda: np.empty((0, 2, 3)))
    target_m: Floats | None = None
    support_m: Floats = field(default_factory=lambda: np.empty((0, 2, 3)))


@dataclass(frozen=True, eq=False)
class Hand:
    """The state of the gripper during a move.

    Attributes:
        gap_m: The gap between the fingers.
        grasp_pose: The 4x4 tool pose at which it took the target, if it holds that.
        minds_load: Whether what it holds is checked too.
    """

    gap_m: float
    grasp_pose: Floats | None = None
    minds_load: bool = True


class CollisionChecker:
    """The robot among one set of obstacles.

    Args:
        robot: The robot.
        qpos: Where all its joints are. Those of other limbs stay there.
        obstacles: All else.
        clearance_m: The gap that a travelling arm keeps.
    """

    def __init__(
        self, robot: RobotModel, qpos: Floats, obstacles: Obstacles, clearance_m: float
    ) -> None:
        self._indices, self._clearance_m = robot.indices, clearance_m
        spec, still = robot.spec.copy(), {"contype": 0, "conaffinity": 1}
        room = spec.worldbody
        plane, box = mujoco.mjtGeom.mjGEOM_PLANE, mujoco.mjtGeom.mjGEOM_BOX
        room.add_geom(
            type=plane, pos=(0, 0, obstacles.table_z_m), size=(0, 0, 1), group=_TABLE, **still
        )
        for corners_m in obstacles.hulls_m:
            add_hull(spec, room, corners_m, group=_OBSTACLE, **still)
        for boxes_m, group in ((obstacles.columns_m, _OBSTACLE), (obstacles.support_m, _SUPPORT)):
            for low_m, high_m in boxes_m:
                half_m = (high_m - low_m) / 2
                room.add_geom(type=box, pos=low_m + half_m, size=half_m, group=group, **still)
        load = spec.body(TOOL).add_body(name="load", pos=(0, 0, 1), quat=(0, 1, 0, 0))
        if obstacles.target_m is not None:
            add_hull(spec, room, obstacles.target_m, group=_TARGET, **still)
            add_hull(spec, load, obstacles.target_m, group=_HELD)
        for geom in spec.geoms:
            geom.margin = clearance_m if geom.contype else 0.0
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._data.qpos[:] = qpos
        self._hand: Hand | None = None
        # An arm that stands on the table has its first links just above that.
        model = self._model
        first = [model.joint(name).bodyid[0] for name in robot.settings.joint_names[:2]]
        is_first = np.isin(model.body_weldid[model.geom_bodyid], first)
        self._shoulder_on_table = np.ix_(is_first, model.geom_group == _TABLE)

    def rule(self, hand: Hand, start_rad: Floats, is_near: bool = False) -> IsClear:
        """Give the test for one move.

        Args:
            hand: What the gripper does meanwhile.
            start_rad: Where the arm is first. What is too near there may stay so, but may not come
                nearer, so that an arm can always back away.
            is_near: It is a slow, straight move among the things. The fingers may then come
                within millimetres of them and touch the target, and that may touch what it rests
                on.
        """
        least_m = self._least_gaps_m(hand, is_near)
        groups = self._model.geom_group
        by_geom_m = least_m[np.ix_(groups, groups)]
        by_geom_m[self._shoulder_on_table] = by_geom_m.T[self._shoulder_on_table] = _HAND_NEAR_M
        pairs, gaps_m = self._contacts(hand, start_rad)
        np.minimum.at(by_geom_m, (pairs[:, 0], pairs[:, 1]), gaps_m - _SLIDE_M)

        def is_clear(angles_rad: Floats) -> bool:
            pairs, gaps_m = self._contacts(hand, angles_rad)
            return bool((gaps_m >= by_geom_m[pairs[:, 0], pairs[:, 1]]).all())

        return is_clear

    def _least_gaps_m(self, hand: Hand, is_near: bool) -> Floats:
        least_m = np.full((_SUPPORT + 1,) * 2, np.inf)
        least_m[:_TABLE, :_TABLE] = _SELF_M
        least_m[:_TABLE, _SURROUNDINGS] = _HAND_NEAR_M if is_near else self._clearance_m
        if is_near:
            # The wrist passes the far edges of tall things, which a camera sees short of the truth.
            least_m[Part.ARM, _SURROUNDINGS] = least_m[Part.PALM, _OBSTACLE] = _ARM_NEAR_M
            least_m[Part.FINGER, _TARGET] = least_m[_HELD, [_TABLE, _SUPPORT]] = -np.inf
        if hand.grasp_pose is not None:
            least_m[_TARGET] = -np.inf
        if hand.grasp_pose is None or not hand.minds_load:
            least_m[_HELD] = -np.inf
        return np.asarray(np.minimum(least_m, least_m.T))

    def _contacts(self, hand: Hand, angles_rad: Floats) -> tuple[np.ndarray, Floats]:
        model, data = self._model, self._data
        if hand is not self._hand:
            self._set_hand(hand)
        data.qpos[self._indices] = angles_rad
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        return data.contact.geom, data.contact.dist

    def _set_hand(self, hand: Hand) -> None:
        self._hand = hand
        for name, sign in zip(FINGERS, (1, -1), strict=True):
            self._model.body(name).pos[1] = sign * hand.gap_m / 2
        if hand.grasp_pose is not None:
            load, tool_from_base = self._model.body("load"), np.linalg.inv(hand.grasp_pose)
            load.pos = tool_from_base[:3, 3]
            load.quat = np.roll(Rotation.from_matrix(tool_from_base[:3, :3]).as_quat(), 1)
