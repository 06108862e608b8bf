"""All that the robot says, in each of its languages. The words are in `catalogues/`."""

from collections.abc import Sequence
from functools import cache, reduce
from pathlib import Path
from typing import Literal, NamedTuple

import yaml

LANGUAGES = ("en", "it", "de", "es", "fr", "zh")


class Noun(NamedTuple):
    """A kind of thing in one language.

    Attributes:
        gender: `m`, `f` or `n`, or `p` for a noun that has only a plural.
        article: Its definite article.
        forms: The noun, and then its plural and its other names.
    """

    gender: str
    article: str
    forms: Sequence[str]


class Catalogue:
    """The sentences and the words for things of one of `LANGUAGES`.

    Attributes:
        language: The language's code.
        replies: Each sentence or part of one, by its key, with its fields in braces.
        numbers: The value of each word for 1 to 20.
        colours: The forms of each of the glossary's colours: masculine, feminine and others.
        kinds: The noun for each of the glossary's things.
    """

    def __init__(self, language: str) -> None:
        file = Path(__file__).with_name("catalogues") / f"{language}.yaml"
        entries = yaml.safe_load(file.read_bytes())
        self.language = language
        self.replies: dict[str, str] = entries["replies"]
        self.numbers = {
            word: number
            for number, forms in enumerate(_listed(entries["numbers"]), 1)
            for word in forms.split("/")
        }
        self.colours = {key: _listed(forms) for key, forms in entries["colours"].items()}
        kinds = {key: _listed(entry) for key, entry in entries["kinds"].items()}
        self.kinds = {key: Noun(gender, the, forms) for key, (gender, the, *forms) in kinds.items()}

    def say(self, key: str, **fields: object) -> str:
        """The reply with this key, with its fields filled in."""
        return self.replies[key].format(**fields)

    def sentences(self, *sentences: str) -> str:
        """These sentences, one after another. Empty ones are left out."""
        spoken = [each for each in sentences if each] or [""]
        return reduce(lambda first, last: self.say("sentences", first=first, last=last), spoken)

    def series(self, items: Sequence[str], joint: Literal["and", "or"]) -> str:
        """One or more items, as in "A, B or C"."""
        *others, last = items
        return self.say(joint, first=self.say("comma").join(others), last=last) if others else last

    def noun_phrase(self, kind: str, colour: str = "", has_article: bool = True) -> str:
        """The words for a thing of this English kind and colour, either of which may be empty."""
        noun = self.kinds.get(kind or "one", Noun("n", "the", [kind]))
        adjective = self.colours.get(colour, [colour] * 2)[noun.gender == "f"]
        adjective = "" if colour == kind or noun.gender == "p" else adjective
        article = noun.article if has_article else ""
        phrase = self.say("noun_phrase", article=article, colour=adjective, kind=noun.forms[0])
        return " ".join(phrase.split()).replace("' ", "'")


@cache
def catalogue(language: str = "en") -> Catalogue:
    """The catalogue of one of `LANGUAGES`, which is read once."""
    return Catalogue(language)


def _listed(text: str) -> list[str]:
    return [each.strip() for each in text.split(",")]
