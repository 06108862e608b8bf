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
    kind: Kind
    mention: str = ""
    """The words that pick out the object."""
    name: str = ""
    """For `teach` and `forget`."""
    is_bare: bool = False
    """A description with no verb, which may be the answer to a question."""
    is_instead: bool = False
    """A `correct` that only asks for something else, and so teaches nothing."""
    opens: bool = False
    """A `release` that asks for an open gripper, whether or not there is something to put down."""
    is_doubtful: bool = False
    """The grammar fell back on this kind, or the wording is also that of a saying."""
