"""The robot's own words for things."""

from collections.abc import Sequence
from dataclasses import dataclass

from ref_memory_ros.core.types import Box, Place

_ORDINALS = ("second", "third", "fourth")


@dataclass(frozen=True)
class Traits:
    """What the robot can say of an object.

    Attributes:
        name: The newest name that it was taught; empty if it has none.
        colour: Its colour; empty if that is not clear.
        kind: The noun for it; empty if that is not clear.
        place: Where it stands.
    """

    name: str
    colour: str
    kind: str
    place: Place

    @property
    def noun(self) -> str:
        """Its colour and kind, as far as known: "red mug", "yellow one", "mug" or "one"."""
        colour = "" if self.colour == self.kind else self.colour
        return f"{colour} {self.kind or 'one'}".lstrip()


def call(traits: Traits) -> str:
    """The words for one object: its name or else, for example, "the red mug"."""
    return traits.name or f"the {traits.noun}"


def tell_apart(things: Sequence[Traits], facing: bool) -> list[str]:
    """Words for each of up to five things that fit none of the others, by place if need be.

    With `facing`, places are as seen from across the table.
    """
    calls = [call(thing) for thing in things]
    return [
        words
        if calls.count(words) == 1 and (thing.name or thing.kind)
        else _by_place(thing, [t for t, c in zip(things, calls, strict=True) if c == words], facing)
        for thing, words in zip(things, calls, strict=True)
    ]


def _by_place(thing: Traits, alike: Sequence[Traits], facing: bool) -> str:
    across = [(each.place.box[0] + each.place.box[2]) / 2 for each in alike]
    away = [-each.place.box[3] for each in alike]
    in_a_row = max(across) - min(across) >= (max(away) - min(away)) / 2
    values = across if in_a_row else away
    order = sorted(range(len(alike)), key=values.__getitem__, reverse=facing)
    rank = [alike[index] is thing for index in order].index(True)
    first, last = ("left", "right") if in_a_row else ("front", "back")
    what = thing.noun
    if len(alike) == 1:
        return f"the {what} {whereabouts(thing.place.box, thing.place.picture_size, facing)}"
    if rank in (0, len(alike) - 1):
        return f"the {what} {'on' if in_a_row else 'at'} the {last if rank else first}"
    return f"the {_ORDINALS[rank - 1]} {what} from the {first}"


def whereabouts(box: Box, picture_size: tuple[int, int], facing: bool) -> str:
    """Say which third of the picture a box is in, such as "on the left".

    `picture_size` is the width and height in pixels. With `facing`, left and right are exchanged.
    """
    share = (box[0] + box[2]) / 2 / picture_size[0]
    third = min(int(3 * (1 - share if facing else share)), 2)
    return ("on the left", "in the middle", "on the right")[third]


def ago(seconds: float) -> str:
    """Say how long ago something was, in its largest whole unit: "2 hours ago", "a moment ago"."""
    for unit, length_s in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if count := int(max(seconds, 0) // length_s):
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "a moment ago"
