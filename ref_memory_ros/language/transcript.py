"""A mention in its dialogue, and how that is written out for a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Protocol

Span = tuple[int, int]
"""The start and end of a mention in its message, in characters."""
WINDOWS = (3, 7)
"""The context windows of Willemsen et al. 2023, in earlier messages."""

# In characters. They bound the time that a model spends on one mention.
_LINE_LIMIT = 240
_MARGIN_LIMIT = 200


@dataclass(frozen=True)
class Line:
    """One message of a dialogue, and who said it."""

    speaker: str
    text: str


@dataclass(frozen=True)
class Excerpt:
    """A message with one mention marked, and the messages before it.

    Attributes:
        earlier: The messages before it, oldest first.
        line: The message.
        span: Where the mention is in it.
        kind: The noun for the things that are talked about. It stands in for the paper's task text.
    """

    earlier: Sequence[Line]
    line: Line
    span: Span
    kind: str = "one"

    @property
    def mention(self) -> str:
        """The marked words."""
        return self.line.text[self.span[0] : self.span[1]]

    def prompt(self) -> str:
        """Write it out as the describer's prompt, with the mention between >> and <<.

        Speakers become letters, so that no name can turn up in a description. Long lines are cut.
        """
        text, (start, end) = self.line.text, self.span
        marked = (
            f"{text[:start][-_MARGIN_LIMIT:]}>> {self.mention[:_LINE_LIMIT]} <<"
            f"{text[end:][:_MARGIN_LIMIT]}"
        )
        lines = [(each.speaker, each.text[:_LINE_LIMIT]) for each in self.earlier]
        lines.append((self.line.speaker, marked))
        letters = dict(zip(dict.fromkeys(who for who, _ in lines), ascii_uppercase, strict=False))
        said = "\n".join(f"{letters.get(who, 'Z')}: {words.strip()}" for who, words in lines)
        return f"Topic: {self.kind}\n{said}\n{self.mention[:_LINE_LIMIT]} ->"


class Describer(Protocol):
    """Rewrites a mention such as "that one" so that it can be understood without its dialogue."""

    def describe(self, excerpt: Excerpt) -> str:
        """A definite description that gathers what the excerpt says of the marked referent."""


class MentionFinder(Protocol):
    """Finds the mentions in a message."""

    def find(self, text: str) -> list[Span]:
        """The spans of `text` that refer to things, in order and with no overlap."""


class DialogueModels(Protocol):
    """Gives each model when it is first needed."""

    def finder(self) -> MentionFinder:
        """The model that finds mentions."""

    def describer(self) -> Describer | None:
        """The model that describes a mention; None if descriptions are not to be generated."""
