"""Phrases like those that the text tower is given."""

import random
from collections.abc import Sequence

from ref_memory_ros.grounding.scores.glossary_words import COLOURS, NOUNS

_OPENINGS = "", "", "the ", "my "


def phrases(expressions: Sequence[str], seed: int) -> list[str]:
    """People's `expressions`, shuffled, with everyday things in colours as every third."""
    dice = random.Random(seed)
    things = [
        dice.choice(_OPENINGS)
        + dice.choice(COLOURS) * (dice.random() < 0.6)
        + " "
        + dice.choice(NOUNS)
        for _ in range(len(expressions) // 2)
    ]
    mixed = [" ".join(each.split()) for each in (*expressions, *things)]
    return list(dict.fromkeys(dice.sample(mixed, len(mixed))))
