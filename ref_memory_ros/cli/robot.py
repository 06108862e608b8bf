"""Commands that start the nodes or talk to them."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import (
    Assignments,
    Detector,
    Namespace,
    Speaker,
    Words,
    given_settings,
)
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.ros.bringup.config_files import config_file
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.node_choice import ARMS, robot_nodes
from ref_memory_ros.ros.bringup.option_check import check_options
from ref_memory_ros.ros.bringup.processes import ros_arguments, running, supervise
from ref_memory_ros.ros.common.camera_presets import CAMERAS, camera_advice, remappings
from ref_memory_ros.ros.common.topics import CLICKS

Timeout = Annotated[float, typer.Option(min=0, help="Seconds to wait for the robot.")]
Params = Annotated[Path | None, typer.Option(help="A ROS parameter file.")]
Preset = Annotated[str, typer.Option(help=f"A topic preset: {', '.join(CAMERAS)}.")]
ArmChoice = Annotated[str, typer.Option(help=f"The arm that picks: {', '.join(ARMS)}.")]
TargetFrame = Annotated[str | None, typer.Option(help="The frame of every pose.")]
UseSimTime = Annotated[bool, typer.Option("--use-sim-time", help="Follow /clock.")]
_LARGEST_ID = 2**63 - 1


def run(
    memory: Annotated[Path | None, typer.Option(help="The memory file.")] = None,
    detector: Detector = None,
    params: Params = None,
    camera: Preset = "generic",
    color_topic: str = "",
    depth_topic: str = "",
    camera_info_topic: str = "",
    click_topic: Annotated[str, typer.Option(help="Give each robot its own.")] = CLICKS,
    target_frame: TargetFrame = None,
    arm: ArmChoice = "none",
    console: Annotated[bool, typer.Option("--console", help="Serve the web console.")] = False,
    speech: Annotated[bool, typer.Option("--speech", help="Start the speech node.")] = False,
    namespace: Namespace = "",
    use_sim_time: UseSimTime = False,
    assignments: Assignments = None,
) -> None:
    """Start the nodes, as robot.launch.py does."""
    params = params.expanduser() if params else config_file("robot.yaml")
    given = given_settings(
        assignments, memory_file=memory, detector=detector, target_frame=target_frame
    )
    names, implied = robot_nodes(arm, console, speech)
    overrides = check_options(params, namespace, given | implied)
    overrides |= {"use_sim_time": True} if use_sim_time else {}
    camera_topics = remappings(camera, color_topic, depth_topic, camera_info_topic)
    for line in camera_advice(camera):
        typer.echo(line)
    arguments = ros_arguments(namespace, params, overrides, [*camera_topics, (CLICKS, click_topic)])
    with suppress(KeyboardInterrupt), running(names, arguments) as nodes:
        raise typer.Exit(supervise(names, nodes))


def say(
    text: Words, speaker: Speaker = "", namespace: Namespace = "", timeout: Timeout = 60
) -> None:
    """Say something to the running robot, and print its reply."""
    from ref_memory_ros.core.text import clean
    from ref_memory_ros.ros.tools import grounding_client

    with ros_context(ros_arguments(namespace)):
        grounding = grounding_client.say(clean(" ".join(text)), clean(speaker), timeout)
    typer.echo(grounding.say or "That asks for nothing.")


def correct(
    object_id: Annotated[int, typer.Argument(min=1, max=_LARGEST_ID, help="The object meant.")],
    grounding_id: Annotated[int, typer.Option(min=0, max=_LARGEST_ID, help="0: the latest.")] = 0,
    namespace: Namespace = "",
    timeout: Timeout = 60,
) -> None:
    """Tell the running robot which object the last command meant."""
    from ref_memory_ros.ros.tools import grounding_client

    with ros_context(ros_arguments(namespace)):
        typer.echo(grounding_client.correct(object_id, grounding_id, timeout))


def replay(
    source: Annotated[Path, typer.Argument(help="A video, picture, folder or ROS bag.")],
    loop: Annotated[bool, typer.Option("--loop", help="Start again at the end.")] = False,
    hold: Annotated[float, typer.Option(min=0.01, help="Seconds to show each still.")] = 3.0,
    speed: Annotated[float, typer.Option(min=0.01, help="The pace of a video or bag.")] = 1.0,
    color_topic: Annotated[str, typer.Option(help="Which of a bag's topics is colour.")] = "",
    depth_topic: Annotated[str, typer.Option(help="Which of a bag's topics is depth.")] = "",
    namespace: Namespace = "",
) -> None:
    """Publish a recording as a camera. A folder holds pictures, or RGB-D with frames.jsonl."""
    from ref_memory_ros.io.recordings import read_recording
    from ref_memory_ros.ros.tools import replay as player

    read = partial(read_recording, source, color_topic, depth_topic)
    if next(read(), None) is None:
        raise InputError(f"{source} holds no frames.")
    with suppress(KeyboardInterrupt), ros_context(ros_arguments(namespace)):
        typer.echo(f"Published {player.replay(read, hold, speed, loop)} frames.")
