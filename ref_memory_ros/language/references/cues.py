"""What the form of a mention, and the words around it, say of how it refers."""

import re
from dataclasses import dataclass, fields
from functools import lru_cache

from ref_memory_ros.core.text import clean, word_set, words
from ref_memory_ros.language.references.inflection import singular
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.language.transcript import Span

_PRONOUNS = word_set("it its it's he him his he's she her she's they them their they're there")
_OTHER = word_set("other others another rest remaining else")
# They place a thing in the talk, or stand in for its noun, and say nothing of how it looks.
_EMPTY = (
    _PRONOUNS
    | _OTHER
    | word_set(
        "these those ones both all same last next previous former latter final mentioned "
        "mention said meant mean talking talked about were your yours u choice suggested "
        "suggestion suggest just earlier before"
    )
)
_EMPTY_STEMS = frozenset(map(singular, _EMPTY))
_THAT_GUY = re.compile(r"\b(?:that|this) guy\b", re.IGNORECASE)
_STAND_IN = re.compile(r"(?<!\bwith )(?<!\bhas )(?<!\bonly )\b(?:one|guy)\b")
_AGREES = re.compile(r"^\W*(?:y(?:es|ea|ep|up|a\b)|ok|sure|agree|i agree|exactly|true|right|ah|oh)")
_OBJECTS = re.compile(r"^\W*(?:no+|nope|nah|but|hm+|or|wait|actually)\b")
_CLARIFIES = re.compile(r"\b(?:mean|meant|talking|referring|same|is (?:it|that))\b")
_MOVES_ON = re.compile(r"\b(?:next|then|now|after|followed|second|third|last|about)\b")
_CONTRASTS = re.compile(r"\b(?:or|and|than|then|vs|over|before|after|between|to)\W*$")
_WARNS_OFF = re.compile(r"n't\b|\b(?:dont|not|no|never|stop|leave|avoid|ignore|cancel|forget)\b")
_NEGATES = re.compile(r"\b(?:not|no|than|instead of|unlike)\W*$")


@dataclass(frozen=True)
class Cues:
    """Signs of whether a mention goes on about an earlier object or turns to another.

    The link network was trained on the fields in this order.

    Attributes:
        points_back: It describes nothing: "he", "that one", "the one you mentioned".
        is_pronoun: It is a single pronoun.
        is_demonstrative: It starts with a word such as "that".
        is_indefinite: It starts with a word such as "a" or "another".
        is_fragment: It has no determiner, as when a detail is added: "with the red collar".
        says_other: One of its first words is like "other" or "rest".
        says_last: One of its first words is like "last" or "next".
        length: A third of the number of its describing words, and at most 2.
        agrees: The message opens with a word such as "yes".
        objects: The message opens with a word such as "no" or "but".
        asks: Its sentence is a question.
        clarifies: Its sentence has a word such as "mean" or "same".
        moves_on: Its sentence has a word such as "next" or "then".
        contrasts: It follows a word such as "or" or "than".
        negates: It follows a word such as "not" or "unlike".
        opens_sentence: No word comes before it in its sentence.
        is_whole_message: The message has no other words.
    """

    points_back: bool
    is_pronoun: bool
    is_demonstrative: bool
    is_indefinite: bool
    is_fragment: bool
    says_other: bool
    says_last: bool
    length: float
    agrees: bool
    objects: bool
    asks: bool
    clarifies: bool
    moves_on: bool
    contrasts: bool
    negates: bool
    opens_sentence: bool
    is_whole_message: bool

    def as_row(self) -> tuple[float, ...]:
        """The fields as `CUES` numbers, in their order."""
        return tuple(map(float, vars(self).values()))


CUES = len(fields(Cues))


@lru_cache(maxsize=1024)
def describing_words(mention: str) -> frozenset[str]:
    """The words of a mention, made singular, that say what a thing is or looks like."""
    return parse_mention(_THAT_GUY.sub("that one", mention)).content - _EMPTY_STEMS


def points_back(mention: str) -> bool:
    """Whether a mention has no description and no owner, as "it" and "the other one" have none."""
    return not describing_words(mention) and parse_mention(mention).owner in (None, "he", "she")


def needs_context(mention: str) -> bool:
    """Whether a mention points back, or has "one" in place of its noun."""
    return points_back(mention) or bool(_STAND_IN.search(mention.lower()))


def warns_off(message: str) -> bool:
    """Whether a message has a word such as "don't" or "leave".

    What is named in "don't touch the knife" must not become the next "it".
    """
    return bool(_WARNS_OFF.search(clean(message).lower()))


def with_kind(phrase: str, kind: str) -> str:
    """Put the noun `kind` for "one": among apples, "the shiny one" is "the shiny apple"."""
    return phrase if kind in map(singular, words(phrase)) else _STAND_IN.sub(kind, phrase, count=1)


def read_cues(text: str, span: Span) -> Cues:
    """Read the cues of the mention at `span` of the message `text`."""
    before, mention, after = (
        part.lower() for part in (text[: span[0]], text[span[0] : span[1]], text[span[1] :])
    )
    said = words(mention) or [""]
    lead, tail = re.split(r"[.!?]", before)[-1], re.split(r"(?<=[.!?])", after)[0]
    is_demonstrative = said[0] in ("that", "this", "these", "those")
    is_indefinite = said[0] in ("a", "an", "another", "one", "some")
    has_determiner = is_demonstrative or is_indefinite or said[0] in {"the", "my", *_PRONOUNS}
    return Cues(
        points_back=points_back(mention),
        is_pronoun=len(said) == 1 and said[0] in _PRONOUNS,
        is_demonstrative=is_demonstrative,
        is_indefinite=is_indefinite,
        is_fragment=not has_determiner,
        says_other=not _OTHER.isdisjoint(said[:3]),
        says_last=not {"last", "next", "final", "remaining"}.isdisjoint(said[:3]),
        length=min(len(describing_words(mention)), 6) / 3,
        agrees=bool(_AGREES.match(before)),
        objects=bool(_OBJECTS.match(before)),
        asks=tail.endswith("?"),
        clarifies=bool(_CLARIFIES.search(f"{lead} {tail}")),
        moves_on=bool(_MOVES_ON.search(f"{lead} {tail}")),
        contrasts=bool(_CONTRASTS.search(lead)),
        negates=bool(_NEGATES.search(lead)),
        opens_sentence=not words(lead),
        is_whole_message=not words(before + after),
    )
