"""Finds what a description says is printed on a thing."""

import re

_WORDS = r"""["']?(?P<print>[^"]+?)["']?"""
_FORMS = [
    re.compile(rf"(?P<thing>.*?)\s*\b{form}")
    for form in (
        rf"(?:that has|with) (?:the (?:words?|name|text) )?{_WORDS} (?:written|printed)(?: on it)?",
        rf"(?:(?:that|which) (?:says|reads)|saying|label+ed|marked) {_WORDS}(?: on it)?",
        rf"with the (?:words?|name|text|label) {_WORDS}(?: on it)?",
    )
]


def split_print(phrase: str) -> tuple[str, str]:
    """Split a lower-case phrase into the words for the thing, and the words printed on it.

    "the can that says fanta" gives "the can" and "fanta". With no print, it gives the phrase and
    "".
    """
    found = next(filter(None, (form.fullmatch(phrase) for form in _FORMS)), None)
    return (found["thing"], found["print"]) if found else (phrase, "")
