"""`ref-memory benchmark intents`."""

from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson
from ref_memory_ros.cli.output import print_figures


def command(
    data: Annotated[
        Path | None, typer.Option(help="Public sentences: huric, alfred, clinc and xsid.jsonl.")
    ] = None,
    most: Annotated[
        int, typer.Option(min=1, help="At most so many sentences of each source and act.")
    ] = 2500,
    list_misses: Annotated[
        bool, typer.Option("--misses", help="List the misses of the development set and of --data.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """How often utterances are read as they were meant, and other talk is taken for a request."""
    from ref_memory_ros.benchmarks.intents.benchmark import run

    figures, missed = run(data, most)
    print_figures(
        figures | ({"development_misses": missed} if as_json and list_misses else {}), as_json
    )
    for miss in missed if list_misses and not as_json else ():
        typer.echo(f"{miss['meant']:>15} read as {miss['parsed']:<11} {miss['text']}")
