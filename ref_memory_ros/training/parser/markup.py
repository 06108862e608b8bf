"""The files of marked utterances in `utterances/`. docs/your-models.md describes the marks."""

import re
from collections import defaultdict
from pathlib import Path

from ref_memory_ros.core.tagging import Span
from ref_memory_ros.core.text import clean
from ref_memory_ros.language.slots import THINGS
from ref_memory_ros.training.tagger import LabelledText

UNMARKED = "? "
"""A line that starts with this teaches only its kind, since its words have not been marked."""
_MARK = re.compile(r"([\[{])(\w+) |[\]}]")


def read_sections(path: Path) -> dict[str, list[str]]:
    """The lines under each `# heading` of a file."""
    sections: dict[str, list[str]] = defaultdict(list)
    heading = ""
    for line in filter(None, map(clean, path.read_text("utf-8").splitlines())):
        if line.startswith("# "):
            heading = line.removeprefix("# ")
        else:
            sections[heading].append(line)
    return sections


def labelled(marked: str, kind: str, language: str) -> LabelledText:
    """The example that a marked line stands for. An empty `language` is left unlabelled."""
    labels = {"kind": kind} | ({"language": language} if language else {})
    if marked.startswith(UNMARKED):
        return LabelledText(marked.removeprefix(UNMARKED), labels)
    spans: dict[str, list[tuple[str, Span]]] = {"role": [], "mark": []}
    text, read_to, things = "", 0, iter(THINGS)
    opened: list[tuple[str, str, int]] = []
    for found in _MARK.finditer(marked):
        text, read_to = text + marked[read_to : found.start()], found.end()
        if found[1]:
            label = next(things, THINGS[-1]) if found[2] == "thing" else found[2]
            opened.append(("role" if found[1] == "[" else "mark", label, len(text)))
        else:
            head, label, start = opened.pop()
            spans[head].append((label, (start, len(text))))
    return LabelledText(text + marked[read_to:], labels, spans)
