"""Reads a description, in any of the six languages, from the labels of a learned tagger.

The tagger gives each word up to three labels:

    role   `looks`; `thing` for "one"; `aside` for "pick up"; `and` between two landmarks; or an
           order, a grouping or a relation of `relations.py`. An order may end in `_most` or `_row`.
    mark   An ordinal, a count, or whose side is meant. It goes with the nearest word that takes it.
    depth  0 for a word about the thing itself, 1 about its landmark, 2 about that one's landmark.
           A relation has the depth of the landmark that it brings in.

So the tree does not depend on the order of the words.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

import numpy as np

from ref_memory_ros.core.tagging import OUTSIDE, Tagging, TextTagger
from ref_memory_ros.core.text import words
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.language.lexicon import in_english
from ref_memory_ros.language.references.relations import (
    DIRECTIONS,
    GROUPINGS,
    ORDERS,
    RELATIONS,
    Description,
    Order,
    Relation,
    Viewer,
)

MAX_DEPTH = 3
_RANKS = {f"rank{number}": number - 1 for number in range(1, 7)} | {"last": -1}
_COUNTS = {f"count{number}": number for number in range(2, 7)}
_VIEWERS: dict[str, Viewer] = {"speaker": "speaker", "robot": "robot"}
MARKS = frozenset({*_RANKS, *_COUNTS, *_VIEWERS})
"""The labels of the tagger's `mark` head."""
_NOUNS = ("looks", "thing")
_SUREST = 0.95  # The tagger is trained never to be quite certain.
_SURE = 0.7
"""Unless some word has another role with this chance, a phrase is left whole, as a name must be."""


@dataclass(frozen=True)
class _Run:
    """Neighbouring words with the same labels, from `start` to `end` in characters."""

    role: str
    mark: str
    depth: int
    start: int
    end: int


class DescriptionParser:
    """Splits phrases into looks and places, and remembers the latest.

    Args:
        tagger: The `descriptions` tagger.
    """

    def __init__(self, tagger: TextTagger) -> None:
        self._tagger = tagger
        self.parse = lru_cache(maxsize=4096)(self._parse)
        """The `Description` of a `Mention.phrase`."""

    def _parse(self, phrase: str) -> Description:
        if not words(phrase):
            return Description(phrase, phrase, phrase)
        tagging = self._tagger.tag(phrase)
        languages = tagging.of_text("language")
        reader = _TreeReader(phrase, max(languages, key=languages.__getitem__))
        runs = _runs(tagging)
        found = replace(reader.thing(runs, 0), phrase=phrase, sureness=_sureness(tagging))
        is_name = [each in (OUTSIDE, *_NOUNS) for each in tagging.labels["role"]]
        is_sure = tagging.chances["role"][:, is_name].sum(1).min() < 1 - _SURE
        has_aside = any(run.role == "aside" for run in runs)
        if is_sure and (not found.is_plain or (has_aside and found.head)):
            return found
        is_translated = found.is_plain and found.looks != found.head
        return Description(phrase, found.looks if is_translated else phrase, phrase)


def _sureness(tagging: Tagging) -> float:
    """The least chance of any label that shapes the tree. Whether "the" is a look does not."""
    roles, labels = tagging.chances["role"], tagging.labels["role"]
    is_wording = np.isin(labels, (OUTSIDE, "aside", *_NOUNS))
    role = np.maximum(roles[:, is_wording].sum(1), roles[:, ~is_wording].max(1))
    depths = tagging.chances["depth"][:, np.not_equal(tagging.labels["depth"], OUTSIDE)]
    counts = roles[:, np.isin(labels, (OUTSIDE, "aside"))].sum(1) < 1 - _SURE
    depth = (depths.max(1) / depths.sum(1))[counts]
    return float(min(role.min(), depth.min(initial=1), _SUREST) / _SUREST)


def _runs(tagging: Tagging) -> list[_Run]:
    depths = tagging.labels["depth"]
    # Whether a word counts is for the other two heads to say.
    chances = tagging.chances["depth"] * np.not_equal(depths, OUTSIDE)
    tagging = replace(tagging, chances={**tagging.chances, "depth": chances})
    labels = zip(*map(tagging.of_tokens, ("role", "mark", "depth")), strict=True)
    runs = []
    for (role, mark, depth), pairs in groupby(
        zip(labels, tagging.tokens, strict=True), lambda pair: pair[0]
    ):
        spans = [span for _, span in pairs]
        if role or mark:
            runs.append(_Run(role, mark, int(depth), spans[0][0], spans[-1][1]))
    return runs


class _TreeReader:
    """Builds the descriptions of one text from its runs."""

    def __init__(self, text: str, language: str) -> None:
        self._text, self._language = text, language

    def thing(self, runs: Sequence[_Run], depth: int) -> Description:
        """The thing at `depth`, with the deeper runs as its landmarks."""
        runs = [run for run in runs if run.role != "aside"]
        own = [run for run in runs if run.depth <= depth]
        deeper = _landmarks([run for run in runs if run.depth > depth], depth + 1)
        relations = [found for each in deeper if (found := self._relation(each, depth + 1))]
        orders = [run for run in own if run.role.partition("_")[0] in ORDERS]
        orders = [run for run in orders if run.role not in RELATIONS]
        ranks = _attach(own, _RANKS, [run for run in orders if run.role != "middle"])
        sided = [run for run in orders if run.role.partition("_")[0] in DIRECTIONS]
        viewers = _attach(own, _VIEWERS, sided)
        placed: dict[str, Order] = {}
        for run in orders:
            name, _, extent = run.role.partition("_")
            before = placed.get(name, Order(name))
            rank = _RANKS.get(ranks.get(run, ""), before.rank)
            rank = rank if extent else max(rank, 0)  # "The last on the left" is the leftmost.
            viewer = _VIEWERS.get(viewers.get(run, ""), before.viewer)
            placed[name] = Order(name, extent or before.extent, rank, viewer)
        rank = next((_RANKS[run.mark] for run in own if run.mark in _RANKS), 0)
        if rank and not ranks:  # "The second one from the box".
            relations = [replace(e, rank=rank) if e.name == "closest" else e for e in relations]
        return Description(
            *self._head(own),
            self._text[runs[0].start : runs[-1].end] if runs else "",
            tuple(placed.values()),
            tuple(relations),
            next((run.role for run in own if run.role in GROUPINGS), ""),
            next((_COUNTS[run.mark] for run in own if run.mark in _COUNTS), 0),
        )

    def _relation(self, runs: Sequence[_Run], depth: int) -> Relation | None:
        """The relation that these runs tell of. None if it, or its landmark, is missing."""
        links = [run for run in runs if run.role in RELATIONS and run.depth == depth]
        if not links or depth > MAX_DEPTH:
            return None
        link, rest = links[0], [run for run in runs if run not in links]
        # The "your" of "to your left of the box" is not about the box.
        before = [run for run in rest if run.mark in _VIEWERS and 0 <= link.start - run.end <= 1]
        rest = [run for run in rest if run not in before]
        sides = [list(side) for is_and, side in groupby(rest, _is_and) if not is_and]
        anchors = [
            self.thing(side, depth) for side in (sides if link.role == "between" else [rest])
        ]
        anchors = [each for each in anchors if each.head or each.count or not each.is_plain]
        viewer = _VIEWERS[before[0].mark] if before else ""
        return Relation(link.role, tuple(anchors[:2]), 0, viewer) if anchors else None

    def _head(self, runs: Sequence[_Run]) -> tuple[str, str]:
        """The words for a thing's looks as they were said, and as they are best judged."""
        said = [(run.role, self._text[run.start : run.end]) for run in runs if run.role in _NOUNS]
        looks = [text for role, text in said if role == "looks"]
        if not looks:
            return "", ""
        # "Find a green block, and take the green block on the left" names it twice.
        head = " ".join(dict.fromkeys(" ".join(text for _, text in said).split()))
        head = head.removesuffix(" the")  # That of a landmark.
        head = said[0][1] if len(said) == 1 else head
        if self._language == "en":
            return head, head
        known = catalogue(self._language)
        english = list(dict.fromkeys(in_english(" ".join(looks), self._language).split()))
        colours = [word for word in english if word in known.colours]
        kind = " ".join(word for word in english if word not in colours)
        if (kind and kind not in known.kinds) or english == head.split():
            return head, head
        is_fruit = not kind and "orange" in colours and (len(colours) > 1 or len(said) == 1)
        kind = "orange" if is_fruit else kind or "one"
        return head, " ".join(["the", *(each for each in colours if each != kind), kind])


def _is_and(run: _Run) -> bool:
    return run.role == "and"


def _landmarks(runs: Sequence[_Run], depth: int) -> list[list[_Run]]:
    """Split runs into a list for each landmark at `depth`. Each has a relation and a noun."""
    found: list[list[_Run]] = [[]]
    for run in runs:
        own = [each.role for each in found[-1] if each.depth == depth]
        link = next((role for role in own if role in RELATIONS), None)
        is_whole = link is not None and any(each.role != link for each in found[-1] if each.role)
        # Where the relation follows its landmark, as in Chinese, the next noun starts another.
        is_closed = is_whole and own[-1] in RELATIONS
        if run.depth == depth and is_whole and (run.role in RELATIONS or is_closed):
            found.append([])
        found[-1].append(run)
    return found


def _attach(
    runs: Sequence[_Run], marks: Collection[str], takers: Sequence[_Run]
) -> dict[_Run, str]:
    """Give each of these `marks` among the runs to the nearest of `takers`."""

    def distance(mark: _Run, taker: _Run) -> float:
        gap = max(taker.start - mark.end, mark.start - taker.end)
        is_side = mark.mark in _RANKS and taker.role in DIRECTIONS  # One counts from an end.
        is_other_row = mark.mark in _RANKS and taker.role.endswith("_row") and gap > 1
        return gap + 100 * (is_side or is_other_row)

    marked = [run for run in runs if run.mark in marks] if takers else []
    # Of two marks for one word, as in "second to last", the first counts.
    return {min(takers, key=lambda taker: distance(run, taker)): run.mark for run in marked[::-1]}
