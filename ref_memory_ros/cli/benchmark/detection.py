"""`ref-memory benchmark detection`."""

from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson, Assignments, Detector, given_settings
from ref_memory_ros.cli.output import print_figures
from ref_memory_ros.core.types import Box, Frame


def command(
    data: Annotated[Path, typer.Option(help="A folder of labelled RGB-D frames.")],
    detector: Detector = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Box F1 of what one `observe` finds in each frame."""
    from ref_memory_ros.benchmarks import detection
    from ref_memory_ros.session import Session

    settings = given_settings(assignments, detector=detector)

    def find_boxes(frame: Frame) -> list[Box]:
        with Session.open(None, **settings) as session:
            return [
                seen.box for seen in session.observe(frame.rgb, frame.depth_m, frame.intrinsics)
            ]

    print_figures(detection.run(data.expanduser(), find_boxes), as_json)
