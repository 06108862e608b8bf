"""Text as people type it, made comparable."""

import re
import unicodedata
from collections.abc import Sized
from numbers import Integral

from ref_memory_ros.core.errors import InputError, LimitError

MAX_CHARACTERS = 2000
_PLAIN = str.maketrans("\u2018\u2019\u02bc`\u201c\u201d", "''''\"\"")
# To `re` a vowel sign is no letter, which would make one word of many in Hindi or Thai.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
_LETTERS = rf"[^\W_]+(?:[{_MARKS}]+[^\W_]*)*"
_WORD = re.compile(rf"{_LETTERS}(?:'{_LETTERS})?")


def clean(text: str) -> str:
    """The text as one line in canonical Unicode, with plain quotes and no invisible characters.

    Raises:
        InputError: It is not a string.
        LimitError: It is longer than `MAX_CHARACTERS`, before or after cleaning.
    """
    if not isinstance(text, str):
        raise InputError(f"Expected text, got {type(text).__name__}.")
    # Ligatures grow when they are written out, and what is stored must be readable again.
    if len(text) > MAX_CHARACTERS or len(text := _tidy(text)) > MAX_CHARACTERS:
        raise LimitError(f"The text has {len(text)} characters; the limit is {MAX_CHARACTERS}.")
    return text


def clean_start(text: str) -> str:
    """Clean a text as `clean` does, but cut it off at `MAX_CHARACTERS` instead of refusing it."""
    return _tidy(text[:MAX_CHARACTERS])[:MAX_CHARACTERS].rstrip()


def _tidy(text: str) -> str:
    if text.isascii() and text.isprintable() and "`" not in text:
        return " ".join(text.split())
    line = " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).split())
    line = " ".join("".join(filter(str.isprintable, line)).split())
    # What an invisible character kept apart may now combine.
    return line if line == text else _tidy(line)


def words(text: str) -> list[str]:
    """Split a text into its words, in lower case. "Bob's" is one word."""
    return _WORD.findall(text.casefold())


def word_set(listed: str) -> frozenset[str]:
    """The set of the words in a string, where they are separated by white space."""
    return frozenset(listed.split())


def marked_span(text: str, span: tuple[int, int] | None) -> str:
    """The part of a message that `span` marks.

    Args:
        text: The message.
        span: Start and end in characters, as in a slice. None marks all of it.

    Raises:
        InputError: The span is not within the text, `clean` refuses the text, or the part is blank.
    """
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
