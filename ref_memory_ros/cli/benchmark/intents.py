"""`ref-memory benchmark intents`."""

from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson
from ref_memory_ros.cli.output import print_figures


def command(
    list_misses: Annotated[
        bool, typer.Option("--misses", help="List the misses of the development set.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Intent accuracy on model-labelled utterances, and picks started by refusals or small talk."""
    from ref_memory_ros.benchmarks.intents.benchmark import SPLITS, misses, read_utterances, score
    from ref_memory_ros.core.settings.session import Settings
    from ref_memory_ros.language.parser import reader_for
    from ref_memory_ros.models.loader import Models

    reader = reader_for(Models(Settings()).sentences())
    figures: dict[str, object] = {
        f"{split}_{name}": value
        for split in SPLITS
        for name, value in score(read_utterances(split), reader).items()
    }
    missed = misses(read_utterances("development"), reader) if list_misses else []
    if as_json and list_misses:
        figures["development_misses"] = missed
    print_figures(figures, as_json)
    if not as_json:
        for miss in missed:
            typer.echo(f"{miss['meant']:>11} read as {miss['parsed']:<11} {miss['text']}")
