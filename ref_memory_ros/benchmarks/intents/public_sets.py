"""Scores what `Conversation` makes of sentences that people wrote for other projects."""

from collections import defaultdict
from collections.abc import Callable, Set
from pathlib import Path
from zlib import crc32

from pydantic import BaseModel

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.text import words
from ref_memory_ros.io.json_lines import read_json_lines
from ref_memory_ros.language.intent import Intent

SOURCES = ("huric", "alfred", "clinc", "xsid")
_SCORED_ACTS = ("fetch", "place", "locate", "other")


class PublicCommand(BaseModel):
    """A line of a source's file: a sentence, and the act that the source's own labels imply."""

    text: str
    language: str
    act: str
    topic: str = ""


def read_source(folder: Path, source: str) -> list[PublicCommand]:
    """The lines of one of `SOURCES`. Raises InputError if its file cannot be read."""
    return read_json_lines(folder / f"{source}.jsonl", PublicCommand)


def fingerprint(text: str) -> int:
    """A number that is equal for sentences with the same words, whatever their punctuation."""
    return crc32(" ".join(words(text)).encode())


def score_public(
    folder: Path, read: Callable[[str], Intent], fitted_on: Set[int], most: int
) -> tuple[dict[str, float], list[dict[str, str]]]:
    """How often each act is heard as such, and how often other talk is taken for a request.

    Args:
        folder: Has a file for each of `SOURCES`, or for some of them.
        read: Gives the intent of a sentence.
        fitted_on: The fingerprints of the sentences that the parser was trained on, to leave out.
        most: At most so many sentences of each source and act are scored, always the same ones.

    Returns:
        The figures by name, and the sentences that were misread.

    Raises:
        InputError: The folder has no source's file, or one is malformed.
    """
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for source in (each for each in SOURCES if (folder.expanduser() / f"{each}.jsonl").exists()):
        for line in read_source(folder, source):
            if line.act in _SCORED_ACTS and fingerprint(line.text) not in fitted_on:
                by_language = source == "huric" and line.act != "other"
                groups[f"{source}_{line.language}" if by_language else source, line.act].append(
                    line.text
                )
    if not groups:
        raise InputError(f"{folder} has no sentence to score. It needs {', '.join(SOURCES)}.jsonl.")
    figures: dict[str, float] = {}
    misses = []
    for (name, act), texts in sorted(groups.items()):
        kinds = [(text, read(text).kind) for text in sorted(texts, key=fingerprint)[:most]]
        wrong = [
            p for p in kinds if (p[1] in ("fetch", "place") if act == "other" else p[1] != act)
        ]
        share = len(wrong) / len(kinds)
        key = f"{name}_other_taken" if act == "other" else f"{name}_{act}_heard"
        figures |= {
            key: share if act == "other" else 1 - share,
            f"{name}_{act}_sentences": len(kinds),
        }
        misses += [{"text": text, "meant": f"{name} {act}", "parsed": kind} for text, kind in wrong]
    return figures, misses
