"""The parts of a description: what a thing looks like, and where it stands among the others."""

from dataclasses import dataclass
from typing import Literal

Viewer = Literal["", "speaker", "robot"]
"""Whose left or front is meant: the speaker's for "my", the robot's for "your", or not said."""

SIZES = frozenset({"big", "small", "tall", "short", "bigger", "smaller"})
"""The orders and relations that hold wherever things stand."""
DIRECTIONS = frozenset({"left", "right", "near", "far", "top", "bottom"})
ORDERS = DIRECTIONS | {"middle", "corner", "edge", "big", "small", "tall", "short"}
GROUPINGS = frozenset({"alone", "group", "line"})
RELATIONS = frozenset(
    {"beside", "closest", "touching", "apart", "between", "among", "within", "not"}
    | {"left_of", "right_of", "in_front", "behind", "above", "below", "on", "under"}
    | {"bigger", "smaller"}
)


@dataclass(frozen=True)
class Order:
    """A place among the things of one kind, such as "on your left" or "second biggest".

    Attributes:
        name: One of `ORDERS`.
        extent: `most` for the very end ("leftmost"), `row` for a whole row or column at that end,
            and empty for a side ("on the left"). For the middle, `most` is the table's own.
        rank: How many things, or rows, come before it. -1 is the last.
        viewer: From whose side it is seen.
    """

    name: str
    extent: str = ""
    rank: int = 0
    viewer: Viewer = ""


@dataclass(frozen=True)
class Relation:
    """How a thing stands to others, such as "behind the box" or "not the red one".

    Attributes:
        name: One of `RELATIONS`.
        anchors: The other things: one, or two for "between the mug and the box".
        rank: How many come before it, as in "second closest to the box".
        viewer: From whose side it is seen.
    """

    name: str
    anchors: tuple["Description", ...]
    rank: int = 0
    viewer: Viewer = ""


@dataclass(frozen=True)
class Description:
    """The parts of a phrase such as "the second red mug from the left, not the big one".

    Attributes:
        head: The words for the looks of the thing itself, as they were said. It is empty for "the
            one on the left".
        looks: `head` in English if it is an everyday kind and colour, and otherwise `head`.
        phrase: All of the words.
        orders: Its places among the things that look like that.
        relations: How it stands to other things.
        grouping: One of `GROUPINGS` if it is by itself, in a cluster or in a row. Otherwise empty.
        count: How many things the words are about, as in "the two mugs"; 0 if they do not say.
        sureness: The tagger's chance for the word about which it was least sure.
    """

    head: str
    looks: str
    phrase: str
    orders: tuple[Order, ...] = ()
    relations: tuple[Relation, ...] = ()
    grouping: str = ""
    count: int = 0
    sureness: float = 1.0

    @property
    def is_plain(self) -> bool:
        """Whether it has only a head, with no order, relation or grouping."""
        return not (self.orders or self.relations or self.grouping)

    def parts(self) -> list["Description"]:
        """This description and every description inside it."""
        anchors = (anchor for relation in self.relations for anchor in relation.anchors)
        return [self, *(part for each in anchors for part in each.parts())]

    def terms(self) -> list[Order | Relation]:
        """Every order and relation in it, at any depth."""
        terms: list[Order | Relation] = []
        for part in self.parts():
            terms += [*part.orders, *part.relations]
        return terms

    @property
    def says_where(self) -> bool:
        """Whether what it means can change when things move. Sizes and "not red" cannot."""
        names = {term.name for term in self.terms()} - SIZES - {"not"}
        return bool(names) or any(part.grouping for part in self.parts())
