"""Boxes and rigid transforms."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.types import Box, Floats, Mask


def area(box: Box) -> float:
    """The area of a box in square pixels, which is 0 if the box is inside out."""
    return max(box[2] - box[0], 0.0) * max(box[3] - box[1], 0.0)


def box_of(mask: Mask) -> Box:
    """The smallest box around the pixels of a mask, which must not be empty."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return float(columns[0]), float(rows[0]), float(columns[-1] + 1), float(rows[-1] + 1)


def rigid(translation_m: Sequence[float], quaternion_xyzw: Sequence[float]) -> Floats:
    """The 4x4 rigid transform that rotates a point by the quaternion and then translates it."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(quaternion_xyzw).as_matrix()
    matrix[:3, 3] = translation_m
    return matrix
