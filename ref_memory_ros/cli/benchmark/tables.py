"""`ref-memory benchmark tables`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson, Assignments, Seed, given_settings
from ref_memory_ros.cli.output import print_figures
from ref_memory_ros.core.settings.session import Settings, parse_settings
from ref_memory_ros.core.types import Frame


def command(
    data: Annotated[Path, typer.Option(help="A folder of frames whose things have names.")],
    depth: Annotated[bool, typer.Option(help="Whether the frames' depth is used.")] = True,
    overlays: Annotated[
        Path | None, typer.Option(help="A folder for each frame with what was found drawn on it.")
    ] = None,
    seed: Seed = 0,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """How often things on real tables are found, fetched by description, and known by name."""
    from PIL import Image
    from tqdm import tqdm

    from ref_memory_ros.benchmarks.tables import LabelledFrame, Visit, read_tables
    from ref_memory_ros.models.loader import Models
    from ref_memory_ros.session import Session
    from ref_memory_ros.viz.overlay import annotate

    data, settings = data.expanduser(), parse_settings(Settings, given_settings(assignments))
    tables = read_tables(data)
    visit, models = Visit(tables, seed), Models(settings)
    for load in (models.segmenter, models.detector, models.crops, models.instances):
        load()  # Loading is no part of a table's cost.

    def frame_of(table: LabelledFrame) -> Frame:
        return table.read(data) if depth else replace(table.read(data), depth_m=None)

    def draw(table: LabelledFrame, frame: Frame) -> None:
        if overlays:
            overlays.expanduser().mkdir(parents=True, exist_ok=True)
            names = {each.id: session.names(each.id) for each in session.in_view}
            drawn = Image.fromarray(annotate(frame.rgb, session.in_view, names, None))
            drawn.save(overlays.expanduser() / f"{Path(table.rgb).stem}.png")

    with Session(None, settings, models, clock=lambda: visit.now_s) as session:
        frames = ((each, frame_of(each)) for each in tqdm(tables, unit=" tables", disable=None))
        print_figures(visit.play(session, frames, draw), as_json)
