"""Inverse kinematics within the joints' limits, by mink's differential solver."""

import mink
import mujoco
import numpy as np

from ref_memory_ros.core.types import Floats

_TOLERANCE_M, _TOLERANCE_RAD = 0.0005, 0.003
_LIMIT_MARGIN_RAD = 0.03
_MOST_STEPS, _LONGEST_STEP_RAD = 50, 0.4
_STUCK_RAD = 1e-4


class InverseKinematics:
    """Solves for the joints of one arm.

    Args:
        model: Any MuJoCo model with the arm in it, whose joints are all hinges or slides.
        site: The name of the site that is to be posed.
        indices: The arm's joints' places in `qpos`.
    """

    def __init__(self, model: mujoco.MjModel, site: str, indices: np.ndarray) -> None:
        self._configuration, self._indices = mink.Configuration(model), indices
        self._task = mink.FrameTask(site, "site", 1.0, 0.3, lm_damping=0.05)
        self._limits = [mink.ConfigurationLimit(model, min_distance_from_limits=_LIMIT_MARGIN_RAD)]

    def solve(self, pose: Floats, seed_rad: Floats) -> Floats | None:
        """Angles near `seed_rad` that give the site this 4x4 pose, or None if none is found."""
        configuration, qpos = self._configuration, self._configuration.q
        qpos[self._indices] = seed_rad
        self._task.set_target(mink.SE3.from_matrix(pose))
        for _ in range(_MOST_STEPS):
            configuration.update(qpos)
            error = np.abs(self._task.compute_error(configuration))
            if error[:3].max() < _TOLERANCE_M and error[3:].max() < _TOLERANCE_RAD:
                return np.asarray(qpos[self._indices])
            step_rad = mink.solve_ik(
                configuration, [self._task], 1, "daqp", 1e-5, False, self._limits
            )
            if (longest_rad := np.abs(step_rad).max()) < _STUCK_RAD:
                break
            qpos = qpos + step_rad * min(1, _LONGEST_STEP_RAD / longest_rad)
        return None
