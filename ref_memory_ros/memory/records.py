"""What the memory holds of the words that were said about an object."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import Box, Floats

Origin = Literal["taught", "assumed", "denied"]
Layout = Mapping[int, Box]
"""Where each candidate was in the picture, by object ID."""


@dataclass(frozen=True)
class Expression:
    """Something that was said of an object.

    Attributes:
        object_id: The object that it was said of.
        text: The words as they were said.
        speaker: Who said them; empty if that is not known.
        origin: `taught` by a correction, a confirmation or a naming; `assumed` when the robot acted
            on it and nobody objected; or `denied` when a person said that it is not this object.
        time_s: When it was stored, by the session's clock, which by default is Unix time.
        layout: Each candidate's box in pixels, by object ID, if the words say where the object
            stood. They then count only while things stand that way. Otherwise None.
        embeddings: The words as unit vectors, by the name of the model that made each.
        id: Its ID in the memory, which is higher for later expressions; 0 until it is stored.
    """

    object_id: int
    text: str
    speaker: str
    origin: Origin
    time_s: float
    layout: Layout | None = None
    embeddings: Mapping[str, Floats] = field(default_factory=dict, repr=False, compare=False)
    id: int = 0

    @property
    def is_name(self) -> bool:
        """Whether it is a name: it was taught, and holds wherever the object stands."""
        return self.origin == "taught" and self.layout is None


@dataclass(frozen=True)
class ParsedExpression(Expression):
    """An expression with `mention`, this release's parse of its words, which is never stored."""

    mention: Mention = field(kw_only=True, repr=False, compare=False)

    @property
    def written(self) -> str:
        """The words as anyone could say them, with the capitals that they were given."""
        return written_form(self.mention, self.speaker)


def written_form(mention: Mention, speaker: str) -> str:
    """`mention.shared_form` with its capitals: Ana's "my USB stick" is "Ana's USB stick"."""
    # A capital such as the Turkish dotted I is two characters in lower case.
    sources = [at for at, letter in enumerate(mention.text) for _ in letter.lower()]
    kept = sources[mention.text.lower().rfind(mention.phrase) :][: len(mention.phrase)]
    phrase = mention.text[kept[0] : kept[-1] + 1] if kept else ""
    if mention.shared_form != mention.phrase:
        return f"{speaker}'s{phrase[len('my') :]}"
    # This capital only began a sentence.
    return phrase.lower() if re.fullmatch(r"(The|An?|My) [a-z' -]+", phrase) else phrase
