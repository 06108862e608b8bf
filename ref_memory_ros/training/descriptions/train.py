"""Makes the weights of the tagger that reads descriptions."""

import random
from collections.abc import Sequence

from ref_memory_ros.benchmarks.common.episodes import Episode
from ref_memory_ros.core.text import word_set, words
from ref_memory_ros.grounding.scores.glossary_words import COLOURS, THINGS
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.language.references.mentions import read_mention
from ref_memory_ros.models.encoders.multilingual import MultilingualEncoder
from ref_memory_ros.training.descriptions.grammar import Grammar
from ref_memory_ros.training.tagger import LabelledText, fit_tagger
from ref_memory_ros.training.tagger_network import TaggerNetwork

_SHARES = {"en": 9, "it": 2, "de": 2, "es": 2, "fr": 2, "zh": 2}
_EPOCHS, _HIDDEN, _MOST_WORDS = 6, 112, 10
# A real expression with one of these may say where its thing is, and so has no known labels.
_PLACE_WORDS = word_set(
    """
    left right leftmost rightmost middle center centre central mid front back rear top bottom upper
    lower lowest highest near nearest nearer close closer closest far farther farthest further
    furthest next beside by behind between above below under underneath beneath over on corner edge
    end side row first second third fourth fifth last 1st 2nd 3rd 4th big bigger biggest large
    larger largest small smaller smallest little tiny tall taller tallest short shorter shortest not
    foreground background clock oclock alone touching against us you click pick from
    """
)


def examples(texts: Sequence[Episode], count: int, seed: int) -> list[LabelledText]:
    """Generate `count` labelled descriptions, nearly half of them in English.

    Args:
        texts: Episodes whose expressions without a word of place serve as words for looks.
        count: How many to make.
        seed: Seeds the choices.
    """
    said = (read_mention(turn.text).phrase for episode in texts for turn in episode.turns)
    plain = [
        each
        for each in said
        if 0 < len(words(each)) <= _MOST_WORDS and _PLACE_WORDS.isdisjoint(words(each))
    ]
    lists = {"en": {"kind": THINGS, "colour": COLOURS + COLOURS[1:5], "phrase": plain or THINGS}}
    for language in _SHARES.keys() - {"en"}:
        known = catalogue(language)
        lists[language] = {
            "kind": [form for noun in known.kinds.values() for form in noun.forms[:2]],
            "colour": [form for forms in known.colours.values() for form in forms],
        }
    grammars, dice = [Grammar(each, lists[each]) for each in _SHARES], random.Random(seed)
    return [each.draw(dice) for each in dice.choices(grammars, list(_SHARES.values()), k=count)]


def fit_descriptions(
    texts: Sequence[Episode], encoder: MultilingualEncoder, count: int, seed: int
) -> TaggerNetwork:
    """Train the tagger on `count` descriptions from `examples`."""
    return fit_tagger(examples(texts, count, seed), encoder, _EPOCHS, seed, _HIDDEN)
