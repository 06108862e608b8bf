"""Judges stripes, dots and checks.

Against a whole phrase, a checked mug scores about as well for "the striped mug" as a striped one.
Against the patterns alone, the two are far apart.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from ref_memory_ros.core.interfaces import TextEncoder
from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.text import word_set, words
from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.scores.vocabulary import is_literal, kinds_and_colours
from ref_memory_ros.language.references.inflection import singular

# Each pattern's prompt, and people's words for it. Plain is there only as a rival.
_PATTERNS = {
    "of one plain colour": word_set(""),
    "with stripes": word_set("striped stripy stripey stripe"),
    "with polka dots": word_set("dotted dotty spotted spotty polka dot spot"),
    "with a checkerboard pattern": word_set("checkered chequered checked checkerboard"),
}
_ANY_THING = word_set("one thing object")
_NOUNS = words("mug can box ball object")
# All in cosines. Thin stripes on a small crop look nearly plain.
_PLAIN_HANDICAP = 0.012
_EVEN_SHORTFALL, _BLUR = 0.01, 0.003


def embed_patterns(captions: TextEncoder) -> Floats:
    """Embed plain, stripes, dots and checks with the caption encoder, as one unit vector a row."""
    prompts = ([f"a {noun} {pattern}" for noun in _NOUNS] for pattern in _PATTERNS)
    rows = np.array([captions.embed(each).mean(0) for each in prompts])
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def has_pattern(mention: Mention, looks: Floats, patterns: Floats) -> Floats | None:
    """The chance that each thing has the pattern that a mention gives its thing.

    Args:
        mention: The words, such as "the striped blue mug".
        looks: The things' picture embeddings, one a row.
        patterns: The result of `embed_patterns`.

    Returns:
        A probability for each thing. None unless the words are a pattern, and otherwise only a kind
        and colours. In "a white spot", the spot is the thing.
    """
    for row, said in enumerate(_PATTERNS.values()):
        rest = replace(mention, content=mention.content - said)
        if mention.content & said and is_literal(rest) and _names_a_thing(rest):
            cosines = looks @ patterns.T
            cosines[:, 0] -= _PLAIN_HANDICAP
            shortfall = cosines.max(1) - cosines[:, row]
            return np.asarray(expit((_EVEN_SHORTFALL - shortfall) / _BLUR))
    return None


def without_pattern(phrase: str) -> str:
    """The phrase less its words for a pattern: "the blue mug" for "the blue mug with stripes"."""
    said = frozenset({"with"}).union(*_PATTERNS.values())
    return " ".join(word for word in words(phrase) if singular(word) not in said)


def _names_a_thing(mention: Mention) -> bool:
    return bool(kinds_and_colours(mention)[0] or _ANY_THING.intersection(words(mention.phrase)))
