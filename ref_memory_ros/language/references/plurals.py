"""Mentions of several objects: "both mugs", "them", "the others"."""

import re
from dataclasses import dataclass
from typing import Literal

from ref_memory_ros.core.text import word_set, words
from ref_memory_ros.language.references.cues import describing_words
from ref_memory_ros.language.references.inflection import singular
from ref_memory_ros.language.references.mentions import parse_mention

_COUNTS = {"both": 2, "two": 2, "2": 2, "three": 3, "3": 3, "four": 4, "4": 4, "five": 5, "5": 5}
_PLURAL_WORDS = word_set("them they they're their these those ones others rest all everything")
_LEFT_OVER = word_set("other others rest remaining left last")
_ONE_THING = word_set("scissors pliers glasses headphones tongs tweezers yours hers his")
_AFTER_HEAD = re.compile(
    r"\b(?:with|without|of|in|on|at|by|from|that|which|who"
    r"|near|next to|behind|you|i|we|(?!remaining)\w{4,}ing)\b"
)


@dataclass(frozen=True)
class Plural:
    """A parsed mention of several objects.

    Attributes:
        source: Where its members come from: they are `described` ("the red mugs"), were `discussed`
            ("them"), are the `others` ("the rest"), or are `all` ("everything").
        count: How many there are, if it says so.
        phrase: What would be said of one member.
    """

    source: Literal["described", "discussed", "others", "all"]
    count: int | None
    phrase: str


def parse_plural(text: str) -> Plural | None:
    """Parse a mention of several things. None for one thing, such as "the one with two boats"."""
    phrase = re.sub(r"^(all|both|rest|the rest) of\b", r"\1", parse_mention(text).phrase)
    end = next((m.start() for m in _AFTER_HEAD.finditer(phrase) if m.start() > 4), len(phrase))
    head = words(phrase[:end])
    if not head or "one" in head or head[0] in ("a", "an", "another"):
        return None
    count = next((_COUNTS[word] for word in head if word in _COUNTS), None)
    noun = head[-1]
    has_plural_noun = singular(noun) != noun and noun not in _ONE_THING and noun[-2:] != "us"
    if not (has_plural_noun or noun in _COUNTS or noun in _PLURAL_WORDS):
        return None
    kept = [word for word in head if word not in {"the", *_COUNTS, *_PLURAL_WORDS} - {"ones"}]
    single = " ".join(["the", *kept[:-1], *map(singular, kept[-1:]), phrase[end:]]).strip()
    if describing_words(single) - _LEFT_OVER:
        return Plural("described", count, single)
    if not _LEFT_OVER.isdisjoint(head):
        return Plural("others", count, single)
    return Plural("all" if head[0] in ("all", "everything") else "discussed", count, single)
