"""Text as people type it, made comparable."""

import re
import unicodedata

from ref_memory_ros.core.errors import InputError, LimitError

MAX_CHARACTERS = 2000
_PLAIN = str.maketrans("\u2018\u2019\u02bc`\u201c\u201d", "''''\"\"")
# To `re` a vowel sign is no letter, which would make one word of many in Hindi or Thai.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
_LETTERS = rf"[^\W_]+(?:[{_MARKS}]+[^\W_]*)*"
_WORD = re.compile(rf"{_LETTERS}(?:'{_LETTERS})?")
_PLURAL_ENDING = re.compile(r"(?<=ss|sh|ch)es$|(?<=x)es$|(?<=\w\w[^s'])s$")


def clean(text: str) -> str:
    """One line in canonical Unicode, with plain quotes and no invisible characters."""
    if not isinstance(text, str):
        raise InputError(f"Expected text, got {type(text).__name__}.")
    # Ligatures grow when they are written out, and what is stored must be readable again.
    if len(text) > MAX_CHARACTERS or len(text := _tidy(text)) > MAX_CHARACTERS:
        raise LimitError(f"The text has {len(text)} characters; the limit is {MAX_CHARACTERS}.")
    return text


def clean_start(text: str) -> str:
    """As much of a text as the limit allows, cleaned."""
    return _tidy(text[:MAX_CHARACTERS])[:MAX_CHARACTERS].rstrip()


def _tidy(text: str) -> str:
    if text.isascii() and text.isprintable() and "`" not in text:
        return " ".join(text.split())
    line = " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).split())
    line = " ".join("".join(filter(str.isprintable, line)).split())
    # What an invisible character kept apart may now combine.
    return line if line == text else _tidy(line)


def words(text: str) -> list[str]:
    """The words in lower case; "Bob's" is one."""
    return _WORD.findall(text.casefold())


def word_set(listed: str) -> frozenset[str]:
    """A vocabulary, written as one string."""
    return frozenset(listed.split())


def singular(word: str) -> str:
    """Enough of a stem that "boxes" meets "box". Both sides of a comparison go through it."""
    return _PLURAL_ENDING.sub("", word) if word.endswith("s") else word
