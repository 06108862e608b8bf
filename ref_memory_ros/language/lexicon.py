"""Puts the everyday kinds and colours of the catalogues' languages into English."""

import re
from functools import cache

from ref_memory_ros.language.catalogue import catalogue

_ARTICLES = {
    "it": "il lo la i gli le l' un uno una un'",
    "de": "der die das den dem ein eine einen einem",
    "es": "el la los las un una",
    "fr": "le la les l' un une",
    "zh": "那个 这个 一个 的",
}


def in_english(text: str, language: str) -> str:
    """`text` in lower case, with each kind and colour that the catalogue knows in English.

    Articles are dropped, and all else stays where it is: "la tazza rossa di Ana" becomes
    "mug red di ana". An English text, or one whose `language` is empty, is only put in lower case.
    """
    if language not in _ARTICLES:
        return text.lower()
    pattern, english = _translations(language)
    return " ".join(pattern.sub(lambda found: f" {english[found[0]]} ", text.lower()).split())


@cache
def _translations(language: str) -> tuple[re.Pattern[str], dict[str, str]]:
    known, english = catalogue(language), dict.fromkeys(_ARTICLES[language].split(), "")
    entries = [*known.colours.items(), *((key, each.forms) for key, each in known.kinds.items())]
    # A word that several entries have goes to the one whose own word it is.
    for forms_taken in (slice(1), slice(None)):
        for key, forms in entries:
            for form in forms[forms_taken]:
                english.setdefault(form.lower(), key)
    words = "|".join(map(re.escape, sorted(english, key=len, reverse=True)))
    pattern = words if language == "zh" else rf"(?<!\w)(?:{words})(?:(?<=')|(?!\w))"
    return re.compile(pattern), english
