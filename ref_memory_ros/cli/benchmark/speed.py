"""`ref-memory benchmark speed`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson, Assignments, Seed, given_settings
from ref_memory_ros.cli.output import print_figures
from ref_memory_ros.core.settings.session import Settings, parse_settings


def command(
    data: Annotated[Path, typer.Option(help="A folder of videos of moving things.")],
    seed: Seed = 0,
    frames: Annotated[int, typer.Option(min=2, help="The most frames of each clip.")] = 300,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """The time of a command and of a frame, beside plain eager PyTorch. It takes 30 minutes."""
    from ref_memory_ros.benchmarks.speed.benchmark import run, videos_in

    # With more threads, CPU time would count how long each library spins while it waits.
    settings = parse_settings(Settings, {"threads": 1} | given_settings(assignments))
    videos = videos_in(data.expanduser())
    with redirect_stdout(sys.stderr):
        figures = run(videos, trained_yolo(seed), settings, seed, frames)
    print_figures(figures, as_json)


def trained_yolo(seed: int) -> Path:
    """The cached YOLO weights for the objects of this seed's clips, trained now if missing.

    Training shows the objects in other places than the clips do.
    """
    from ref_memory_ros.benchmarks.speed import clips
    from ref_memory_ros.models.hub import default_cache
    from ref_memory_ros.training.detector import train_yolo

    if not (weights := default_cache() / f"yolo-{seed}.pt").exists():
        with redirect_stdout(sys.stderr):
            train_yolo(clips.items(seed), seed + 1, weights)
    return weights
