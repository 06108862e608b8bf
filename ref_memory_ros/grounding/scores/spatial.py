"""Orders and relations, worked out from where things stand.

Which things the words "mug" or "the box" fit is uncertain, so each function takes a weight for
every candidate and gives a score for every candidate.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import Box3D, Floats, Place
from ref_memory_ros.language.references.relations import SIZE_ORDERS, parse_description
from ref_memory_ros.memory.records import Layout

_OPPOSITES = {"left": "right", "near": "far", "bottom": "top", "small": "big", "short": "tall"}
_UNMOVED_OVERLAP = 0.7
_STEEP = 0.35
"""The sine of 20 degrees."""


def same_layout(then: Layout, now: Layout) -> bool:
    """Whether two layouts have the same objects, and none of them has moved much."""
    return then.keys() == now.keys() and all(
        box == now[key] or iou(box, now[key]) > _UNMOVED_OVERLAP for key, box in then.items()
    )


def layout_if_needed(mention: Mention, places: Mapping[int, Place]) -> Layout | None:
    """Each object's box by its ID, if the mention's words depend on where things stand.

    Otherwise, or if the places are in different pictures, None. Size does not depend on it.
    """
    parts = parse_description(mention.phrase).parts()
    used = {word for part in parts for word in (*part.orders, part.relation) if word}
    if used <= SIZE_ORDERS or (places and not share_a_picture(list(places.values()))):
        return None
    return {object_id: place.box for object_id, place in places.items()}


def share_a_picture(places: Sequence[Place]) -> bool:
    """Whether these places, at least one, are boxes within one picture and so can be compared.

    Otherwise "on the left" is about what is inside each picture, and is left to vision.
    """
    first = places[0]
    is_whole = len(places) == 1 and first.box == (0, 0, *first.picture_size)
    return not is_whole and all(place.picture == first.picture for place in places)


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Where N candidates stand relative to each other, in units of a typical candidate's size.

    In its methods, `fits` holds the chance that each candidate is of the kind asked for.

    Attributes:
        centers: N x 3 (right, away, up) with depth, N x 2 (right, up the picture) without.
        extents: Each candidate's size along the same axes.
        axes: For "right", "far", "top", "big" and "tall": how much so each candidate is.
    """

    centers: Floats
    extents: Floats
    axes: dict[str, Floats]

    @classmethod
    def of(cls, places: Sequence[Place], facing: bool) -> "Arrangement":
        """Arrange places of one picture, in 3D if all have depth.

        With `facing`, left, right, near and far are as seen from across the table.
        """
        boxes_3d = [place.solid_in_camera for place in places if place.solid_in_camera]
        arrangement = (
            _from_3d_boxes(boxes_3d, facing)
            if len(boxes_3d) == len(places)
            else _from_2d_boxes(places)
        )
        if facing:
            arrangement.axes.update(right=-arrangement.axes["right"], far=-arrangement.axes["far"])
        return arrangement

    def axis(self, name: str) -> Floats:
        """Each candidate's value along one of `axes`, or along its opposite such as "left"."""
        return -self.axes[_OPPOSITES[name]] if name in _OPPOSITES else self.axes[name]

    def ordered(self, orders: Sequence[str], rank: int, fits: Floats) -> Floats:
        """The chance that a candidate fits and exactly `rank` others that fit come before it.

        `orders` are keys of `relations.ORDERS`. Two of them name a corner.
        """
        directions = [name for name in orders if name != "middle"]
        if not directions:
            return self._middle(fits)
        before = _before(np.sum([self.axis(name) for name in directions], axis=0), fits)
        counts = _count_distribution(before)
        return fits * counts[:, rank] if rank < len(fits) else np.zeros(len(fits))

    def _middle(self, fits: Floats) -> Floats:
        """Score having as many that fit on one side as on the other, along their widest spread."""
        line = max(
            (self.axes[name] for name in ("right", "far", "top")),
            key=lambda axis: float(np.cov(axis, aweights=fits + 1e-6, bias=True)),
        )
        ahead, behind = (_count_distribution(_before(side, fits)) for side in (line, -line))
        even = (ahead * behind)[:, 1:].sum(1)
        off_by_one = (ahead[:, 1:-1] * behind[:, 2:] + ahead[:, 2:] * behind[:, 1:-1]).sum(1)
        # With two or fewer there is no true middle, and the nearest to the picture's is meant.
        central = 0.1 * np.exp(-np.square(self.centers[:, 0]) * 2)
        return np.asarray(fits * (even + 0.5 * off_by_one + central))

    def related(self, relation: str, anchors: Sequence[Floats], fits: Floats) -> Floats:
        """Score each candidate for fitting and for standing in a relation to other things.

        Args:
            relation: A key of `relations.RELATIONS`.
            anchors: For each other thing mentioned, the chance that it is each candidate.
            fits: The chance that each candidate is of the kind asked for.
        """
        if relation == "between":
            return np.asarray(
                fits * np.einsum("iab,a,b->i", self._between(), anchors[0], anchors[-1])
            )
        holds = self._holds(relation, fits) * (1 - np.eye(len(fits)))
        return np.asarray(fits * (holds @ anchors[0]))

    def _holds(self, relation: str, fits: Floats) -> Floats:
        """[i, a]: how well candidate i stands in the relation to candidate a."""
        offsets = np.abs(self.centers[:, None] - self.centers)
        reach = (self.extents[:, None] + self.extents) / 2
        gaps = (
            np.linalg.norm((offsets - reach).clip(0), axis=2) + np.linalg.norm(offsets, axis=2) / 2
        )
        if relation in ("beside", "apart"):
            closeness = -gaps if relation == "beside" else gaps
            others = 1 - np.eye(len(fits))
            firsts = [
                np.prod(1 - _before(closeness[:, anchor], fits * others[anchor]), axis=1)
                for anchor in range(len(fits))
            ]
            return np.array(firsts).T
        lead = self.axis(relation)[:, None] - self.axis(relation)
        if relation in ("big", "small"):
            return np.asarray(expit(lead / 0.05 - 1))
        if relation in ("top", "bottom"):
            above = expit((1 - (offsets / reach)[..., :-1].max(2)) / 0.1)
            return np.asarray(expit(lead / 0.05 - 2) * above)
        aside = offsets[..., 1 if relation in ("left", "right") else 0]
        in_line = np.exp(-np.square(np.arctan2(aside, np.abs(lead)) / 0.65))
        return np.asarray(expit(lead / 0.08 - 1) * in_line * np.exp(-gaps / 4))

    def _between(self) -> Floats:
        """[i, a, b]: near 1 if the way from a to b leads past i."""
        apart = np.linalg.norm(self.centers[:, None] - self.centers, axis=2)
        detour = (apart[:, :, None] + apart[:, None, :]) / (apart + 1e-6) - 1
        other = 1 - np.eye(len(apart))
        return np.asarray(np.exp(-detour.clip(0) / 0.1) * other[:, :, None] * other[:, None, :])


def _before(values: Floats, fits: Floats) -> Floats:
    """[i, j]: the chance that j fits and has a higher value than i. Near ties stay doubtful."""
    return np.asarray(expit((values - values[:, None]) / 0.05) * fits * (1 - np.eye(len(values))))


def _count_distribution(chances: Floats) -> Floats:
    """[i, k]: the chance that exactly k of the independent events in row i happen."""
    counts = np.zeros_like(chances)
    counts[:, 0] = 1
    for chance in chances.T[..., None]:
        counts = counts * (1 - chance) + np.pad(counts[:, :-1], ((0, 0), (1, 0))) * chance
    return counts


def _from_2d_boxes(places: Sequence[Place]) -> Arrangement:
    boxes = np.array([place.box for place in places])
    extents = boxes[:, 2:] - boxes[:, :2]
    unit = np.median(np.sqrt(extents.prod(1)))
    centers = ((boxes[:, :2] + boxes[:, 2:]) / 2 - np.divide(places[0].picture_size, 2)) * (1, -1)
    axes = {
        "right": centers[:, 0] / unit,
        "far": -boxes[:, 3] / unit,  # What stands farther away meets the table higher up.
        "top": centers[:, 1] / unit,
        "big": np.log(extents.prod(1)) / 2,
        "tall": np.log(extents[:, 1]),
    }
    return Arrangement(centers / unit, extents / unit, axes)


def _from_3d_boxes(boxes_3d: Sequence[Box3D], facing: bool) -> Arrangement:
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
        "far": centers[:, 1] if facing else (centers[:, 1] + distance) / 2,
        "top": centers[:, 2] - extents[:, 2] / 2,
        "big": np.log(sizes_m.prod(1)) / 3 * 1.5,
        "tall": np.log(extents[:, 2]),
    }
    return Arrangement(centers, extents, axes)
