"""Splits a phrase into what a thing looks like and where it stands among the others."""

import re
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Description:
    """The parts of a phrase such as "the second red mug from the left, not the big one".

    Attributes:
        head: What is left when place and comparison are taken out; empty for "the one".
        orders: Keys of ORDERS, such as "left" or "big". Two name a corner, as in "front left".
        rank: How many come before it in that order.
        relation: A key of RELATIONS, such as "beside" for "next to the box".
        anchors: The other things in that relation: one, or two for "between".
        excluded: What it is said not to be.
        phrase: All of the words.
    """

    head: str
    orders: tuple[str, ...] = ()
    rank: int = 0
    relation: str | None = None
    anchors: tuple["Description", ...] = ()
    excluded: "Description | None" = None
    phrase: str = ""

    @property
    def is_plain(self) -> bool:
        """Whether it has only a head, with no order, relation or exclusion."""
        return not (self.orders or self.relation or self.excluded)

    def parts(self) -> list["Description"]:
        """This description and every description inside it."""
        inner = [*self.anchors, *([self.excluded] if self.excluded else [])]
        return [self, *(part for each in inner for part in each.parts())]


ORDERS = {
    "left": r"left(?:[ -]?most|[ -]hand(?!ed))?(?!-handed)|9 o'? ?clock",
    "right": r"right(?:[ -]?most|[ -]hand(?!ed))?(?!-handed)|3 o'? ?clock",
    "middle": r"middle|cent(?:er|re|ral)",
    "near": r"near(?:est|er)?|close(?:st|r)|front(?:[ -]?most)?|foreground",
    "far": r"f[au]rthe(?:st|r)|far|back|rear|background|behind",
    "top": r"top(?:[ -]?most)?|upper(?:most)?|highest",
    "bottom": r"bottom(?:[ -]?most)?|lowe(?:r|st)",
    "big": r"big(?:ger|gest)?|large(?:r|st)?",
    "small": r"small(?:er|est)?|little|tin(?:y|ier|iest)",
    "tall": r"tall(?:er|est)?",
    "short": r"short(?:er|est)",
}
SIZE_ORDERS = frozenset({"big", "small", "tall", "short"})
RELATIONS = {
    "between": r"(?:in )?between",
    "left": r"(?:(?:to|on|at) the )?left(?: side)? of",
    "right": r"(?:(?:to|on|at) the )?right(?: side)? of",
    "near": r"in front of",
    "far": r"behind|(?:in|at the) back of",
    "top": r"on top of|atop|above|(?:stacked |sitting |standing |lying )?on",
    "bottom": r"under(?:neath)?|beneath|below",
    "big": r"(?:bigger|larger) than",
    "small": r"smaller than",
    "beside": r"next to|beside|by|(?:close|closer|closest|nearer|nearest) to|nearest|closest|near",
    "apart": r"(?:far|f[au]rthe(?:st|r))(?: away)? from",
}
_RANKS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "sixth": 5}
_RANKS |= {"1st": 0, "2nd": 1, "3rd": 2, "4th": 3, "5th": 4, "6th": 5}
_MAX_DEPTH = 3


def _any_of(patterns: dict[str, str]) -> str:
    return "|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items())


_ORDER = re.compile(
    r"\b(?:(?:on|in|at|to|from|towards?) )?(?:(?:the|my|your) )?"
    r"(?:(?:very|far|f[au]rthest) (?:(?:on|to) )?(?:the )?(?=left|right))?"
    rf"(?:{_any_of(ORDERS)})\b(?: (?:side|corner|end|away)\b)?"
)
_RELATION = re.compile(rf"(?:^| )(?:(?:that|which) is |that's )?(?:{_any_of(RELATIONS)}) ")
_RANK = re.compile(rf"\b({'|'.join(_RANKS)})\b")
_EXCLUSION = re.compile(
    r"(?:^|,? )(?:(?:but|and|that is|which is|that's) )?not (?=the |my |that |\w+'s )"
    r"|(?:^|,? )(?:other than|except(?: for)?|but(?= the | my )|without(?= the \w+ \w+$)"
    r"|(?:that|which) (?:isn't|is not)|that's not) "
)
# Neither the viewer nor the table is an object to stand next to.
_SETTING = re.compile(
    r" (?:to|from|of) (?:me|us|you|(?:the )?(?:camera|robot|pic|picture|photo|image|frame))\b"
    r"| (?:on|of|from|off) the (?:table|desk)\b|(?<=\bnear) (?:me|you)\b"
)
_NOT_A_PLACE = re.compile(r"\bright (?=next|beside|behind|by|in front|on top|under|there|here)")
_NON = re.compile(r"\bnon[- ](\w+) (\w+)$")
_EMPTY = re.compile(
    r"\b(?:the|a|an|that|which|is|that's|one|ones|(?:any|some)?thing|object|item|it|of|most)\b"
)
_BODY_PART = re.compile(r"\b(?:with|has|its|his|her|their)\b")


@lru_cache(maxsize=4096)
def parse_description(phrase: str, depth: int = 0) -> Description:
    """Split a `Mention.phrase` into its parts. Whatever is not understood stays in the head.

    `depth` counts the descriptions that this one lies inside, and limits the recursion.
    """
    rest = _NON.sub(r"\2, not the \1 one", _NOT_A_PLACE.sub("", _SETTING.sub("", phrase)))
    excluded, relation = None, None
    anchors: tuple[Description, ...] = ()
    if depth < _MAX_DEPTH:
        if found := _EXCLUSION.search(rest):
            excluded = parse_description(rest[found.end() :], depth + 1)
            rest = rest[: found.start()]
        rest, relation, anchors = _split_relation(rest, depth)
    orders = tuple(dict.fromkeys(str(found.lastgroup) for found in _own_orders(rest)))
    rank = 0
    if orders:
        for found in reversed(_own_orders(rest)):
            rest = f"{rest[: found.start()]} {rest[found.end() :]}"
        if counted := _RANK.search(rest):
            rank, rest = _RANKS[counted[1]], _RANK.sub("", rest)
    head = " ".join(rest.replace(",", " ").split()) if _EMPTY.sub("", rest).strip(" ,") else ""
    return Description(head, orders, rank, relation, anchors, excluded, phrase)


def _own_orders(phrase: str) -> list[re.Match[str]]:
    """Order words about the thing itself, unlike those of "the mug with a big handle on top"."""
    part = _BODY_PART.search(phrase)
    return [
        found
        for found in _ORDER.finditer(phrase)
        if not part
        or found.start() < part.start()
        or found.lastgroup in ("left", "right", "middle")
    ]


def _split_relation(phrase: str, depth: int) -> tuple[str, str | None, tuple[Description, ...]]:
    for found in _RELATION.finditer(phrase):
        before, after = phrase[: found.start()], phrase[found.end() :]
        sides = after.split(" and ", 1) if found.lastgroup == "between" else [after]
        anchors = tuple(parse_description(side, depth + 1) for side in sides)
        # "On the left" and "the nearest mug" only look like relations.
        is_adjective = before in ("", "the", "a", *_RANKS) and not after.startswith(("the ", "my "))
        is_adjective |= before.rpartition(" ")[2] in _RANKS and not after.startswith("the ")
        if not is_adjective and all(each.head or each.phrase.endswith("one") for each in anchors):
            return before, found.lastgroup, anchors
    return phrase, None, ()
