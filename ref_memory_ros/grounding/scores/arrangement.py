"""Where the candidates stand, and how far apart they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ref_memory_ros.core.types import Box3D, Floats, Place

OPPOSITES = {"left": "right", "near": "far", "bottom": "top", "small": "big", "short": "tall"}
_TOP_BY_DISTANCE = 0.1
_STEEP = 0.35
"""The sine of 20 degrees."""


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Where N candidates stand for the camera, in units of a typical candidate's size.

    Attributes:
        centers: N x 3 (right, away, up) with depth, N x 2 (right, up the picture) without.
        extents: Each candidate's size along the same axes.
        axes: For "right", "far", "top", "big" and "tall": how much so each candidate is. "Away" is
            "far" along the table's axis alone, and "base" is the height at which a thing rests.
    """

    centers: Floats
    extents: Floats
    axes: dict[str, Floats]

    @staticmethod
    def of(places: Sequence[Place]) -> "Arrangement":
        """Arrange places of one picture, in 3D if all have depth."""
        boxes_3d = [place.solid_in_camera for place in places if place.solid_in_camera]
        return _from_3d_boxes(boxes_3d) if len(boxes_3d) == len(places) else _from_2d_boxes(places)

    def axis(self, name: str, is_turned: bool = False) -> Floats:
        """Each candidate's value along one of `axes`, or along its opposite such as "left".

        With `is_turned`, left, right, near and far are as seen from across the table.
        """
        if name in OPPOSITES:
            return -self.axis(OPPOSITES[name], is_turned)
        if is_turned and name in ("right", "far"):
            return -self.axes["away" if name == "far" else name]
        return self.axes[name]

    @cached_property
    def offsets(self) -> Floats:
        """N x N x axes: how far each centre is from each other along each axis, without sign."""
        return np.asarray(np.abs(self.centers[:, None] - self.centers))

    @cached_property
    def reaches(self) -> Floats:
        """N x N x axes: the offsets at which two things' boxes would just meet."""
        return np.asarray((self.extents[:, None] + self.extents) / 2)

    @cached_property
    def distances(self) -> Floats:
        """N x N: the distances between centres."""
        return np.asarray(np.linalg.norm(self.offsets, axis=2))

    @cached_property
    def clearances(self) -> Floats:
        """N x N: the free space between two boxes, which is 0 if they meet."""
        return np.asarray(np.linalg.norm((self.offsets - self.reaches).clip(0), axis=2))

    @cached_property
    def gaps(self) -> Floats:
        """N x N: how far apart two things seem, by both their edges and their centres."""
        return self.clearances + self.distances / 2

    @cached_property
    def others(self) -> Floats:
        """N x N: 1 for two different things, and 0 for a thing and itself."""
        return 1 - np.eye(len(self.centers))

    @cached_property
    def detours(self) -> Floats:
        """[i, a, b]: by what share the way from a to b grows if it leads past i."""
        apart = self.distances
        detours = (apart[:, :, None] + apart[:, None, :]) / (apart + 1e-6) - 1
        is_three = self.others[:, :, None] * self.others[:, None, :] * self.others
        return np.where(is_three, detours.clip(0), np.inf)


def _from_2d_boxes(places: Sequence[Place]) -> Arrangement:
    boxes = np.array([place.box for place in places])
    extents = boxes[:, 2:] - boxes[:, :2]
    unit = np.median(np.sqrt(extents.prod(1)))
    centers = ((boxes[:, :2] + boxes[:, 2:]) / 2 - np.divide(places[0].picture_size, 2)) * (1, -1)
    axes = {
        "right": centers[:, 0] / unit,
        "far": -boxes[:, 3] / unit,  # What stands farther away meets the table higher up.
        "away": -boxes[:, 3] / unit,
        "top": centers[:, 1] / unit,
        "base": centers[:, 1] / unit,
        "big": np.log(extents.prod(1)) / 2,
        "tall": np.log(extents[:, 1]),
    }
    return Arrangement(centers / unit, extents / unit, axes)


def _from_3d_boxes(boxes_3d: Sequence[Box3D]) -> Arrangement:
    centers_m = np.array([box.center_m for box in boxes_3d])
    # A box that stands on a table has the table's normal, which faces the camera.
    normals = [each.rotation[:, 2] for each in boxes_3d if each.rotation[:, 2] @ each.center_m < 0]
    up = np.median(normals, axis=0) if normals else np.array([0.0, -1.0, 0.0])
    # However the camera is rolled, away is where it looks. Looking down, it is up the picture.
    away = np.array([0, 0, 1 + 1e-9]) - up[2] * up / (up @ up)
    if np.linalg.norm(away) < _STEEP:
        away = np.cross(up, (1.0, 0.0, 0.0))
    basis = np.array([np.cross(away, up), away, up])
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    sizes_m = np.array([box.size_m for box in boxes_3d]).clip(0.002)
    unit_m = np.median(np.cbrt(sizes_m.prod(1)))
    centers = centers_m @ basis.T / unit_m
    extents = np.array([np.abs(basis @ each.rotation) @ each.size_m for each in boxes_3d]) / unit_m
    extents = extents.clip(0.02)
    distance = np.linalg.norm(centers, axis=1)
    axes = {
        "right": centers[:, 0],
        "far": (centers[:, 1] + distance) / 2,
        "away": centers[:, 1],
        # Among things that all stand on the table, the top one is the highest in the picture.
        "top": centers[:, 2] - extents[:, 2] / 2 + _TOP_BY_DISTANCE * centers[:, 1],
        "base": centers[:, 2] - extents[:, 2] / 2,
        "big": np.log(sizes_m.prod(1)) / 3 * 1.5,
        "tall": np.log(extents[:, 2]),
    }
    return Arrangement(centers, extents, axes)
