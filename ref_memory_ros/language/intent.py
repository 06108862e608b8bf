"""What an utterance asks for."""

from dataclasses import dataclass, replace
from typing import Literal

Kind = Literal[
    "fetch",  # "pick up the mug"
    "place",  # "put the apple in the bowl"
    "locate",  # "where is the mug?"
    "release",  # "put it down"
    "home",  # "go home"
    "stop",
    "resume",  # "continue", "next"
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
    "ask_view",  # "what do you see?"
    "ask_known",  # "which things do you know?"
    "count",  # "how many bowls are there?"
    "help",  # "what can you do?"
    "several",  # "take everything at once"
    "unsupported",  # "wash the mug"
    "chat",
]
Relation = Literal["", "on", "in", "by", "to"]
Spot = Literal["", "at", "free", "person"]
"""A destination that is no object: where a click shows, any free spot, or the speaker's hand."""
Quantity = Literal["the", "any", "both", "all"] | int
"""Which of the things that fit are wanted. A number asks for any so many of them."""


@dataclass(frozen=True)
class Intent:
    """The reading of one utterance.

    Attributes:
        kind: What it asks for.
        mention: The words that pick out the object, as they were said, or "it" if there are none.
        name: The name that is taught or forgotten.
        reference: `mention` as the memory takes it: without "any" or "both", and with its owner
            first, as in English.
        owner: Whose object it is: a name, "" for the speaker's, or None if it is nobody's.
        quantity: Which of the things that fit `mention` are wanted.
        object_id: The object, if it was asked for by its number.
        choice: Which of a question's choices is meant: 0 for the first, and -1 for the last.
        relation: Whether the object is to go on, in, by or to `destination`.
        destination: The words for where the object is to go; empty if there are none.
        spot: What the destination is, if it is no object.
        direction: Words such as "behind" that say more of the destination than an arm can follow.
        then: A reading for each further object of a sequence.
        besides: The words for a part of the request that no arm here can do.
        language: The language's two-letter code; empty if the words do not show which it is.
        is_bare: It is a description with no verb, which may be the answer to a question.
        is_instead: It is a `correct` that only asks for something else, and so teaches nothing.
        opens: It is a `release` that asks for an open gripper, whether or not that holds anything.
        refusal: Why an utterance that may be a request is taken for `chat`, if it is.
    """

    kind: Kind
    mention: str = ""
    name: str = ""
    reference: str = ""
    owner: str | None = None
    quantity: Quantity = "the"
    object_id: int | None = None
    choice: int | None = None
    relation: Relation = ""
    destination: str = ""
    spot: Spot = ""
    direction: str = ""
    then: tuple["Intent", ...] = ()
    besides: str = ""
    language: str = ""
    is_bare: bool = False
    is_instead: bool = False
    opens: bool = False
    refusal: Literal["", "not_sure", "too_long", "other_language"] = ""

    def going(self, where: "Intent") -> "Intent":
        """A request to put this one's object where `where` puts its own."""
        return replace(
            self,
            kind="place",
            relation=where.relation,
            destination=where.destination,
            spot=where.spot,
            direction=where.direction,
        )
