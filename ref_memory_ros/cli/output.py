"""Prints a benchmark's figures."""

import json
from collections.abc import Mapping

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text


def print_figures(figures: Mapping[str, object], as_json: bool) -> None:
    """Print figures by name on standard output, as a table or, with `as_json`, one JSON object."""
    if as_json:
        typer.echo(json.dumps(figures, allow_nan=False))
        return
    table = Table(show_header=False)
    for name, value in figures.items():
        table.add_row(Text(name), Text(_shown(value)))
    Console().print(table)


def _shown(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} {_shown(each)}" for name, each in value.items())
    if isinstance(value, list):
        return "\n".join(map(_shown, value))
    return f"{value:.3f}" if isinstance(value, float) else str(value)
