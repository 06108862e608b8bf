"""Parses an English referring expression into a `Mention`."""

import re
from functools import lru_cache

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.text import clean, word_set, words
from ref_memory_ros.language.references.inflection import singular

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


def read_mention(text: str, speaker: str = "") -> Mention:
    """`parse_mention` without its cache, for a text that will not come again soon."""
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
    shared_form = re.sub(r"^my\b", lambda _: f"{owner}'s" if owner else "my", phrase)
    return Mention(text, phrase, owner, key, content, rest != lowered, shared_form)


_read_cached = lru_cache(maxsize=4096)(read_mention)


def parse_mention(text: str, speaker: str = "") -> Mention:
    """Parse a referring expression, in which "my" stands for `speaker`.

    The result is cached. The speaker matters only to "my", so any other text is parsed once for all
    speakers.

    Raises:
        InputError: The text is no string, or is too long (LimitError).
    """
    mention = _read_cached(text)
    return _read_cached(text, speaker) if speaker and mention.owner == "" else mention
