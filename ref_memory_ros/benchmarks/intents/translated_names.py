"""Scores whether a name that was taught in one language is found in another.

The names are model-written, in groups of four that could lie on one table. Two of each group are of
one kind, as "the tea mug" and "the coffee mug" are.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import groupby, permutations

from pydantic import BaseModel, ConfigDict

from ref_memory_ros.benchmarks.intents.written_sets import FOLDER
from ref_memory_ros.grounding.translated_names import Translation
from ref_memory_ros.io.json_lines import read_json_lines
from ref_memory_ros.language.catalogue import LANGUAGES


class TranslatedName(BaseModel):
    """One name, with a field for its wording in each language."""

    model_config = ConfigDict(extra="allow")
    group: int


def read_names() -> list[TranslatedName]:
    """The names of the even groups. The thresholds were chosen on the odd ones."""
    names = read_json_lines(FOLDER / "translated_names.jsonl", TranslatedName)
    return [each for each in names if each.group % 2 == 0]


def score_names(
    names: Sequence[TranslatedName], find: Callable[[str, str, Collection[str]], Translation | None]
) -> dict[str, float]:
    """Ask for each name in each other language, with its group taught and with it left out.

    Args:
        names: The names, with those of one group together.
        find: Takes the words, their language and the taught names, and gives the name meant.

    Returns:
        The shares that were `found` outright, `offered` in a question or found, and `wrong`; and
        `absent_wrong` for a name that was left out.
    """
    counts = Counter[str]()
    for _, members in groupby(names, lambda each: each.group):
        group = [*members]
        for taught_in, asked_in in permutations(LANGUAGES, 2):
            taught = [getattr(each, taught_in) for each in group]
            for name, asked in zip(taught, (getattr(it, asked_in) for it in group), strict=True):
                got, is_sure = find(asked, asked_in, taught) or (None, False)
                _, is_taken = find(asked, asked_in, set(taught) - {name}) or (None, False)
                counts.update(requests=1, offered=got == name, absent_wrong=is_taken)
                counts["found" if got == name else "wrong"] += is_sure
    keys = "found", "offered", "wrong", "absent_wrong"
    return {key: counts[key] / counts["requests"] for key in keys}
