"""Puts things down one after another, beside, on and in each other, without physics."""

import numpy as np
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.types import Floats

_CELL_M, _CELLS = 0.008, 400
_TRIES = 25
_CONTACT_M = 0.012


class Pile:
    """The height of what lies on each spot of a table whose top is at z = 0."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._heights_m = np.zeros(_CELLS * _CELLS)

    def put(
        self, points_m: Floats, turn: Rotation, low_m: Floats, high_m: Floats, stacks: bool
    ) -> tuple[Floats, Rotation] | None:
        """Find a resting pose for a thing, and add it to the heights.

        Args:
            points_m: N x 3 points all over its surface, in its own frame.
            turn: The rotation in which it rests, before a random yaw and any lean.
            low_m: The least x and y of its middle on the table.
            high_m: The greatest x and y of its middle.
            stacks: Whether it may rest on other things, or lean on them.

        Returns:
            The shift and the rotation that put it there, or None if no room was found.
        """
        for _ in range(_TRIES):
            leans = stacks and self._random.random() < 0.25
            lean_deg, yaw_deg = leans * self._random.uniform(8, 45), self._random.uniform(0, 360)
            posed = Rotation.from_euler("xz", (lean_deg, yaw_deg), degrees=True) * turn
            turned_m = posed.apply(points_m)
            shift_m = np.append(self._random.uniform(low_m, high_m) - turned_m.mean(0)[:2], 0)
            cells = self._cells(turned_m + shift_m)
            gaps_m = self._heights_m[cells] - turned_m[:, 2]
            shift_m[2] = gaps_m.max()
            is_raised = shift_m[2] + turned_m[:, 2].min() > 0.001
            contacts_m = turned_m[gaps_m > shift_m[2] - _CONTACT_M, :2] - turned_m.mean(0)[:2]
            is_balanced = (contacts_m.min(0) < 0).all() and (contacts_m.max(0) > 0).all()
            is_steady = is_balanced and shift_m[2] < 0.3
            if (stacks and is_steady) if is_raised or leans else True:
                np.maximum.at(self._heights_m, cells, turned_m[:, 2] + shift_m[2])
                return shift_m, posed
        return None

    @staticmethod
    def _cells(points_m: Floats) -> np.ndarray:
        spots = (points_m[:, :2] / _CELL_M + _CELLS / 2).astype(int).clip(0, _CELLS - 1)
        return np.asarray(spots @ (_CELLS, 1))
