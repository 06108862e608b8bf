"""Tells a part of the robot's own hand from a thing, by where the robot says its fingertips are.

The segmenter passes over most of an arm, but a brightly coloured gripper can look like a thing.
"""

import numpy as np

from ref_memory_ros.core.types import Floats, Solid

_REACH_M = 0.1
"""How far a hand and wrist stand out from the line above the fingertips."""
_ABOVE_TIPS_M = 0.02


def is_own_hand(solid: Solid, fingertips_m: Floats) -> bool:
    """Both are in one frame with z up. A held thing, which reaches the fingertips, is not."""
    if not len(offsets_m := solid.points_m - fingertips_m):
        return False
    is_near = np.linalg.norm(offsets_m[:, :2], axis=1) < _REACH_M
    return bool(is_near.mean() > 0.5 and np.quantile(offsets_m[:, 2], 0.05) > _ABOVE_TIPS_M)
