"""`ref-memory study`."""

import typer

app = typer.Typer(help="Run a user study, and report on it.", no_args_is_help=True)
