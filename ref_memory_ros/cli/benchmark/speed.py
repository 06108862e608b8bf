"""`ref-memory benchmark speed`."""

import os
import random
import sys
from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson, Assignments, Seed, given_settings
from ref_memory_ros.cli.output import print_figures
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.session import Settings, parse_settings

Avx2 = Annotated[bool, typer.Option("--avx2", help="Use no instructions that are newer than AVX2.")]
_COMMANDS_A_TABLE = 10


def command(
    data: Annotated[Path, typer.Option(help="A folder of real tables, as for `benchmark tables`.")],
    commands: Annotated[
        Path | None,
        typer.Option(
            help="People's sentences, as for `benchmark intents`.",
            show_default="commands/huric.jsonl beside --data",
        ),
    ] = None,
    frames: Annotated[int, typer.Option(min=1, help="How many tables, spread over the set.")] = 12,
    avx2: Avx2 = False,
    seed: Seed = 0,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """The CPU time of a new table and of a command, beside plain eager PyTorch."""
    if avx2:
        hold_to_avx2()
    from ref_memory_ros.benchmarks.intents.public_sets import PublicCommand
    from ref_memory_ros.benchmarks.speed.benchmark import run
    from ref_memory_ros.benchmarks.tables import read_tables
    from ref_memory_ros.io.json_lines import read_json_lines

    # With more threads, CPU time would count how long each library spins while it waits.
    settings = parse_settings(Settings, {"threads": 1} | given_settings(assignments))
    data = data.expanduser()
    tables = [each for each in read_tables(data) if each.objects]
    tables = tables[:: max(len(tables) // frames, 1)][:frames]
    file = commands.expanduser() if commands else data.resolve().parent / "commands" / "huric.jsonl"
    lines = read_json_lines(file, PublicCommand)
    requests = sorted({each.text for each in lines if (each.act, each.language) == ("fetch", "en")})
    if not (tables and requests):
        raise InputError(
            f"{data} needs a table with things, and {file} an English request to fetch."
        )
    chosen = random.Random(seed).sample(
        requests, min(_COMMANDS_A_TABLE * len(tables), len(requests))
    )
    print_figures(run(data, tables, chosen, settings) | {"avx2_only": avx2}, as_json)


def hold_to_avx2() -> None:
    """Start this command again under `AVX2_ONLY`, which libraries read only when they load."""
    from ref_memory_ros.models.engines.runtime import AVX2_ONLY

    if not AVX2_ONLY.items() <= os.environ.items():
        os.execve(sys.executable, sys.orig_argv, os.environ | AVX2_ONLY)
