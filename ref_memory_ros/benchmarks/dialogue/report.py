"""The dialogue benchmark as tables, with the figures of Willemsen et al. (2023) beside ours."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.table import Table

PAPER: dict[str, dict[str, tuple[float, float]]] = {
    # Table 5: BLIP-2 on the dog dialogues, reduced candidates; windows 3 and 7.
    "dogs_reduced_accuracy": {
        "mention": (0.62, 0.62),
        "substitution": (0.70, 0.70),
        "coref_chain": (0.69, 0.69),
        "coref_set": (0.68, 0.68),
        "gt_chain": (0.76, 0.78),
        "gt_set": (0.74, 0.77),
        "gt_manual": (0.75, 0.78),
        "gpt2": (0.67, 0.62),
        "gpt3": (0.75, 0.78),
    },
    # Table 6: BLIP-2, the mean of all five image sets, full candidates.
    "all_sets_full_accuracy": {
        "mention": (0.47, 0.47),
        "substitution": (0.55, 0.55),
        "coref_chain": (0.53, 0.51),
        "coref_set": (0.53, 0.51),
        "gt_chain": (0.60, 0.61),
        "gt_set": (0.60, 0.62),
        "gt_manual": (0.63, 0.64),
        "gpt2": (0.54, 0.48),
        "gpt3": (0.60, 0.60),
    },
    # Table 2: the mean of all five image sets.
    "bleu": {"gpt2": (0.55, 0.47), "gpt3": (0.75, 0.70)},
    "rouge_l": {"gpt2": (0.71, 0.65), "gpt3": (0.86, 0.83)},
    "jaccard": {"gpt2": (0.44, 0.35), "gpt3": (0.70, 0.63)},
    "cosine": {"gpt2": (0.88, 0.85), "gpt3": (0.96, 0.95)},
}
_RETRIEVAL = ("accuracy", "mrr", "ndcg")
_TEXT = ("bleu", "rouge_l", "jaccard", "cosine")
_PAPER_COLUMNS = {
    "reduced": ("paper, dogs", "dogs_reduced_accuracy"),
    "full": ("paper, all sets", "all_sets_full_accuracy"),
}


def dialogue_tables(figures: Mapping[str, Any]) -> Iterator[Table]:
    """Yield a table for each part of the figures that `DialogueBenchmark.run` gave."""
    yield _session(figures)
    if "descriptions" in figures:
        yield from (_descriptions(figures["descriptions"], each) for each in _PAPER_COLUMNS)
    if figures.get("text"):
        yield _text(figures["text"])
    yield _mention_finding(figures)


def _session(figures: Mapping[str, Any]) -> Table:
    measures = (*_RETRIEVAL, "acted", "acted_wrongly")
    title = f"Session.ground: {figures['mentions']} mentions in {figures['dialogues']} dialogues"
    table = Table("method", "candidates", "feedback", *measures, title=title)
    for name, key in (("default", "session"), ("with generator", "session_with_generator")):
        for candidates, rows in figures.get(key, {}).items():
            for feedback, row in rows.items():
                table.add_row(name, candidates, feedback, *(f"{row[m]:.3f}" for m in measures))
    return table


def _descriptions(methods: Mapping[str, Any], candidates: str) -> Table:
    heading, key = _PAPER_COLUMNS[candidates]
    title = f"Descriptions to SigLIP2 alone, {candidates} candidates; windows 3 / 7"
    table = Table("description", heading, *_RETRIEVAL, title=title)
    for method, row in methods.items():
        cells = (_by_window(row[candidates], measure) for measure in _RETRIEVAL)
        table.add_row(method, _published(key, method), *cells)
    return table


def _text(methods: Mapping[str, Any]) -> Table:
    table = Table("description", *_TEXT, title="Against the gold descriptions; windows 3 / 7")
    for method, row in methods.items():
        table.add_row(method, *(_by_window(row, measure) for measure in _TEXT))
    for method in PAPER["bleu"]:
        table.add_row(f"{method}, paper, all sets", *(_published(each, method) for each in _TEXT))
    return table


def _mention_finding(figures: Mapping[str, Any]) -> Table:
    measures = ("precision", "recall", "f1")
    caption = f"Found and resolved: {figures['found_and_resolved']['accuracy']:.3f}"
    table = Table("", "count", *measures, title="With no spans given", caption=caption)
    for name, key in (("exact spans", "spans"), ("members of plurals", "plurals")):
        row = figures[key]
        table.add_row(name, str(row["count"]), *(f"{row[each]:.3f}" for each in measures))
    return table


def _by_window(row: Mapping[str, Any], measure: str) -> str:
    return " / ".join(f"{each[measure]:.3f}" for each in row.values())


def _published(key: str, method: str) -> str:
    return " / ".join(f"{value:.2f}" for value in PAPER[key].get(method, ()))
