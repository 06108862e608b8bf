"""A mention: the words that pick out one object, and whose name for it they are."""

import re
from collections.abc import Sized
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.text import clean, singular, word_set, words

# What people put before a description when they chat about things they see.
_LEAD_IN = re.compile(
    r"^(?:(?:ok|okay|yes|yeah|yep|yup|nope|no(?=[,.!]| i | to )|and|also|so|hi|hello|um|uh|well"
    r"|please|then|oh|hmm+|i think)\b[\s,.!]*)*"
    r"(?:(?:(?:do|did) (?:you|u) (?:also |still )?(?:have|see|get)|(?:you|u) (?:have|got)"
    r"|i(?:'ve| have| do| don'?t| do not| also| still| just| only)* (?:have|see|got)"
    r"|(?:how|what) about|is there|there is|there's|it's|it is"
    r"|my (?:\w+ )?(?:one|picture|pic|photo|image) (?:is|has))\b\s*)?"
    r"(?:(?:a |an |the |another )?(?:one|picture|pic|photo|image) of\b\s*)?"
)
_FILLERS = word_set("the a an this that my our mine please one thing object item it")
_MARK = re.compile(r"(?:(?<=\w\W)\W?[ai]|(?<![\w'])\w\w?(?=[+#-]))(?P<sign>[+#-]*)[])']?$")
_FUNCTION_WORDS = word_set(
    "of for with in on at to and or by from as is are was has have had i you it's its his her "
    "their them they there which who that's me we do don't too also again yes yeah ok okay some "
    "like kind sort very use used"
)


@dataclass(frozen=True)
class Mention:
    text: str
    """As it was said."""
    phrase: str
    """Lower case, without lead-in or closing punctuation: what the encoders get."""
    owner: str | None
    """Who "my" or "Bob's" stands for; "" is the anonymous speaker. None if it is nobody's."""
    key: tuple[str, ...]
    """Equal for two wordings of one name, such as "The MUG!" and "mug"."""
    content: frozenset[str]
    """The words that describe."""
    has_lead_in: bool

    @property
    def is_pronoun(self) -> bool:
        """ "It" or "that one": it points back in the conversation and names nothing."""
        return not self.content and self.owner is None

    @property
    def shared_form(self) -> str:
        """The phrase as anyone could say it: Ana's "my mug" is "ana's mug"."""
        return re.sub(r"^my\b", lambda _: f"{self.owner}'s" if self.owner else "my", self.phrase)

    def same_name(self, other: "Mention") -> bool:
        return self.key == other.key and self.owner == other.owner


def read_mention(text: str, speaker: str = "") -> Mention:
    """`parse_mention`, for a text that will not come again soon."""
    text = clean(text)
    lowered = text.lower()
    rest = _LEAD_IN.sub("", lowered, count=1)
    phrase = (rest if words(rest) else lowered).strip(' .,!?;:"')
    said = words(phrase)
    if said[:1] == ["the"]:
        said = said[1:]
    owner = None
    if said[:1] in (["my"], ["mine"]) or said[-2:] == ["of", "mine"]:
        owner = clean(speaker).casefold()
    elif said and said[0].endswith("'s") and said[0] not in _FUNCTION_WORDS:
        owner = said.pop(0).removesuffix("'s")
    # Nothing ends in an article, so "sample A" is not "sample". Nor is "type A+" "type A-".
    mark = _MARK.search(phrase)
    marks = (said.pop() + mark["sign"],) if mark and said else ()
    key = tuple(word for word in said if word not in _FILLERS)
    content = frozenset(singular(word) for word in key if word not in _FUNCTION_WORDS)
    key, content = key + marks, content.union(marks)
    return Mention(text, phrase, owner, key, content, has_lead_in=rest != lowered)


_remembered = lru_cache(maxsize=4096)(read_mention)


def parse_mention(text: str, speaker: str = "") -> Mention:
    """The speaker matters only to "my", so any other text is parsed once for all speakers."""
    mention = _remembered(text)
    return _remembered(text, speaker) if speaker and mention.owner == "" else mention


def marked_span(text: str, span: tuple[int, int] | None) -> str:
    """The part of a message that `span` marks, or all of it."""
    if not clean(text):
        raise InputError("The text is empty. Say which object is meant.")
    if span is None:
        return text
    is_pair = isinstance(span, Sized) and len(span) == 2
    is_pair = is_pair and all(isinstance(each, Integral) for each in span)
    if not is_pair or not 0 <= span[0] < span[1] <= len(text):
        raise InputError(
            f"span is (start, end) within the text's {len(text)} characters; got {span}."
        )
    return marked_span(text[span[0] : span[1]], None)
