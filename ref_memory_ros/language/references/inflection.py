"""English word endings."""

import re

_PLURAL_ENDING = re.compile(r"(?<=ss|sh|ch)es$|(?<=x)es$|(?<=\w\w[^s'])s$")


def singular(word: str) -> str:
    """Enough of a stem that "boxes" meets "box". Both sides of a comparison go through it."""
    return _PLURAL_ENDING.sub("", word) if word.endswith("s") else word
