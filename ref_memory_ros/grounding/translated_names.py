"""Finds the taught name that some words in another language stand for."""

from collections.abc import Callable, Collection
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.mention import Mention
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.language.lexicon import in_english
from ref_memory_ros.language.references.mentions import parse_mention

# Words may translate a name from the first similarity on, and surely do from the second. They were
# chosen on the odd groups of the benchmark's names, for 20% and 2% of absent names to pass.
_POSSIBLE, _SURE = 0.79, 0.87
_MARGIN = 0.01
_WEIGHTS = 1, 3  # Of the sentence encoder and the caption encoder.


class Translation(NamedTuple):
    """A taught name that some words may stand for, and whether that is sure enough to act on."""

    name: str
    is_sure: bool


class NameTranslator:
    """Compares words with taught names across languages.

    Args:
        language_of: Tells the language of a name.
        models: Gives the multilingual sentence encoder, and SigLIP2's, which is multilingual too.
    """

    def __init__(self, language_of: Callable[[str], str], models: ModelSet) -> None:
        self._language_of = lru_cache(maxsize=4096)(language_of)
        self._encoders = TextVectors(models.multilingual()), TextVectors(models.foreign_captions())

    def taught_form(
        self, mention: Mention, language: str, names: Collection[str]
    ) -> Translation | None:
        """The one of `names` that `mention`, which is in `language`, translates.

        `names` are as anyone could say them, such as "ana's mug". It gives None if none comes
        close, and also if the words are a taught name as they stand.
        """
        taught = {name: parse_mention(name) for name in sorted(names)}
        if not mention.content or any(each.content == mention.content for each in taught.values()):
            return None
        asked = _without_owner(mention), language
        rivals = {
            name: (_without_owner(each), self._language_of(_without_owner(each)))
            for name, each in taught.items()
            if _owner(mention) in (None, _owner(each)) and each.content
        }
        if all(own == language == "en" for _, own in rivals.values()):
            return None
        scored = sorted((self._similarity(asked, each), name) for name, each in rivals.items())
        best, name = scored.pop()
        is_same_owner = _owner(mention) == _owner(taught[name])
        is_sure = (
            is_same_owner and best >= _SURE and all(best - other >= _MARGIN for other, _ in scored)
        )
        # Within one language, the ranker's own memory judges a rewording.
        is_translation = best >= 1 or (best >= _POSSIBLE and rivals[name][1] != language)
        return Translation(name, is_sure) if is_translation else None

    def _similarity(self, first: tuple[str, str], second: tuple[str, str]) -> float:
        """Of two pairs of words and their language. It is 1 only for the same everyday words."""
        own, theirs = (parse_mention(in_english(*each)).content for each in (first, second))
        if own == theirs:
            return 1.0
        cosines = [each.of(first[0]) @ each.of(second[0]) for each in self._encoders]
        return min(float(np.average(cosines, weights=_WEIGHTS)), 0.999)


def _owner(mention: Mention) -> str | None:
    """The owner if that is a person: "the dog's" is translated like any other word."""
    return None if mention.phrase.startswith("the ") else mention.owner


def _without_owner(mention: Mention) -> str:
    return mention.phrase if _owner(mention) is None else mention.phrase.partition(" ")[2]
