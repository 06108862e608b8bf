"""Finds which way is up in a frame that may be a camera's, from the things on the table."""

import numpy as np

from ref_memory_ros.core.types import Floats


def upright_frame(axes: Floats) -> Floats:
    """The 4x4 rotation into a frame with z up, given a 3D box's `rotation`. `.T` turns back."""
    matrix = np.eye(4)
    matrix[:3, :3] = axes.T
    return matrix
