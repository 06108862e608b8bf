"""The room that a robot's downward-pointing hand takes up."""

import numpy as np

from ref_memory_ros.core.types import Floats, Mask

_RADIUS_M = 0.1
"""How far a hand and wrist stand out from the upright line through the fingertips."""


def in_line_with_hand(points_m: Floats, fingertips_m: Floats) -> Mask:
    """Which points are where the hand is, as seen from above, whatever their height.

    Args:
        points_m: N x 3, in a frame with z up.
        fingertips_m: The point between the fingertips, in the same frame.
    """
    return np.asarray(np.linalg.norm(points_m[:, :2] - fingertips_m[:2], axis=1) < _RADIUS_M)
