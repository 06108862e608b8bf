"""Draws labelled descriptions from the phrase tables in `utterances/`.

A line of a table gives a rule's name, a colon, and alternatives between bars. Further lines of that
name add alternatives, and every description starts from the rule `text`.

    3*words        an alternative that is drawn three times as often
    (a|b|)         one of a, b and nothing
    {rule}         whatever that rule gives
    {>rule}        the same, about another thing: a landmark, or what is ruled out
    [label words]  words with a label, or with several that are joined by +

`language.references.description_parser` says what the labels mean.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from ref_memory_ros.core.tagging import Span
from ref_memory_ros.language.references.description_parser import MARKS, MAX_DEPTH
from ref_memory_ros.training.tagger import LabelledText

_Piece = tuple[str, str, int]  # Some text, its labels, and its depth.
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_MOST_CHARACTERS = 170


class Grammar:
    """The phrase table of one language.

    Args:
        language: The code of the language, which names its file.
        word_lists: Further rules, whose alternatives are plain words.
    """

    def __init__(self, language: str, word_lists: Mapping[str, Sequence[str]]) -> None:
        self._language, self._word_lists = language, word_lists
        self._rules: dict[str, list[str]] = defaultdict(list)
        table = Path(__file__).with_name("utterances") / f"{language}.txt"
        for line in table.read_text(encoding="utf-8").splitlines():
            if not line.startswith("#"):
                name, _, alternatives = line.partition(":")
                self._rules[name] += _alternatives(alternatives)

    def draw(self, dice: random.Random) -> LabelledText:
        """A random description, with its language and the labels of its words."""
        while True:
            pieces = list(self._expand("{text}", "", 0, dice))
            text, spans = self._join(pieces)
            if len(text) <= _MOST_CHARACTERS and max(each[2] for each in pieces) <= MAX_DEPTH:
                return LabelledText(text, {"language": self._language}, spans)

    def _expand(
        self, template: str, labels: str, depth: int, dice: random.Random
    ) -> Iterator[_Piece]:
        for part in _parts(template) if depth <= MAX_DEPTH else ["too deep"]:
            inner = part[1:-1]
            if part[0] == "(":
                yield from self._expand(dice.choice(_alternatives(inner)), labels, depth, dice)
            elif part[0] == "[":
                own, _, words = inner.partition(" ")
                yield from self._expand(words, own, depth, dice)
            elif part[0] != "{":
                yield part, labels, depth
            elif inner in self._word_lists:
                yield dice.choice(self._word_lists[inner]), labels, depth
            else:
                chosen = dice.choice(self._rules[inner.lstrip(">")]).strip()
                chosen = f" {chosen}" if inner in ("and", "ending") else chosen
                yield from self._expand(chosen, labels, depth + inner.startswith(">"), dice)

    def _join(self, pieces: Sequence[_Piece]) -> tuple[str, dict[str, list[tuple[str, Span]]]]:
        text = ""
        spans: dict[str, list[tuple[str, Span]]] = {"role": [], "mark": [], "depth": []}
        for piece, labels, depth in pieces:
            words = re.sub(r"\s+", "" if self._language == "zh" else " ", piece.lower())
            if not text or text.endswith((" ", "l'")):
                words = words.lstrip()
            if words.lstrip().startswith((",", ".")):
                text, words = text.rstrip(), words.lstrip()
            span = len(text) + words.startswith(" "), len(text + words.rstrip())
            text += words
            for label in labels.split("+") if labels and words.strip() else ():
                spans["mark" if label in MARKS else "role"].append((label, span))
                if label != "aside":
                    spans["depth"].append((str(depth), span))
        # A mention's phrase ends without punctuation.
        return text.rstrip(" ."), spans


@cache
def _parts(template: str) -> list[str]:
    """Split a template into its bracketed groups, its bars, and the text between them."""
    parts, nesting = [""], 0
    for letter in template:
        if not nesting and letter in "([{|":
            parts.append("")
        parts[-1] += letter
        nesting += (letter in _CLOSERS) - (letter in _CLOSERS.values())
        if not nesting and letter in ")]}|":
            parts.append("")
    return [part for part in parts if part]


@cache
def _alternatives(template: str) -> list[str]:
    """The alternatives of a template, each as many times as its weight says."""
    found = [""]
    for part in _parts(template):
        if part == "|":
            found.append("")
        else:
            found[-1] += part
    weighted = (re.fullmatch(r"(?:\s*(\d+)\*)?(.*)", each) for each in found)
    return [each[2] for each in weighted if each for _ in range(int(each[1] or 1))]
