"""What the memory holds of the words that were said about an object."""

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

    It was `taught` by a correction or confirmation, `assumed` when the robot acted on it and
    nobody objected, or `denied` when that was corrected to another object.
    """

    object_id: int
    text: str
    speaker: str
    origin: Origin
    time_s: float
    layout: Layout | None = None
    """Set if the words say where it stood. They count only while things stand that way."""
    embeddings: Mapping[str, Floats] = field(default_factory=dict, repr=False, compare=False)
    id: int = 0
    """Later expressions have higher IDs."""

    @property
    def is_name(self) -> bool:
        """It was taught, and holds wherever the object stands."""
        return self.origin == "taught" and self.layout is None


@dataclass(frozen=True)
class ParsedExpression(Expression):
    """An expression together with this release's reading of its words, which is never stored."""

    mention: Mention = field(kw_only=True, repr=False, compare=False)
