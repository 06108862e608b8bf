"""Tells a part of the robot's own hand from a thing, by where the robot says its fingertips are.

The segmenter passes over most of an arm, but a brightly coloured gripper can look like a thing.
"""

import numpy as np

from ref_memory_ros.core.hand_volume import in_line_with_hand
from ref_memory_ros.core.types import Box3D, Floats

_ABOVE_TIPS_M = 0.02


def is_own_hand(solid: Box3D, fingertips_m: Floats) -> bool:
    """Whether a thing is a part of the hand. A held thing, which reaches the fingertips, is not.

    Args:
        solid: The thing's 3D box with its points, in a frame with z up.
        fingertips_m: The point between the fingertips, in the same frame.
    """
    if not len(solid.points_m):
        return False
    is_near = in_line_with_hand(solid.points_m, fingertips_m)
    heights_m = solid.points_m[:, 2] - fingertips_m[2]
    return bool(is_near.mean() > 0.5 and np.quantile(heights_m, 0.05) > _ABOVE_TIPS_M)
