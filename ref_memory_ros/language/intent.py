"""The kinds of thing that an utterance can ask for."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "fetch",  # "pick up the mug"
    "locate",  # "where is the mug?"
    "release",  # "put it down"
    "home",  # "go home"
    "stop",
    "resume",  # "continue"
    "cancel",  # "never mind"
    "decline",  # "don't pick up the mug"
    "confirm",  # "yes"
    "reject",  # "not that one"
    "other",  # "the other one"
    "correct",  # "no, the blue one"
    "teach",  # "call the red mug my tea mug"
    "forget",  # "forget that name"
    "undo",
    "ask_name",  # "what do you call the red mug?"
    "several",  # "pick up both mugs"
    "unsupported",  # "wash the mug"
    "chat",
]


@dataclass(frozen=True)
class Intent:
    """What one utterance asks for.

    Attributes:
        kind: The kind of request.
        mention: The words that pick out the object; empty if there are none.
        name: The name to give or take away, for `teach` and `forget`.
        is_bare: Whether it is a description with no verb, which may be the answer to a question.
        is_instead: Whether a `correct` only asks for something else, and so teaches nothing.
        opens: Whether a `release` asks for an open gripper, even with nothing to put down.
        is_doubtful: Whether the grammar fell back on this kind, or the wording is also that of a
            saying.
    """

    kind: Kind
    mention: str = ""
    name: str = ""
    is_bare: bool = False
    is_instead: bool = False
    opens: bool = False
    is_doubtful: bool = False
