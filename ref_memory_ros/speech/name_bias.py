"""Takes the names from a reading that was prompted with them, and takes nothing else from it."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ref_memory_ros.speech.written_words import find_words, folded_words, spoken_length

_ARTICLE_OR_OWNER = re.compile(
    r"^(?:(?:the|my|an?|\w+'s|il|lo|la|i|gli|le|un[aeo]?|mi[aeos]?|miei|de[mnr]|die|das"
    r"|m?eine?[mnr]?|el|l[aeo]s|mon|ma|mes) |l'|我的|[那这]个)+(?=\w)",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"\b(?:no|nope|not|never|cannot|dont|\w+n't|wait|leave|cancel|forget|except|without"
    r"|non|mai|niente|aspetta|lascia\w*|annulla|dimentica|tranne|senza"
    r"|nein|nee|nicht|nichts|kein\w*|nie|niemals|warte|lass\w*|vergiss|außer|ohne"
    r"|nunca|nada|ni|espera|deja\w*|cancela|olvida\w*|excepto|sin"
    r"|ne|n(?=')|pas|jamais|rien|attend(?:s|ez)|laisse\w*|annule\w*|oublie\w*|sauf|sans)\b"
    r"|[不别別没沒勿甭]|算了|取消|除了",
    re.IGNORECASE,
)
_MOST_EXTRA_LETTERS = 5
"""By how much the words that a name replaces may be longer than it. More would lose words."""


def says_name(text: str, name: str) -> bool:
    """Whether a text holds the words of a name, in a row.

    Ana says "my tea mug" for the name "ana's tea mug", so a leading article or owner may be
    missing.
    """
    return any(_places(folded_words(text), _forms(name)[-1]))


def count_refusals(text: str) -> int:
    """How many words such as "no", "don't" or "nicht" a text holds, in any of the languages."""
    return len(_REFUSAL.findall(text))


def with_names(plain: str, biased: str, names: Sequence[str]) -> str:
    """Put into one reading the names that another reading of the same sound has.

    A name replaces words only if both readings agree on the word before it and the word after it,
    and never a word such as "not". So the prompt can neither turn a refusal into a request, nor
    drop a clause, nor translate the sentence.

    Args:
        plain: The reading that knew no names.
        biased: The reading that had `names` in its prompt.
        names: The names that may be taken over.
    """
    for form in (form for name in names for form in _forms(name)):
        if not any(_places(folded_words(plain), form)):
            for start, end in _places(folded_words(biased), form):
                plain = _spliced(plain, biased, start, end)
    return plain


def _forms(name: str) -> list[list[str]]:
    """The words of a name, with and without its article or owner."""
    return [folded_words(each) for each in (name, _ARTICLE_OR_OWNER.sub("", name))]


def _places(said: list[str], name: list[str]) -> Iterator[tuple[int, int]]:
    for start in range(len(said) if name else 0):
        if said[start : start + len(name)] == name:
            yield start, start + len(name)


def _spliced(plain: str, biased: str, start: int, end: int) -> str:
    """`plain` with the words `start:end` of `biased` in their place, if that is safe."""
    ours, theirs = find_words(plain), find_words(biased)
    blocks = SequenceMatcher(None, folded_words(plain), folded_words(biased), autojunk=False)
    same = {-1: -1, len(theirs): len(ours)}
    for block in blocks.get_matching_blocks():
        same |= {block.b + step: block.a + step for step in range(block.size)}
    if start - 1 not in same or end not in same:
        return plain
    if not (replaced := ours[same[start - 1] + 1 : same[end]]):
        return plain
    left, right = replaced[0].start(), replaced[-1].end()
    name = biased[theirs[start].start() : theirs[end - 1].end()]
    if spoken_length(plain[left:right]) > spoken_length(name) + _MOST_EXTRA_LETTERS:
        return plain
    return plain if count_refusals(plain[left:right]) else plain[:left] + name + plain[right:]
