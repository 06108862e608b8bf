"""Inverse kinematics for the simulated IK service."""

import mujoco
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.pick_settings import Side
from ref_memory_ros.core.types import Floats
from ref_memory_ros.manipulation.baxter_link import joint_names

_METRES_PER_RADIAN = 0.3
_SEED_WEIGHT = 0.003
_TOLERANCE_M = 0.001
_LIMIT_MARGIN_RAD = 0.01


def site_pose(data: mujoco.MjData, site: int) -> Floats:
    """The 4x4 pose, in the base frame, of the MuJoCo site with this ID."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = data.site_xmat[site].reshape(3, 3), data.site_xpos[site]
    return pose


class ArmKinematics:
    """The joints of the arm on one `side`. Solving uses its own data, so it disturbs no physics.

    Attributes:
        positions: The seven joints' indices in `qpos`, shoulder first.
        velocities: Their indices in `qvel`.
        limits_rad: 2 x 7: the lower limits, and the upper ones.
        site: The ID of the site between the fingertips.
    """

    def __init__(self, model: mujoco.MjModel, side: Side) -> None:
        self._model, self._data = model, mujoco.MjData(model)
        joints = [model.joint(name).id for name in joint_names(side)]
        self.positions = model.jnt_qposadr[joints]
        self.velocities = model.jnt_dofadr[joints]
        self.limits_rad: Floats = model.jnt_range[joints].T
        self.site: int = model.site(f"{side}_endpoint").id

    def solve(self, base_from_hand: Floats, seed_rad: Floats) -> Floats | None:
        """Seven angles near `seed_rad` that give the hand this 4x4 pose; None if none is found."""
        if not (np.isfinite(base_from_hand).all() and np.isfinite(seed_rad).all()):
            return None
        low_rad, high_rad = self.limits_rad + np.array([[1], [-1]]) * _LIMIT_MARGIN_RAD

        def error(angles_rad: Floats) -> Floats:
            pose = self._pose(angles_rad)
            turn_rad = Rotation.from_matrix(pose[:3, :3] @ base_from_hand[:3, :3].T).as_rotvec()
            return np.concatenate(
                [
                    pose[:3, 3] - base_from_hand[:3, 3],
                    _METRES_PER_RADIAN * turn_rad,
                    _SEED_WEIGHT * (angles_rad - seed_rad),
                ]
            )

        start_rad = np.clip(seed_rad, low_rad, high_rad)
        fit = least_squares(
            error, start_rad, self._jacobian, (low_rad, high_rad), xtol=1e-4, max_nfev=60
        )
        return np.asarray(fit.x) if np.linalg.norm(fit.fun[:6]) < _TOLERANCE_M else None

    def _pose(self, angles_rad: Floats) -> Floats:
        self._data.qpos[self.positions] = angles_rad
        mujoco.mj_kinematics(self._model, self._data)
        return site_pose(self._data, self.site)

    def _jacobian(self, angles_rad: Floats) -> Floats:
        self._pose(angles_rad)
        mujoco.mj_comPos(self._model, self._data)
        full = np.zeros((6, self._model.nv))
        mujoco.mj_jacSite(self._model, self._data, full[:3], full[3:], self.site)
        full[3:] *= _METRES_PER_RADIAN
        return np.vstack([full[:, self.velocities], _SEED_WEIGHT * np.eye(len(angles_rad))])
