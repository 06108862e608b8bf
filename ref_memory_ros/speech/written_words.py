"""Splits a transcript into words that can be compared, in languages with and without spaces."""

import re

_HAN = "\u3400-\u9fff"
# "Ana's" and "don't" are one word, and "l'éponge" is two.
_WORD = re.compile(rf"[{_HAN}]|[^\W_{_HAN}]+(?:'[st]\b)?", re.IGNORECASE)
_CHARACTER = re.compile(f"[{_HAN}]")
_LETTERS_A_CHARACTER = 3


def find_words(text: str) -> list[re.Match[str]]:
    """The words of a text, with their places in it. Each Chinese character counts as a word."""
    return list(_WORD.finditer(text))


def folded_words(text: str) -> list[str]:
    """The words that `find_words` gives, in lower case."""
    return [word.casefold() for word in _WORD.findall(text)]


def is_chinese(word: str) -> bool:
    """Whether a word is a Chinese character."""
    return bool(_CHARACTER.match(word))


def spoken_length(text: str) -> int:
    """How long a text is to say, in letters. A Chinese character counts as three."""
    return sum(
        _LETTERS_A_CHARACTER if is_chinese(each) else len(each) for each in folded_words(text)
    )
