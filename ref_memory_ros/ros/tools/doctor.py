"""Listens to a robot's camera, transforms, arm and diagnostics for `ref-memory doctor`."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from ref_memory_ros.core.errors import InputError, SettingsError
from ref_memory_ros.core.settings.nodes import PerceptionNodeSettings, PickNodeSettings
from ref_memory_ros.ros.bringup.main import missing_module
from ref_memory_ros.ros.bringup.node_choice import NODES
from ref_memory_ros.ros.common.diagnostics import DIAGNOSTICS
from ref_memory_ros.ros.nodes.perception.camera_input import CameraInput, Capture
from ref_memory_ros.ros.nodes.perception.camera_pose import CameraPose
from ref_memory_ros.ros.tools.doctor_findings import Finding

_SETTLE_S = 2.5
"""Time for discovery, and for two rounds of diagnostics."""
_ArmCheck = Callable[[Capture | None, float], Iterable[Finding]]


def examine(
    settings: PerceptionNodeSettings, timeout_s: float, arm: PickNodeSettings | None = None
) -> list[Finding]:
    """Check the camera, its transform, the running nodes and any `arm`. rclpy must be running.

    It hears the camera through the perception node's own code and settings, and publishes nothing.
    It listens until a frame has no fault, and for `timeout_s` at most.
    """
    node, executor = Node("ref_memory_doctor"), SingleThreadedExecutor()
    executor.add_node(node)
    statuses: dict[str, DiagnosticStatus] = {}
    node.create_subscription(
        DiagnosticArray, DIAGNOSTICS, lambda m: statuses.update({s.name: s for s in m.status}), 10
    )
    camera, camera_pose = CameraInput(node, settings), CameraPose(node, settings)
    check_arm = _arm_check(node, arm)

    def listen() -> list[Finding]:
        end_s = time.monotonic() + timeout_s
        of_camera, taken = _listen(node, camera, camera_pose, settings, timeout_s)
        return [*of_camera, *check_arm(taken, end_s)]

    with ThreadPoolExecutor(1) as worker:
        findings = worker.submit(listen)
        while not findings.done():
            executor.spin_once(0.1)
    nodes = [*NODES, "pick"] if arm else NODES
    names = [node.resolve_topic_name(name, only_expand=True) for name in nodes]
    executor.shutdown()
    node.destroy_node()
    return [*findings.result(), *(_of_node(name, statuses.get(name)) for name in names)]


def _arm_check(node: Node, arm: PickNodeSettings | None) -> _ArmCheck:
    if arm is None:
        return lambda *_: []
    try:
        from ref_memory_ros.ros.tools.arm_doctor import ArmDoctor

        return ArmDoctor(node, arm).examine
    except (ImportError, SettingsError) as error:
        reason = missing_module(error) if isinstance(error, ImportError) else str(error)
        return lambda *_: [Finding("arm", "fault", reason)]


def _listen(
    node: Node,
    camera: CameraInput,
    camera_pose: CameraPose,
    settings: PerceptionNodeSettings,
    timeout_s: float,
) -> tuple[list[Finding], Capture | None]:
    """Until a frame has no fault, or the time is up: the first frames may lack their partners.

    It gives the last frame too, as the camera gave it.
    """
    start_s, taken, capture, fault = time.monotonic(), None, None, ""
    while (waited_s := time.monotonic() - start_s) < timeout_s:
        if capture and not any(capture.faults.values()) and waited_s > _SETTLE_S:
            break
        try:
            if newer := camera.take(0.2):
                taken, capture = newer, camera_pose.place(newer)
        except InputError as error:
            fault = str(error)
    qos = _of_qos(node, camera, settings)
    if capture is None:
        topic = camera.color_topic
        fault = fault or f"No images on {topic} in {timeout_s:g} s. {camera.why_silent(topic)}"
        return [Finding("camera", "fault", fault), *qos], None
    height, width = capture.frame.rgb.shape[:2]
    heard = Finding("camera", "ok", f"{width}x{height} on {camera.color_topic}.")
    return [heard, *qos, *_of_capture(capture, camera, settings)], taken


def _of_qos(node: Node, camera: CameraInput, settings: PerceptionNodeSettings) -> list[Finding]:
    topics = {camera.color_topic, camera.compressed_topic, camera.depth_topic, camera.info_topic}
    offered = {
        (topic, each.qos_profile.reliability.name.lower())
        for topic in topics
        for each in node.get_publishers_info_by_topic(topic)
    }
    unheard = sorted(topic for topic, reliability in offered if reliability == "best_effort")
    if settings.camera_reliability == "reliable" and unheard:
        advice = "Set camera_reliability to auto."
        return [
            Finding("QoS", "fault", f"Best-effort, and unheard: {', '.join(unheard)}. {advice}")
        ]
    kinds = " and ".join(sorted({reliability for _, reliability in offered}))
    return (
        [Finding("QoS", "ok", f"The camera publishes as {kinds}; we hear that.")] if offered else []
    )


def _of_capture(
    capture: Capture, camera: CameraInput, settings: PerceptionNodeSettings
) -> Iterator[Finding]:
    if_well = {
        "depth": f"{camera.depth_topic} has the shape, frame and stamps of colour.",
        "transform": f"Poses are given in '{capture.header.frame_id}'.",
        "clock": "The images' stamps agree with this computer's clock.",
    }
    if settings.detector == "external":
        if_well["detections"] = "The outside detector's boxes match the images."
    for subject, fault in capture.faults.items():
        if fault:
            yield Finding(subject.replace("_", " "), "fault", fault)
        elif subject in if_well:
            yield Finding(subject, "ok", if_well[subject])


def _of_node(name: str, status: DiagnosticStatus | None) -> Finding:
    if status is None:
        return Finding(
            name, "note", "Not running. Start it with `ref-memory run` or the launch file."
        )
    return Finding(name, "ok" if status.level == DiagnosticStatus.OK else "fault", status.message)
