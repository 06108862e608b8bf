"""`ref-memory doctor`."""

import importlib
import logging
import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import Assignments, Detector, Namespace, given_settings
from ref_memory_ros.cli.robot import ArmChoice, Params, Preset, TargetFrame, UseSimTime
from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.settings.nodes import PerceptionNodeSettings, PickNodeSettings
from ref_memory_ros.ros.bringup.config_files import config_file
from ref_memory_ros.ros.bringup.main import missing_module, ros_context
from ref_memory_ros.ros.bringup.node_choice import arm_parameters
from ref_memory_ros.ros.bringup.option_check import check_options
from ref_memory_ros.ros.bringup.parameter_file import read_parameters
from ref_memory_ros.ros.bringup.processes import ros_arguments
from ref_memory_ros.ros.common.camera_presets import remappings
from ref_memory_ros.ros.common.parameters import own_settings
from ref_memory_ros.ros.tools.doctor_findings import Finding

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


def doctor(
    detector: Detector = None,
    params: Params = None,
    camera: Preset = "generic",
    color_topic: str = "",
    depth_topic: str = "",
    camera_info_topic: str = "",
    target_frame: TargetFrame = None,
    arm: ArmChoice = "none",
    namespace: Namespace = "",
    use_sim_time: UseSimTime = False,
    timeout: Annotated[float, typer.Option(min=0.1, help="Seconds to wait for the robot.")] = 8,
    assignments: Assignments = None,
) -> None:
    """Check the install, models, camera, transforms and arm. Give it the options of `run`."""
    ros = _of_imports(
        "ROS", "ros.tools.doctor", "ros.common.lifecycle_node", "ros.common.conversions"
    )
    values = given_settings(assignments, detector=detector, target_frame=target_frame)
    values = of_pick = values | arm_parameters(arm)
    if params or ros.verdict == "ok":  # The default file is installed with the messages.
        params = params.expanduser() if params else config_file("robot.yaml")
        check_options(params, namespace, values)
        of_pick = read_parameters(params, namespace, "pick") | values
        values = read_parameters(params, namespace, "perception") | values
    settings = own_settings(PerceptionNodeSettings, values)
    arm_settings = None if arm == "none" else own_settings(PickNodeSettings, of_pick)
    clock = {"use_sim_time": bool(values.get("use_sim_time")) or use_sim_time}
    camera_topics = remappings(camera, color_topic, depth_topic, camera_info_topic)
    arguments = ros_arguments(namespace, None, clock, camera_topics)
    logging.getLogger("ref_memory_ros").setLevel(logging.WARNING)
    verdicts = set()
    for subject, verdict, text in _findings(ros, settings, arm_settings, arguments, timeout):
        verdicts.add(verdict)
        typer.echo(f"{typer.style(f'{verdict:6}', fg=_COLOURS[verdict])}{subject}: {text}")
    raise typer.Exit(int("fault" in verdicts))


def _findings(
    ros: Finding,
    settings: PerceptionNodeSettings,
    arm: PickNodeSettings | None,
    arguments: list[str],
    timeout_s: float,
) -> Iterator[Finding]:
    libraries = _of_imports("libraries", "session", "perception.pipeline")
    yield libraries
    if libraries.verdict == "ok":
        yield from _of_models(settings)
    yield ros
    if ros.verdict == "ok":
        from ref_memory_ros.ros.tools.doctor import examine

        with ros_context(arguments):
            yield from examine(settings, timeout_s, arm)


def _of_imports(subject: str, *modules: str) -> Finding:
    try:
        for module in modules:
            importlib.import_module(f"ref_memory_ros.{module}")
    except ImportError as error:
        return Finding(subject, "fault", missing_module(error))
    if subject != "ROS":
        return Finding(subject, "ok", f"{sys.executable} has them.")
    distribution, domain = os.environ.get("ROS_DISTRO", "wheels"), os.environ.get("ROS_DOMAIN_ID")
    return Finding(subject, "ok", f"{distribution}, with our messages, in domain {domain or 0}.")


def _of_models(settings: PerceptionNodeSettings) -> Iterator[Finding]:
    """Nothing is loaded or downloaded."""
    from ref_memory_ros.models.detectors import detr, yolo
    from ref_memory_ros.models.encoders import dino, sentences, siglip
    from ref_memory_ros.models.engines.runtime import choose_runtime
    from ref_memory_ros.models.hub import is_cached
    from ref_memory_ros.models.segmenter import sam

    try:
        yield Finding("device", "ok", f"{choose_runtime(settings)}.")
    except ModelError as error:
        yield Finding("device", "fault", str(error))
    here = {name: is_cached(name) for name in (siglip.NAME, dino.NAME, sentences.NAME)}
    if settings.segmenter == "sam":
        here[sam.NAME] = is_cached(sam.NAME)
    kind, weights = settings.chosen_detector, settings.detector_weights
    if kind == "detr":
        name = weights or detr.NAME
        here[name] = Path(name).expanduser().is_dir() or is_cached(name)
    elif weights and kind not in ("none", "external"):
        if not Path(weights).expanduser().exists():
            yield Finding("detector", "fault", f"There is no {weights}. Correct detector_weights.")
    elif kind == "yolo":
        here["YOLO"] = yolo.coco_weights().exists()
    elif kind == "faster_rcnn":
        yield Finding("detector", "note", "Its weights are not checked; `download` fetches them.")
    if kind == "yolo" and find_spec("ultralytics") is None:
        yield Finding("detector", "fault", "Ultralytics is missing. Install the 'yolo' extra.")
    if missing := [name for name, is_here in here.items() if not is_here]:
        remedy = f"Run `ref-memory download --detector {kind}` where there is a network."
        yield Finding("models", "fault", f"Not cached: {', '.join(missing)}. {remedy}")
    else:
        yield Finding("models", "ok", f"Cached: {', '.join(here)}.")
