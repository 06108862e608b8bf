"""The room that a robot's downward-pointing hand takes up."""

import numpy as np

from ref_memory_ros.core.types import Floats, Mask

_RADIUS_M = 0.1
"""How far a hand and wrist stand out from the upright line through the fingertips."""


def in_line_with_hand(points_m: Floats, fingertips_m: Floats) -> Mask:
    """Which of N x 3 points are, seen from above, where the hand is. The frame has z up."""
    return np.asarray(np.linalg.norm(points_m[:, :2] - fingertips_m[:2], axis=1) < _RADIUS_M)
