"""`ref-memory benchmark pick`."""

from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson, Assignments, Detector, Seed, given_settings
from ref_memory_ros.cli.output import print_figures


def command(
    robot: Annotated[str, typer.Option(help="baxter, panda or ur5.")] = "baxter",
    task: Annotated[str, typer.Option(help="pick or place.")] = "pick",
    seed: Seed = 0,
    trials: Annotated[int, typer.Option(min=1, help="How many tables.")] = 50,
    objects: Annotated[Path | None, typer.Option(help="A folder of scans.")] = None,
    count: Annotated[int, typer.Option(min=6, max=12, help="Objects on each table.")] = 6,
    detector: Detector = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """How often a typed command ends with the right object lifted, or put in the right place."""
    from ref_memory_ros.benchmarks.pick.benchmark import run
    from ref_memory_ros.session import Session
    from ref_memory_ros.sim.scans import load_scans

    settings = given_settings(assignments, detector=detector)
    scans = load_scans(objects.expanduser()) if objects else None
    figures = run(lambda: Session.open(None, **settings), seed, trials, scans, count, robot, task)
    print_figures(figures, as_json)
