"""Puts the commands together. Each imports what it needs when it runs, so that help is quick."""

import logging
import signal
import sys

import typer

from ref_memory_ros.cli import (
    benchmark,
    demo,
    doctor,
    listen,
    memory,
    offline,
    robot,
    study,
    train,
    train_dialogue,
    try_out,
)
from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.ros.bringup.main import missing_module

app = typer.Typer(
    help="A robot that learns what people call things.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("try")(try_out.try_out)
for command in (
    demo.demo,
    demo.pictures,
    robot.run,
    doctor.doctor,
    robot.say,
    listen.listen,
    robot.correct,
    robot.replay,
    offline.ground,
    offline.download,
    train.write_episodes,
):
    app.command()(command)
app.add_typer(benchmark.app, name="benchmark")
app.add_typer(memory.app, name="memory")
app.add_typer(study.app, name="study")
app.add_typer(train.app, name="train")
app.add_typer(train_dialogue.app, name="train-dialogue")


def main() -> None:
    """Run the command line. An expected error exits with status 1 and a plain message."""
    log = logging.getLogger("ref_memory_ros")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    # SIGINT too: a shell starts background jobs with it ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        app(prog_name="ref-memory")
    except ImportError as error:
        sys.exit(f"Error: {missing_module(error)}")
    except (RefMemoryError, OSError) as error:
        sys.exit(f"Error: {error}")
