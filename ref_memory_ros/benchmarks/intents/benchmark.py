"""Scores the intent parser on the utterances that ship with the package.

They are model-written and model-labelled, apart from the parser: their writer saw only the list of
kinds. Tune the parser on `development`; `test` has the same mix and is only ever scored.
"""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ref_memory_ros.io.json_lines import read_json_lines
from ref_memory_ros.language.intent import Kind
from ref_memory_ros.language.parser import IntentReader

Split = Literal["development", "test"]
SPLITS: tuple[Split, ...] = ("development", "test")
ASKS_FOR_NO_PICK: frozenset[Kind] = frozenset({"decline", "chat"})
CAN_START_A_PICK: frozenset[Kind] = frozenset({"fetch", "correct", "other", "confirm", "resume"})


class LabelledUtterance(BaseModel):
    """Something that a person might say, and the kind of intent that it has."""

    text: str
    intent: Kind


def read_utterances(split: Split) -> list[LabelledUtterance]:
    """Read one split of the utterances that ship with the package."""
    return read_json_lines(
        Path(__file__).with_name("utterances") / f"{split}.jsonl", LabelledUtterance
    )


def score(utterances: list[LabelledUtterance], reader: IntentReader) -> dict[str, float]:
    """Measure the share of utterances that `reader` gives the right kind of intent.

    `false_picks` counts the refusals and small talk that were read as something that can start a
    pick, out of `declines_and_chat`.
    """
    pairs = [(line.intent, reader.read(line.text).kind) for line in utterances]
    harmless = [parsed for meant, parsed in pairs if meant in ASKS_FOR_NO_PICK]
    return {
        "utterances": len(pairs),
        "accuracy": sum(meant == parsed for meant, parsed in pairs) / len(pairs),
        "declines_and_chat": len(harmless),
        "false_picks": sum(parsed in CAN_START_A_PICK for parsed in harmless),
    }


def misses(utterances: list[LabelledUtterance], reader: IntentReader) -> list[dict[str, str]]:
    """Each utterance that `reader` gets wrong: its `text`, and the kinds `meant` and `parsed`."""
    return [
        {"text": line.text, "meant": line.intent, "parsed": parsed}
        for line in utterances
        if (parsed := reader.read(line.text).kind) != line.intent
    ]
