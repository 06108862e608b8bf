"""`ref-memory benchmark identity`."""

from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson, Assignments, Seed, given_settings
from ref_memory_ros.cli.output import print_figures
from ref_memory_ros.core.settings.session import Settings, parse_settings


def command(
    seed: Seed = 0,
    objects: Annotated[
        Path | None, typer.Option(help="A folder of scans.", show_default="generated objects")
    ] = None,
    events: Annotated[int, typer.Option(min=1, help="At least this many happen.")] = 300,
    detector: Annotated[str, typer.Option(help="auto, yolo, faster_rcnn, detr or none.")] = "none",
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """How often objects keep their IDs when they are hidden, moved, picked or lit anew."""
    from tqdm import tqdm

    from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
    from ref_memory_ros.benchmarks.identity.benchmark import episodes, score
    from ref_memory_ros.sim.scans import load_scans

    settings = parse_settings(Settings, given_settings(assignments, detector=detector))
    scans, models = load_scans(objects.expanduser()) if objects else [], CachedModels(settings)
    played = episodes(seed, events, scans, settings, models)
    figures = score(tqdm(played, unit=" tables", disable=None), settings, models)
    print_figures({"seed": seed, **figures}, as_json)
