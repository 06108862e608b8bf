"""`ref-memory benchmark commands`."""

from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson, Assignments, given_settings
from ref_memory_ros.cli.output import print_figures


def command(
    data: Annotated[Path, typer.Option(help="Labelled frames of real tables.")],
    commands: Annotated[
        Path | None,
        typer.Option(help="Lines of rgb, text and target.", show_default="100 for the HOTS frames"),
    ] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """How often a whole command on a real table gives the right target, and how often a wrong."""
    from ref_memory_ros.benchmarks.table_commands import SHIPPED, TableCommand, run
    from ref_memory_ros.io.json_lines import read_json_lines
    from ref_memory_ros.session import Session

    given, settings = (
        read_json_lines(commands or SHIPPED, TableCommand),
        given_settings(assignments),
    )
    print_figures(run(data.expanduser(), given, lambda: Session.open(None, **settings)), as_json)
