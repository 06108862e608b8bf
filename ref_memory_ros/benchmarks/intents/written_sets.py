"""Scores the parser on the model-written, model-labelled utterances that ship with the package.

Their writers saw only the list of intents. Tune the parser on `development`. `test` has the same
mix, and `languages` has the five other languages; those two are only ever scored.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ref_memory_ros.core.text import words
from ref_memory_ros.io.json_lines import read_json_lines
from ref_memory_ros.language.intent import Intent, Kind

Split = Literal["development", "test", "languages"]
ASKS_FOR_NO_PICK: frozenset[Kind] = frozenset({"decline", "chat"})
CAN_START_A_PICK: frozenset[Kind] = frozenset(
    {"fetch", "place", "correct", "other", "confirm", "resume"}
)
FOLDER = Path(__file__).with_name("utterances")


class LabelledUtterance(BaseModel):
    """An utterance, the intent that it has and, for some, the words for its object."""

    text: str
    intent: Kind
    language: str = "en"
    mention: str | None = None


def read_utterances(split: Split) -> list[LabelledUtterance]:
    """The utterances of one of the sets."""
    return read_json_lines(FOLDER / f"{split}.jsonl", LabelledUtterance)


def score(
    utterances: Sequence[LabelledUtterance], read: Callable[[str], Intent]
) -> tuple[dict[str, float], list[dict[str, str]]]:
    """The figures of the parser `read` on some utterances, and those whose intent it missed."""
    pairs = [(line, read(line.text)) for line in utterances]
    harmless = [parsed.kind for line, parsed in pairs if line.intent in ASKS_FOR_NO_PICK]
    misses = [
        {"text": line.text, "meant": line.intent, "parsed": parsed.kind}
        for line, parsed in pairs
        if parsed.kind != line.intent
    ]
    figures = {
        "utterances": len(pairs),
        "accuracy": 1 - len(misses) / len(pairs),
        "declines_and_chat": len(harmless),
        "false_picks": sum(parsed in CAN_START_A_PICK for parsed in harmless),
    }
    if exact := [words(line.mention) == words(p.mention) for line, p in pairs if line.mention]:
        figures["mentions_exact"] = sum(exact) / len(exact)
    return figures, misses
