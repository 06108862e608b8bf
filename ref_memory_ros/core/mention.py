"""A referring expression as the rest of the package sees it, whatever parsed it."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Mention:
    """The words that pick out one object, and whose name for it they are.

    Attributes:
        text: The words as they were said.
        phrase: The same in lower case, without lead-in or closing punctuation. The encoders get it.
        owner: Who "my" or "Bob's" stands for; "" is the anonymous speaker. None if it is nobody's.
        key: Equal for two wordings of one name, such as "The MUG!" and "mug".
        content: The words that describe.
        has_lead_in: Whether words such as "do you have" came before the phrase.
        shared_form: The phrase as anyone could say it: Ana's "my mug" is "ana's mug".
    """

    text: str
    phrase: str
    owner: str | None
    key: tuple[str, ...]
    content: frozenset[str]
    has_lead_in: bool
    shared_form: str

    @property
    def is_pronoun(self) -> bool:
        """Whether it points back in the conversation and names nothing, as "it" does."""
        return not self.content and self.owner is None

    def same_name(self, other: "Mention") -> bool:
        """Whether `other` is a wording of the same name, with the same owner."""
        return self.key == other.key and self.owner == other.owner


MentionParser = Callable[[str, str], Mention]
"""Takes a text and its speaker. The memory is given one, so that it need know no language."""
