"""The robot's own words for things, places and times."""

from collections.abc import Sequence
from dataclasses import dataclass

from ref_memory_ros.core.types import Box, Place
from ref_memory_ros.language.catalogue import Catalogue

_ORDINALS = ("second", "third", "fourth")


@dataclass(frozen=True)
class Traits:
    """What the robot can say of an object.

    Attributes:
        name: What people taught that it is called; empty if nothing.
        colour: Its colour, in English; empty if that is not clear.
        kind: What it is, in English; empty if that is not clear.
        place: Where it stands.
    """

    name: str
    colour: str
    kind: str
    place: Place


def call(traits: Traits, words: Catalogue) -> str:
    """The words for one object: its name, or else its colour and kind."""
    return traits.name or words.noun_phrase(traits.kind, traits.colour)


def tell_apart(things: Sequence[Traits], facing: bool, words: Catalogue) -> list[str]:
    """Words for each of up to five things that fit none of the others.

    With `facing`, left and front are those of someone who faces the camera.
    """
    calls = [call(thing, words) for thing in things]
    alike = [[t for t, c in zip(things, calls, strict=True) if c == own] for own in calls]
    return [
        own
        if len(like) == 1 and (thing.name or thing.kind)
        else _by_place(thing, like, facing, words)
        for thing, own, like in zip(things, calls, alike, strict=True)
    ]


def _by_place(thing: Traits, alike: Sequence[Traits], facing: bool, words: Catalogue) -> str:
    across = [(each.place.box[0] + each.place.box[2]) / 2 for each in alike]
    away = [-each.place.box[3] for each in alike]
    in_a_row = max(across) - min(across) >= (max(away) - min(away)) / 2
    values = across if in_a_row else away
    order = sorted(range(len(alike)), key=values.__getitem__, reverse=facing)
    rank = [alike[index] is thing for index in order].index(True)
    first, last = ("left", "right") if in_a_row else ("front", "back")
    what = words.noun_phrase(thing.kind, thing.colour)
    if len(alike) == 1:
        where = whereabouts(thing.place.box, thing.place.picture_size, facing, words)
        return words.say("thing_where", thing=what, where=where)
    if rank in (0, len(alike) - 1):
        return words.say("thing_where", thing=what, where=words.say(last if rank else first))
    noun, nth = words.noun_phrase(thing.kind, thing.colour, False), words.say(_ORDINALS[rank - 1])
    return words.say(f"nth_from_{first}", nth=nth, noun=noun, thing=what)


def whereabouts(box: Box, picture_size: tuple[int, int], facing: bool, words: Catalogue) -> str:
    """Which third of the view a box is in, such as "on the left". `facing` mirrors it."""
    share = (box[0] + box[2]) / 2 / picture_size[0]
    third = min(int(3 * (1 - share if facing else share)), 2)
    return words.say(("left", "middle", "right")[third])


def ago(seconds: float, words: Catalogue) -> str:
    """How long ago something was, such as "3 minutes ago"."""
    for unit, length_s in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if count := int(max(seconds, 0) // length_s):
            return words.say(f"{unit}{'s' * (count > 1)}_ago", count=count)
    return words.say("moment_ago")
