"""Works a description out on the candidates, from its innermost landmark outwards.

Each thing in it starts as all that look right. Exclusions, sides of the table, groups and relations
then narrow those down, and an order chooses among what is left.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.scores.arrangement import OPPOSITES, Arrangement
from ref_memory_ros.grounding.scores.geometry import Geometry, Softness
from ref_memory_ros.language.references.relations import (
    DIRECTIONS,
    Description,
    Order,
    Relation,
)

_ACROSS = frozenset({"left", "right", "left_of", "right_of"})
_ALONG = frozenset({"near", "far", "in_front", "behind"})
# People name landmarks that they can see, so a poorer fit will do for one.
_LANDMARK_THERE = 0.3


class Looker(Protocol):
    """Judges the words for looks, which geometry cannot."""

    def fits(self, head: str) -> Floats:
        """Each candidate's fit to the words, from 0 to 1 for the best."""

    def landmark_fits(self, head: str) -> Floats:
        """The same, where the words are for a landmark."""

    def presence(self, head: str) -> float:
        """The chance that the words fit any candidate."""

    def named(self, phrase: str) -> Floats | None:
        """1 for each candidate that was taught this name. None if none was."""


@dataclass(frozen=True)
class Reading:
    """Which words are taken as seen from across the table.

    "Your left" never is. Nor is a bare near, far, front or back: people who face a robot mean its.

    Attributes:
        mine: "My left" and "closest to me".
        across: A bare left or right.
    """

    mine: bool = False
    across: bool = False

    def turns(self, term: Order | Relation) -> bool:
        """Whether this reading turns an order or a relation round."""
        if term.viewer:
            return self.mine and term.viewer == "speaker" and term.name in _ACROSS | _ALONG
        return self.across and term.name in _ACROSS


@dataclass(frozen=True, eq=False)
class Placement:
    """What geometry makes of a description.

    Attributes:
        scores: How well each candidate fits it, where the best has about 1.
        truth: How well the least true part of it holds of anything, from 0 to 1.
    """

    scores: Floats
    truth: float = 1.0

    def narrowed(self, holds: Floats, slip: float) -> "Placement":
        """The placement once one more thing is said, which `holds` of each candidate this well.

        If it holds of none, the ranking stays and `truth` falls.
        """
        truth = float((self.scores * holds).max() / max(self.scores.max(), 1e-9))
        scores = self.scores * (holds + slip)
        return Placement(scores / max(scores.max(), 1e-9), min(self.truth, truth))


class Executor:
    """Scores descriptions in one reading.

    Args:
        looker: Judges looks and names.
        arrangement: Where the candidates stand. With None, only exclusions can be worked out.
        softness: How loosely the words are taken.
        reading: From which side they are taken.
    """

    def __init__(
        self, looker: Looker, arrangement: Arrangement | None, softness: Softness, reading: Reading
    ) -> None:
        self._looker, self._arrangement, self._reading = looker, arrangement, reading
        self._geometry = Geometry(arrangement, softness) if arrangement else None
        self._slip = softness.slip

    def workable(self, description: Description) -> Description:
        """The description without what geometry cannot work out, such as "by the window"."""
        if self._arrangement is None:
            exclusions = (each for each in description.relations if each.name == "not")
            return replace(description, orders=(), relations=tuple(exclusions), grouping="")
        relations = (
            each
            for each in description.relations
            if each.name == "not" or all(map(self._is_there, each.anchors))
        )
        return replace(description, relations=tuple(relations))

    def place(self, description: Description, fits: Floats, is_set: bool = False) -> Placement:
        """Score the candidates for a description that is `workable`.

        Args:
            description: What is said of the thing.
            fits: How well each candidate fits its looks.
            is_set: Whether the words are about several things, as "the mugs on the left" are.
        """
        for relation in description.relations:
            if relation.name == "not":
                fits = fits * np.square(1 - self._excluded(relation.anchors[0], fits))
        found = Placement(fits, float(fits.max()))
        if self._geometry is None or self._arrangement is None:
            return found
        geometry, arrangement = self._geometry, self._arrangement
        relations = [each for each in description.relations if each.name != "not"]
        choosing, sides = _split_orders(description, is_set)

        def axis(order: Order) -> Floats:
            if order.name in ("corner", "edge"):
                return geometry.outwards(order.name)
            name = "far" if order.name == "middle" else order.name
            return arrangement.axis(name, self._reading.turns(order))

        # In "of the five mugs there, the middle one", the five are a group.
        if description.grouping in ("group", "line") or (description.count > 2 and not is_set):
            grouped = geometry.grouped(fits, description.count, description.grouping == "line")
            found = found.narrowed(grouped, self._slip)
        for order in sides:
            if order.extent == "row":
                rank = None if order.name == "middle" else order.rank
                found = found.narrowed(geometry.row(axis(order), fits, rank), self._slip)
            elif order not in choosing or relations or description.grouping:
                # All of a kind may be on one side, and one of them is still the one on the other.
                found = replace(found.narrowed(geometry.side(axis(order)), 0), truth=found.truth)
        # A superlative chooses among what the rest has left.
        for relation in sorted(relations, key=lambda each: each.name in ("closest", "apart")):
            found = found.narrowed(self._related(geometry, relation, found.scores), self._slip)
        if description.grouping == "alone":
            found = found.narrowed(geometry.alone(found.scores), self._slip)
        if directed := [axis(order) for order in choosing if order.name != "middle"]:
            rank = next((order.rank for order in choosing if order.rank), 0)
            count = max(description.count, 1) if is_set else 1
            chosen = geometry.nth(np.sum(directed, axis=0), found.scores, rank, count)
            return found.narrowed(chosen, self._slip)
        for order in choosing:
            middle = geometry.central if order.extent == "most" else geometry.middle
            found = found.narrowed(middle(found.scores), self._slip)
        return found

    def choose(self, description: Description, fits: Floats) -> Placement:
        """`place` for the thing that is asked for, which may be taken for one right beside it."""
        found = self.place(description, fits)
        is_simple = all(
            (isinstance(term, Order) and not term.rank) or term.name == "not"
            for term in description.terms()
        )
        if self._geometry is None or (is_simple and len(description.orders) < 2):
            return found
        mistaken = fits * self._geometry.mistakable(found.scores)
        return replace(found, scores=np.maximum(found.scores, mistaken))

    def _related(self, geometry: Geometry, relation: Relation, members: Floats) -> Floats:
        name, first = relation.name, relation.anchors[0]
        is_set = name in ("within", "among") or first.count > 1 or first.grouping == "group"
        anchors = [self._referent(each, is_set) for each in relation.anchors]
        if name == "between":
            return geometry.between(anchors)
        if name == "among":
            return geometry.among(anchors[0])
        if name == "within":
            if (members * anchors[0]).max() > 0.3:
                return anchors[0]
            name = "beside"  # "The red one in the group of blue ones".
        is_turned = self._reading.turns(relation)
        holds = np.sort(geometry.holds(name, members, anchors[0], relation.rank, is_turned), axis=1)
        return np.asarray(holds[:, -max(first.count, 1) :].mean(1))

    def _is_there(self, landmark: Description) -> bool:
        is_named = self._looker.named(landmark.phrase) is not None
        return is_named or self._looker.presence(landmark.looks) >= _LANDMARK_THERE

    def _referent(self, landmark: Description, is_set: bool) -> Floats:
        """How well each candidate fits as the landmark."""
        if (named := self._looker.named(landmark.phrase)) is not None:
            return named
        found = self.place(
            self.workable(landmark), self._looker.landmark_fits(landmark.looks), is_set
        )
        # The thing is not where it is said to be if its landmark is not.
        return np.asarray(found.scores * min(found.truth / 0.1 + self._slip, 1))

    def _excluded(self, other: Description, fits: Floats) -> Floats:
        """How far each candidate is ruled out: "not the red one" rules out all that is red."""
        if (named := self._looker.named(other.phrase)) is not None:
            return named
        looks = other.looks if self._arrangement or other.is_plain else other.phrase
        if self._looker.presence(looks) < 0.5:
            return np.zeros(len(fits))
        # In "the mug, not the left one", the left one is a mug.
        found = self.place(self.workable(other), self._looker.fits(looks) if looks else fits)
        return np.asarray(found.scores * min(found.truth / 0.1, 1))


def _split_orders(description: Description, is_set: bool) -> tuple[list[Order], list[Order]]:
    """The orders that choose one thing, and those that name a side or a row. One may do both."""
    orders: Sequence[Order] = description.orders
    sides = [
        each
        for each in orders
        if each.extent == "row" or (each.name in DIRECTIONS and not (each.extent or each.rank))
    ]
    choosing = [each for each in orders if each not in sides]
    if is_set and not description.count:
        return [], sides + [each for each in choosing if each.name in DIRECTIONS]
    if counted := [each for each in choosing if each.rank]:
        return counted, sides + [e for e in choosing if not e.rank and e.name in DIRECTIONS]
    if not choosing and not is_set:
        choosing = [each for each in sides if each.extent != "row"]
    # In "of those on the left, the right one", the later word chooses.
    last_on_axis = {OPPOSITES.get(each.name, each.name): each for each in choosing}
    return list(last_on_axis.values()), sides
