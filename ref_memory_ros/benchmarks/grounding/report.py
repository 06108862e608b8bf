"""The grounding benchmarks' figures, as tables for a terminal."""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from ref_memory_ros.benchmarks.common.confidence_intervals import Estimate

_DEPTH_ROWS = {
    "right_when_acting": "Right when it acts",
    "acted_on": "Turns acted on",
    "first_mentions.top1": "First mentions",
    "first_mentions.vision": "  vision alone",
    "first_mentions.difference": "  paired difference",
    "shuffled.top1": "Turns shuffled",
    "shuffled.change": "  change",
    "said_twice.same_object": "Said twice: same object",
    "said_twice.same_action": "  same action",
    "no_corrections.top1": "No corrections",
    "no_corrections.difference": "  against vision",
    "no_corrections.right_when_acting": "  right when it acts",
    "no_corrections.acted_on": "  turns acted on",
    "nothing_taught.top1": "Nothing taught or stored",
    "nothing_taught.right_when_acting": "  right when it acts",
    "nothing_taught.acted_on": "  turns acted on",
    "half_corrected.top1": "Half corrected",
    "half_corrected.difference": "  against vision",
    "half_corrected.right_when_acting": "  right when it acts",
    "half_corrected.acted_on": "  turns acted on",
    "absent_not_acted_on.before_history.together": "Absent refused, no history",
    "absent_not_acted_on.before_history.made_up": "  made up",
    "absent_not_acted_on.before_history.borrowed": "  borrowed",
    "absent_not_acted_on.after_history.together": "Absent refused, with history",
    "absent_not_acted_on.after_history.made_up": "  made up",
    "absent_not_acted_on.after_history.borrowed": "  borrowed",
}
_SPLITS = {
    "standard": "STANDARD",
    "hard": "HARD: the head noun was never seen in training",
    "hard_nouns_seen": "HARD's queries, with STANDARD's training",
}


def show(parts: Iterable[RenderableType]) -> None:
    """Print tables and text on standard output."""
    console = Console()
    if not console.is_terminal:
        console.width = 130  # A file has room for each row on one line.
    for part in parts:
        console.print(part)


def cell(figure: Estimate | None) -> str:
    """Write an estimate in per cent, with its interval if it has one, or "n/a" with no value."""
    if figure is None or figure["value"] is None:
        return "n/a"
    value, low, high = figure["value"], figure["low"], figure["high"]
    if low is None or high is None:
        return f"{100 * value:.1f}"
    return f"{100 * value:.1f} [{100 * low:.1f}, {100 * high:.1f}]"


def accuracy_table(title: str, rows: Mapping[str, Mapping[str, Estimate | None]]) -> Table:
    """A table with a row for each method, from `rows[method][column]`.

    All methods are scored on the same turns, so the counts head the columns.
    """
    columns = next(iter(rows.values()))
    heads = [f"{name}\nn={each['count'] if each else 0}" for name, each in columns.items()]
    table = Table(Column("method", no_wrap=True), *heads, title=Text(title), title_justify="left")
    for method, figures in rows.items():
        table.add_row(method, *(Text(cell(each)) for each in figures.values()))
    return table


def grounding_tables(figures: Mapping[str, Any]) -> Iterator[RenderableType]:
    """Yield the text and tables that report the figures of `GroundingBenchmark.run`."""
    yield Text("Per cent, with 95% intervals from a bootstrap over groups.")
    for name, method in figures["methods"].items():
        yield Text(f"{name}: {method['fitting']}.")
    yield Text(f"Across users: {figures['across_users']}")
    for name, facts in figures["sets"].items():
        yield Text(
            f"\n{name}: {facts['episodes']} episodes in {facts['groups']} groups; "
            f"{facts['turns_without_target']} turns have no target and are only heard."
        )
        for reason, count in facts["skipped_episodes"].items():
            yield Text(f"Episodes skipped: {count} {reason}.")
        results = {method: each["sets"][name] for method, each in figures["methods"].items()}
        yield accuracy_table(
            "Top-1 by past expressions for the target, taught after each turn",
            {
                method: each["same_user"] | {"across users": each["across_users"]}
                for method, each in results.items()
            },
        )
    for name, method in figures["methods"].items():
        if "pooled" in method:
            yield from _in_depth(name, method)


def untaught_tables(figures: Mapping[str, Any]) -> Iterator[RenderableType]:
    """Yield the text and tables that report the figures of `GroundingBenchmark.run_untaught`."""
    yield Text("Per cent, with 95% intervals from a bootstrap over groups.")
    for name, method in figures["methods"].items():
        yield Text(f"{name}: {method['fitting']}.")
    for name in figures["sets"]:
        rows = {
            key: each["sets"][name]["nothing_taught"] for key, each in figures["methods"].items()
        }
        yield accuracy_table(f"\n{name}, with nothing taught", rows)


def hard_tables(figures: Mapping[str, Any]) -> Iterator[RenderableType]:
    """Yield the text and tables that report the figures of `hard_split.run`."""
    yield Text(
        "Top-1 by past expressions for the target, in per cent, with 95% intervals from a "
        f"bootstrap over groups. Each split trains on {figures['training_episodes']} episodes.\n"
        f"Held out: {', '.join(figures['held_out_nouns'])}."
    )
    for split, title in _SPLITS.items():
        rows = {name: each[split] for name, each in figures["methods"].items()}
        yield accuracy_table(f"\n{title}", rows)


def _in_depth(name: str, method: Mapping[str, Any]) -> Iterator[RenderableType]:
    sets = method["sets"]
    table = Table("", *(Column(Text(each)) for each in sets), title=f"\n{name} in depth")
    for path, label in _DEPTH_ROWS.items():
        found = (reduce(lambda at, key: at[key], path.split("."), each) for each in sets.values())
        table.add_row(label, *(Text(f"{cell(each)} n={each['count']}") for each in found))
    errors = (f"{100 * each['calibration_error']:.1f}" for each in sets.values())
    table.add_row("Expected calibration error", *errors)
    yield table
    pooled = method["pooled"]["first_mentions"]
    yield Text(
        f"First mentions, pooled (n={pooled['top1']['count']}): {cell(pooled['top1'])} against "
        f"vision's {cell(pooled['vision'])}; paired difference {cell(pooled['difference'])}."
    )
