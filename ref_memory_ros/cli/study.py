"""`ref-memory study`: run a user study, report on it, and erase a participant who withdraws."""

import socket
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli import memory as memory_commands
from ref_memory_ros.cli.memory import Robot, Timeout
from ref_memory_ros.cli.options import Namespace
from ref_memory_ros.core.errors import InputError, RefMemoryError
from ref_memory_ros.core.text import clean
from ref_memory_ros.memory.study_files import erase_person
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.processes import ros_arguments

app = typer.Typer(help="Run a user study, and report on it.", no_args_is_help=True)


@app.command()
def run(
    plan: Annotated[Path, typer.Argument(help="The study's plan, a YAML file.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8766,
    namespace: Namespace = "",
    timeout: Timeout = 120,
) -> None:
    """Serve the experimenter's page for the running robot, on this computer only, until Ctrl-C."""
    from aiohttp import web

    from ref_memory_ros.ros.tools.study_client import connected
    from ref_memory_ros.study.experiment import Experiment
    from ref_memory_ros.study.plan import read_plan
    from ref_memory_ros.study.server import make_app

    checked = read_plan(plan)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot use port {port}: {error}. Name another with --port.") from error
    typer.echo("Waiting for the robot.")
    with listener, ros_context(ros_arguments(namespace)), connected(timeout) as robot:
        experiment = Experiment(checked, robot)
        experiment.lines(log := robot.status().log)
        typer.echo(f"The log is {log}.")
        typer.echo(f"The experimenter's page is at http://127.0.0.1:{listener.getsockname()[1]}")
        try:
            web.run_app(make_app(experiment, robot), sock=listener, print=None, shutdown_timeout=1)
        finally:
            with suppress(RefMemoryError):  # The robot may have ended first.
                experiment.finish()


@app.command()
def report(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="The study logs.")],
    output: Annotated[Path, typer.Option(help="The folder to write into.")] = Path("report"),
) -> None:
    """Write CSV files for a spreadsheet, and a page with accuracy, questions and words."""
    from ref_memory_ros.study.report import write_report

    written = write_report(logs, output)
    typer.echo("\n".join([*written.notes, f"Wrote {written.page}, and three CSV files beside it."]))


@app.command()
def withdraw(
    participant: Annotated[str, typer.Argument(help="The participant's code.")],
    memory: Annotated[Path | None, typer.Option(help="The study's memory file.")] = None,
    robot: Robot = False,
    copies: Annotated[
        list[Path] | None,
        typer.Option("--log", help="A log that was moved or copied. May be repeated."),
    ] = None,
    namespace: Namespace = "",
    timeout: Timeout = 60,
) -> None:
    """Erase a participant from the memory, logs, pictures and reports. There is no undo."""
    from ref_memory_ros.study.log_reader import read_log

    has_memory = bool(memory or robot or namespace)
    if not (participant := clean(participant)) or not (has_memory or copies):
        raise InputError("Give a participant, and --memory, --robot or --log. Nothing has changed.")
    logs = [read_log(each).path for each in copies or []]
    try:
        if has_memory:
            memory_commands.forget(
                None, None, participant, memory or Path(), robot, namespace, timeout
            )
    finally:  # The copies may hold someone whom the memory no longer does.
        for log in logs:
            typer.echo(f"Lines erased from {log}: {erase_person(log, participant)}.")
    typer.echo(
        "Any report that held them is deleted. Write it again with `ref-memory study report`."
    )
