"""`ref-memory benchmark live`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.benchmark.speed import Avx2, hold_to_avx2
from ref_memory_ros.cli.options import AsJson, Assignments, Detector, Seed, given_settings
from ref_memory_ros.cli.output import print_figures
from ref_memory_ros.core.settings.nodes import NodeSettings
from ref_memory_ros.core.settings.session import parse_settings
from ref_memory_ros.ros.bringup import sandbox
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.processes import ros_arguments


def command(
    data: Annotated[
        Path | None,
        typer.Option(
            help="Real tables, as for `benchmark tables`.", show_default="a simulated one"
        ),
    ] = None,
    seed: Seed = 0,
    minutes: Annotated[float, typer.Option(min=0.01, help="30 makes it a soak test.")] = 1.0,
    frames: Annotated[int, typer.Option(min=1, help="So many are sent between two changes.")] = 450,
    detector: Detector = None,
    avx2: Avx2 = False,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Latency, frame rate, start-up time and memory of the nodes, with RGB-D at 30 Hz."""
    if avx2:
        hold_to_avx2()
    sandbox.enter_private_domain()
    from ref_memory_ros.benchmarks.speed import clips

    with tempfile.TemporaryDirectory() as folder:
        values = given_settings(
            assignments, detector=detector, memory_file=Path(folder, "memory.db")
        )
        overrides = parse_settings(NodeSettings, values).model_dump(exclude_unset=True)
        arguments = ["--log-level", "error"]
        with ros_context(ros_arguments()):
            from ref_memory_ros.ros.tools.live_benchmark import measure

            shown = (
                clips.real_clips(data.expanduser(), seed) if data else clips.simulated_clips(seed)
            )
            arguments = [*ros_arguments(overrides=overrides), *arguments]
            figures = measure(shown, frames, arguments, 60 * minutes)
    print_figures(figures | {"avx2_only": avx2}, as_json)
