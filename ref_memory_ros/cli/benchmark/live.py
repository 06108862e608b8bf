"""`ref-memory benchmark live`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.benchmark.speed import trained_yolo
from ref_memory_ros.cli.options import AsJson, Assignments, Seed, given_settings
from ref_memory_ros.cli.output import print_figures
from ref_memory_ros.core.settings.nodes import NodeSettings
from ref_memory_ros.core.settings.session import parse_settings
from ref_memory_ros.ros.bringup import sandbox
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.processes import ros_arguments


def command(
    seed: Seed = 0,
    minutes: Annotated[float, typer.Option(min=0.01, help="30 makes it a soak test.")] = 1.0,
    frames: Annotated[int, typer.Option(min=1, max=900, help="The clip's length.")] = 150,
    detector: Annotated[
        str, typer.Option(help="yolo (trained on the simulator), detr or none.")
    ] = "none",
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Latency, frame rate, start-up time and memory of the nodes, with RGB-D at 30 Hz."""
    sandbox.enter_private_domain()
    from ref_memory_ros.benchmarks.speed import clips, unseen_commands

    with tempfile.TemporaryDirectory() as folder:
        values = given_settings(
            assignments, detector=detector, memory_file=Path(folder, "memory.db")
        )
        overrides = parse_settings(NodeSettings, values).model_dump(exclude_unset=True)
        arguments = ["--log-level", "error"]
        with ros_context(ros_arguments()):
            from ref_memory_ros.ros.tools.live_benchmark import measure

            if overrides["detector"] == "yolo" and "detector_weights" not in overrides:
                overrides["detector_weights"] = str(trained_yolo(seed))
            clip = list(clips.clip(clips.sliding_objects, seed, frames))
            commands = unseen_commands.endless_requests(clips.items(seed))
            arguments = [*ros_arguments(overrides=overrides), *arguments]
            figures = measure(clip, clips.RATE_HZ, commands, arguments, 60 * minutes)
    print_figures({"detector": detector, **figures}, as_json)
