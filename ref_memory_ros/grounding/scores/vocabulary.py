"""Everyday kinds and colours.

A cosine between a picture and a phrase means little alone. These words give it a scale for the
fusion, and for photos. Things that a camera sees are judged by the glossary.
"""

from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.text import words
from ref_memory_ros.core.types import Floats
from ref_memory_ros.language.references.inflection import singular

_THINGS = words(
    """
    mug cup glass bottle can jar bowl plate pot pan kettle jug vase tray basket box carton bag tube
    lid spoon fork knife spatula sponge towel brush toothbrush soap ball block cube cylinder toy
    doll teddy dice book notebook paper card pen pencil marker eraser ruler scissors stapler tape
    hammer screwdriver wrench pliers drill clamp screw battery cable key wallet watch phone remote
    mouse keyboard laptop camera headphones lamp candle clock plant flower apple banana orange lemon
    pear peach strawberry tomato carrot broccoli potato egg bread sandwich pizza cake donut cookie
    shoe sock hat glove
    """
)
_NOT_FOR_PICKING = words(
    """
    food screen shirt backpack suitcase umbrella pillow person man woman child hand dog cat bird
    horse cow sheep elephant bear zebra giraffe car truck bus train motorcycle bicycle boat airplane
    chair couch bed table bench shelf fridge oven sink toilet door wall sign kitchen room street
    field
    """
)
KINDS = (*_THINGS, *_NOT_FOR_PICKING)
COLOURS = tuple(words("red orange yellow green blue purple pink brown black white grey"))
KIND_PROMPTS = tuple(f"the {kind}" for kind in KINDS)
COLOUR_PROMPTS = tuple(f"the {colour} object" for colour in COLOURS)

# What looks like the second may fairly be called the first.
_ALSO = {
    "mug": "cup",
    "cup": "glass cylinder pot",
    "can": "cylinder",
    "cylinder": "can tube",
    "box": "carton cube block",
    "carton": "box",
    "block": "cube box",
    "cube": "block box dice",
    "toy": "doll teddy",
    "book": "notebook",
    "pen": "marker",
}
# A mug will do for "the cup" at this cost in cosines, so a real cup comes first.
_MUG_FOR_CUP = 0.021
# With a greater shortfall, in kind and colour together, the words more likely mean something else.
_NEAR_MISS = 0.015
_KIND_ROWS = {
    singular(kind): [KINDS.index(each) for each in (kind, *words(_ALSO.get(kind, "")))]
    for kind in KINDS
}
_COLOUR_ROWS = {colour: [row] for row, colour in enumerate(COLOURS)}
_COLOUR_ROWS["gray"] = _COLOUR_ROWS["grey"]
_THING_WORDS = frozenset(map(singular, _THINGS))


def kinds_and_colours(mention: Mention) -> tuple[set[str], set[str]]:
    """The everyday kinds, and the colours, among a mention's words. "Orange" counts once."""
    kinds, colours = (
        set(mention.content) & _KIND_ROWS.keys(),
        set(mention.content) & _COLOUR_ROWS.keys(),
    )
    (colours if mention.phrase.endswith("orange") and len(kinds) == 1 else kinds).discard("orange")
    return kinds, colours


def says_only_kind_and_colour(mention: Mention) -> bool:
    """Whether a mention describes with nothing but colours and at most one everyday kind."""
    kinds, colours = kinds_and_colours(mention)
    return len(kinds) <= 1 and mention.content <= kinds | colours


def is_literal(mention: Mention) -> bool:
    """Whether it says only colours and a kind that can be picked: "the red mug", "the blue one".

    The vocabulary can then judge every word of it.
    """
    return says_only_kind_and_colour(mention) and kinds_and_colours(mention)[0] <= _THING_WORDS


def ends_in_a_thing(mention: Mention) -> bool:
    """Whether it is short and ends in a kind that can be picked, as "the striped mug" does."""
    return 0 < len(mention.key) <= 3 and singular(mention.key[-1]) in _THING_WORDS


def is_generic(mention: Mention) -> bool:
    """Whether it fits any such thing, as "the red mug" does, unlike "my mug" or "lucky mug"."""
    return mention.owner is None and says_only_kind_and_colour(mention)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The everyday kinds, colours and patterns, embedded beside pictures.

    In its methods, `looks` is picture embeddings, one a row, unless they say otherwise.

    Attributes:
        kinds: A row for each of `KIND_PROMPTS`.
        colours: A row for each of `COLOUR_PROMPTS`.
        patterns: The result of `patterns.embed_patterns`.
    """

    kinds: Floats
    colours: Floats
    patterns: Floats

    def best_kind_cosine(self, looks: Floats) -> Floats:
        """Each picture's cosine with its best kind: what a plain, true description would score."""
        return np.asarray((looks @ self.kinds.T).max(1))

    def mean_kind_cosine(self, looks: Floats) -> Floats:
        """Each picture's mean cosine with all kinds: what any words at all would score."""
        return np.asarray(looks @ self.kinds.mean(0))

    def blend(self, mention: Mention) -> Floats:
        """A rough embedding of the kinds and colours in a mention, which must have some."""
        kinds, colours = kinds_and_colours(mention)
        total = sum(self.kinds[_KIND_ROWS[word][0]] for word in sorted(kinds))
        total = total + sum(self.colours[_COLOUR_ROWS[word][0]] for word in sorted(colours))
        return np.asarray(total / np.linalg.norm(total))

    def is_near_miss(self, mention: Mention, looks: Floats) -> bool:
        """Whether other words fit one picture clearly better: a yellow cup, for "the lemon".

        `looks` is that picture's embedding alone.
        """
        return bool(self.shortfalls(mention, looks[None], mug_for_cup=0).sum() > _NEAR_MISS)

    def shortfalls(
        self, mention: Mention, looks: Floats, mug_for_cup: float = _MUG_FOR_CUP
    ) -> Floats:
        """How much better another kind, and another colour, fits each picture than any mentioned.

        `mug_for_cup` is the shortfall at which a mug passes for a "cup".

        Returns:
            Pictures x 2, in cosines. A column is 0 if the mention has no such word.
        """
        kinds, colours = kinds_and_colours(mention)
        kind_rows = [row for word in kinds for row in _KIND_ROWS[word]]
        colour_rows = [row for word in colours for row in _COLOUR_ROWS[word]]
        as_kinds = looks @ self.kinds.T
        kind = _shortfall(as_kinds, kind_rows)
        if "cup" in kinds:
            kind = np.minimum(kind, _shortfall(as_kinds, [KINDS.index("mug")]) + mug_for_cup)
        return np.column_stack([kind, _shortfall(looks @ self.colours.T, colour_rows)])


def _shortfall(cosines: Floats, rows: list[int]) -> Floats:
    return np.asarray(cosines.max(1) - cosines[:, rows].max(1) if rows else np.zeros(len(cosines)))
