"""English word endings."""

import re

_PLURAL_ENDING = re.compile(r"(?<=ss|sh|ch)es$|(?<=x)es$|(?<=\w\w[^s'])s$")


def singular(word: str) -> str:
    """Strip a plural ending from a lower-case word, so that "boxes" equals "box".

    The result may be no real word, so put both sides of a comparison through it.
    """
    return _PLURAL_ENDING.sub("", word) if word.endswith("s") else word
