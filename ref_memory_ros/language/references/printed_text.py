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
    """The words for the thing itself, and those on it: "the can" and "fanta". Else the phrase."""
    found = next(filter(None, (form.fullmatch(phrase) for form in _FORMS)), None)
    return (found["thing"], found["print"]) if found else (phrase, "")
