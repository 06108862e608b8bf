"""What each spatial word means, as a soft score for every candidate.

Which things the words "mug" or "the box" fit is uncertain. So `members` holds the chance that each
candidate is among the things compared, and an `anchor` the same for a landmark.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.scores.arrangement import Arrangement

_AXES = {"left_of": "left", "right_of": "right", "in_front": "near", "behind": "far"}
_AXES |= {"above": "far", "below": "near", "bigger": "big", "smaller": "small"}
_CLUSTER_GAPS = (0.7, 1.0, 1.4, 2.0)  # People draw the edge of a group at any of these.
_ROW_GAP, _CENTRAL = 0.6, 0.3


@dataclass(frozen=True)
class Softness:
    """How loosely people use spatial words. Lengths are in sizes of a typical candidate.

    `ref-memory train geometry` fits these numbers, starting from the defaults.

    Attributes:
        tie: Things whose places in an order differ by this much are easily confused.
        side: The width of the border between one side of the table and the other.
        cone_rad: How far off the axis "behind" or "left of" still holds.
        reach: The gap at which "behind" or "left of" has faded to a third.
        beside: The gap at which "next to" has faded to a half.
        touch: The same for "touching".
        detour: The share by which the way past a thing may be longer, for it to be "between".
        slip: The score that is left to a thing of which a part of the description is false.
        crowd: The share of a thing's score that goes to a look-alike in the very same place.
        misread: How far the tagger's doubt is taken to mean that any look-alike may be meant.
        gain: The power to which scores are raised to give probabilities.
    """

    tie: float = 0.05
    side: float = 0.5
    cone_rad: float = 0.65
    reach: float = 4.0
    beside: float = 1.5
    touch: float = 0.25
    detour: float = 0.1
    slip: float = 0.01
    crowd: float = 0.7
    misread: float = 0.5
    gain: float = 2.0


class Geometry:
    """The meanings of the spatial words in one arrangement. Every score is from 0 to 1."""

    def __init__(self, arrangement: Arrangement, softness: Softness) -> None:
        self._at, self._soft = arrangement, softness

    def nth(self, values: Floats, members: Floats, rank: int = 0, count: int = 1) -> Floats:
        """The chance that `rank` members have a higher value, or up to `count` - 1 more do.

        A `rank` of -1 is the lowest value. Near ties stay doubtful.
        """
        if rank < 0:
            values, rank = -values, 0
        before = self._before(values, members)
        if (rank, count) == (0, 1):
            return np.asarray(np.prod(1 - before, axis=1))
        return np.asarray(_count_distribution(before)[:, rank : rank + count].sum(1))

    def side(self, values: Floats) -> Floats:
        """How surely each thing is in the half of the scene that has the higher values."""
        return np.asarray(expit((values - (values.max() + values.min()) / 2) / self._soft.side))

    def row(self, values: Floats, members: Floats, rank: int | None) -> Floats:
        """Which things are in the row that `rank` rows of members come before. None: the middle."""
        ordered = np.sort(values[members >= members.max() / 2])[::-1]
        rows = np.split(ordered, np.flatnonzero(-np.diff(ordered) > _ROW_GAP) + 1)
        if len(rows) == 1:  # Scattered things have no rows, but they have a front and a back.
            rows = np.array_split(ordered, min(3, len(ordered)))
        rank = len(rows) // 2 if rank is None else rank
        if rank >= len(rows):
            return np.zeros(len(values))
        outside = np.maximum(values - rows[rank][0], rows[rank][-1] - values).clip(0)
        return np.asarray(np.exp(-np.square(2 * outside / _ROW_GAP)))

    def middle(self, members: Floats) -> Floats:
        """Score being the middle one of the members or, with two or fewer, the most `central`.

        In a row, as many are on one side of it as on the other. In a heap, it is nearest the mean.
        """
        at, weights = self._at, members + 1e-6
        axes = np.array([at.axes[name] for name in ("right", "far", "base")])
        line = max(axes, key=lambda axis: float(np.cov(axis, aweights=weights, bias=True)))
        ahead, behind = (_count_distribution(self._before(way, members)) for way in (line, -line))
        even = (ahead * behind)[:, 1:].sum(1)
        off_by_one = (ahead[:, 1:-1] * behind[:, 2:] + ahead[:, 2:] * behind[:, 1:-1]).sum(1)
        scores = even + 0.5 * off_by_one
        if members.sum() > 3.5:
            *_, across, along = np.linalg.eigvalsh(
                np.cov(at.centers.T, aweights=weights, bias=True)
            )
            roundness = min(2 * across / (along + 1e-9), 1)
            off_mean = np.linalg.norm(at.centers - np.average(at.centers, 0, weights), axis=1)
            scores = (1 - roundness) * scores + roundness * self.nth(-off_mean, members)
        return np.asarray((scores + _CENTRAL * self.central(members)).clip(max=1))

    def central(self, members: Floats) -> Floats:
        """Score being the member that is nearest the centre of the scene, and not at its edge."""
        off_centre = np.linalg.norm(self._from_centre(), axis=1)
        inside = np.exp(-2 * np.square(off_centre / self._radius))
        return np.asarray(self.nth(-off_centre, members) * inside)

    def mistakable(self, scores: Floats) -> Floats:
        """The score that each thing gets from pressing against one that has a high score."""
        at = self._at
        pressing = at.others * np.exp(-np.square(at.distances / 1.2) - at.clearances / 0.1)
        return np.asarray(self._soft.crowd * (pressing * scores).max(1))

    def outwards(self, name: str) -> Floats:
        """How far each thing is towards any `corner` of the scene, or else towards any edge."""
        offsets = np.abs(self._from_centre()[:, :2])
        return np.asarray(offsets.sum(1) if name == "corner" else offsets.max(1))

    def alone(self, members: Floats) -> Floats:
        """Score being the member that is farthest from all other things, and from its own kind."""
        gaps = np.where(self._at.others, self._at.gaps, 2 * self._radius)
        to_own_kind = np.where(members > members.max() / 2, gaps, 2 * self._radius).min(1)
        return self.nth((gaps.min(1) + 0.3 * to_own_kind) / 2, members)

    def grouped(self, members: Floats, count: int, is_line: bool) -> Floats:
        """Score being in a cluster of `count` members, or with 0 in a large one.

        With `is_line`, the thing must also be one of three that stand in line.
        """
        is_member, scores = members > members.max() / 3, np.zeros(len(members))
        for gap in _CLUSTER_GAPS:
            links = (self._at.gaps < gap) & is_member & is_member[:, None]
            clusters = connected_components(links, directed=False)[1]
            sizes = np.bincount(clusters)[clusters]
            fits = 0.15 ** np.abs(sizes - count) if count else np.square(sizes / sizes.max())
            scores += fits * (sizes > 1) / len(_CLUSTER_GAPS)
        if is_line and count != 2:
            trios = self._betweenness() * members[:, None, None] * members[:, None] * members
            scores = (scores + 0.2) * np.maximum(trios.max((1, 2)), trios.max((0, 1))) / 1.2
        return np.asarray(scores / max(scores.max(), 0.25))

    def between(self, anchors: Sequence[Floats]) -> Floats:
        """Score standing on the way from a thing of the first anchor to one of the last."""
        return np.asarray((self._betweenness() * anchors[0][:, None] * anchors[-1]).max((1, 2)))

    def among(self, anchor: Floats) -> Floats:
        """Score having things of the anchor close by on every side."""
        at = self._at
        pulls = anchor * at.others * self._nearness()
        ways = (at.centers - at.centers[:, None]) / (at.distances[..., None] + 1e-6)
        lopsided = np.linalg.norm((pulls[..., None] * ways).sum(1), axis=1)
        surrounded = np.square(pulls.sum(1) - lopsided) / (pulls.sum(1) + 1e-6)
        return np.asarray(np.square(surrounded / max(surrounded.max(), 0.3)))

    def holds(
        self, relation: str, members: Floats, anchor: Floats, rank: int, is_turned: bool
    ) -> Floats:
        """[i, a]: how surely a is the anchor and candidate i stands in the relation to it.

        Args:
            relation: One of `relations.RELATIONS` that two things can be in.
            members: The things among which one is the `closest`, or the farthest `apart`.
            anchor: The chance that each candidate is the landmark.
            rank: How many members are closer still, or farther.
            is_turned: Whether it is seen from across the table.
        """
        at = self._at
        if relation == "touching":
            free = at.clearances + (at.distances - 1).clip(0) / 4
            holds = 1 / (1 + (free / self._soft.touch) ** 4)
        elif relation in ("beside", "closest", "apart"):
            holds, sign = np.zeros_like(at.gaps), 1 if relation == "apart" else -1
            for each in np.flatnonzero(anchor > anchor.max() / 50):
                holds[:, each] = self.nth(sign * at.gaps[each], members * at.others[each], rank)
            if relation == "apart":  # Away from several things is away from the nearest of them.
                gaps = np.where(anchor * at.others > anchor.max() / 2, at.gaps, 2 * self._radius)
                holds = self.nth(gaps.min(1), members * (1 - anchor / 2), rank)[:, None]
            else:
                nearness = self._nearness()
                holds = (
                    0.85 * holds + 0.15 * nearness if relation == "beside" else holds
                ) * nearness
                best = (holds * members[:, None] * anchor * at.others).max()
                holds = (holds / np.clip(best, 0.05, 1)).clip(max=1)
        elif relation in ("on", "under"):
            holds = self._stacked(relation == "on")
        else:
            holds = self._towards(_AXES[relation], is_turned)
            if relation in ("above", "below"):
                holds = np.maximum(holds, self._stacked(relation == "above") * self._nearness())
        return np.asarray(holds * anchor * at.others)

    def _towards(self, name: str, is_turned: bool) -> Floats:
        values = self._at.axis(name, is_turned)
        lead = values[:, None] - values
        if name in ("big", "small"):
            return np.asarray(expit(lead / 0.05 - 1))
        aside = self._at.offsets[..., 1 if name in ("left", "right") else 0]
        in_line = np.exp(-np.square(np.arctan2(aside, np.abs(lead)) / self._soft.cone_rad))
        fading = np.exp(-self._at.gaps / self._soft.reach)
        return np.asarray(expit(lead / 0.08 - 1) * in_line * fading)

    def _stacked(self, is_on_top: bool) -> Floats:
        heights = self._at.axes["base"] * (1 if is_on_top else -1)
        in_line = expit((1 - (self._at.offsets / self._at.reaches)[..., :-1].max(2)) / 0.1)
        fading = np.exp(-self._at.clearances / self._soft.reach)
        return np.asarray(expit((heights[:, None] - heights) / 0.05 - 2) * in_line * fading)

    def _nearness(self) -> Floats:
        return np.asarray(1 / (1 + np.square(self._at.gaps / self._soft.beside)))

    def _betweenness(self) -> Floats:
        """[i, a, b]: near 1 if the way from a to b is short and leads past i."""
        span = self._at.gaps / (2 * self._soft.reach)
        return np.asarray(np.exp(-self._at.detours / self._soft.detour - span))

    def _before(self, values: Floats, members: Floats) -> Floats:
        """[i, j]: the chance that j is a member and has a higher value than i."""
        is_higher = expit((values - values[:, None]) / self._soft.tie)
        return np.asarray(is_higher * members * self._at.others)

    def _from_centre(self) -> Floats:
        centers = self._at.centers
        return np.asarray(centers - (centers.max(0) + centers.min(0)) / 2)

    @property
    def _radius(self) -> float:
        return float(self._at.distances.max() / 2 + 1e-6)


def _count_distribution(chances: Floats) -> Floats:
    """[i, k]: the chance that exactly k of the independent events in row i happen."""
    counts = np.zeros_like(chances)
    counts[:, 0] = 1
    for chance in chances.T[chances.max(0) > 1e-4, :, None]:
        moved = counts * chance
        counts -= moved
        counts[:, 1:] += moved[:, :-1]
    return counts
