"""Times the real nodes from outside, as a camera at 30 Hz and a person who gives commands."""

import itertools
import re
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from subprocess import Popen
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from ref_memory_ros.benchmarks.speed.clips import RATE_HZ, Clip
from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.core.types import Floats
from ref_memory_ros.io.image_messages import stamp_s_of
from ref_memory_ros.io.recordings import CAMERA_FRAME
from ref_memory_ros.msg import Grounding, Tracks, Utterance
from ref_memory_ros.ros.bringup.node_choice import NODES
from ref_memory_ros.ros.bringup.processes import running
from ref_memory_ros.ros.common.conversions import camera_messages
from ref_memory_ros.ros.common.topics import CAMERA_INFO, COLOR, DEPTH, TRACKS

_PATIENCE_S, _GRACE_S = 600.0, 120.0
_COMMAND_EVERY_S = 0.47  # Out of step with the detector's interval.


def measure(
    clips: Sequence[Clip],
    frames_a_clip: int,
    arguments: list[str],
    duration_s: float,
) -> dict[str, Any]:
    """Start perception and grounding, and measure their latency, frame rate and memory.

    They are started twice. The first start may convert models, so it is not timed.

    Args:
        clips: They are shown in turn, again and again.
        frames_a_clip: How many frames of each are sent before the next.
        arguments: The ROS arguments of both nodes.
        duration_s: How long commands are given for.

    Returns:
        The figures, by names that end in their units.

    Raises:
        RefMemoryError: A node ended, or no command gave a pose.
    """
    watch = _Stopwatch(clips, frames_a_clip)
    try:
        with running(NODES, arguments) as nodes:
            watch.first_pose(nodes)
        start_s = time.monotonic()
        with running(NODES, arguments) as nodes:
            watch.first_pose(nodes)
            return {
                "warm_start_s": time.monotonic() - start_s,
                **watch.run(nodes, duration_s),
            }
    finally:
        watch.close()


class _Stopwatch:
    def __init__(self, clips: Sequence[Clip], frames_a_clip: int) -> None:
        self._clip, self._numbers = clips[0], itertools.count()
        self._node = node = Node("stopwatch")
        self._command = node.create_publisher(Utterance, "utterance", 10)
        self._poses: list[tuple[float, float]] = []
        """When each came, and its age then."""
        self._tracks = self._sent = 0
        self._answered_s = 0.0
        node.create_subscription(PoseStamped, "target_pose", self._on_pose, 10)
        node.create_subscription(Grounding, "grounding", self._on_grounding, 10)
        node.create_subscription(Tracks, TRACKS, self._on_tracks, 10, raw=True)
        self._executor, self._is_over = SingleThreadedExecutor(), threading.Event()
        self._executor.add_node(node)
        self._camera = threading.Thread(target=self._film, args=(clips, frames_a_clip))
        self._camera.start()

    def close(self) -> None:
        self._is_over.set()
        self._camera.join()
        self._executor.shutdown()
        self._node.destroy_node()

    def first_pose(self, nodes: Sequence[Popen[bytes]]) -> None:
        self._spin(0.05)
        self._poses.clear()
        end_s = time.monotonic() + _PATIENCE_S
        while not self._poses:
            if time.monotonic() > end_s or any(each.poll() is not None for each in nodes):
                raise RefMemoryError("The nodes gave no pose. Their own messages above say why.")
            self._ask()
            self._spin(0.25, lambda: bool(self._poses))

    def run(self, nodes: Sequence[Popen[bytes]], duration_s: float) -> dict[str, Any]:
        self._spin(1.0)
        start_s, ages_s, memory_mb = time.monotonic(), [], []
        waits_s: list[float] = []
        self._tracks = self._sent = asked = 0
        replies_s = []
        # A short run on a busy computer goes on until there is something to report.
        while time.monotonic() < start_s + duration_s + _GRACE_S * (not (waits_s and self._tracks)):
            self._poses.clear()
            asked, asked_s = asked + 1, time.monotonic()
            self._answered_s = 0.0
            self._ask()
            self._spin(_COMMAND_EVERY_S)
            self._spin(10.0, lambda: bool(self._answered_s))
            replies_s += [self._answered_s - asked_s] if self._answered_s else []
            waits_s += [came_s - asked_s for came_s, _ in self._poses[:1]]
            ages_s += [age_s for _, age_s in self._poses[:1]]
            memory_mb.append(sum(_resident_mb(each.pid) for each in nodes))
        if not waits_s:
            raise RefMemoryError("No command gave a pose.")
        elapsed_s = time.monotonic() - start_s
        replies_ms = _by_sixth(1e3 * np.array(replies_s or waits_s))
        return {
            "command_growth": replies_ms[-1] / replies_ms[0],
            "reply_ms_by_sixth": replies_ms,
            "command_to_pose_p50_ms": 1e3 * np.quantile(waits_s, 0.5),
            "command_to_pose_p95_ms": 1e3 * np.quantile(waits_s, 0.95),
            "pose_age_p50_ms": 1e3 * np.quantile(ages_s, 0.5),
            "pose_age_p95_ms": 1e3 * np.quantile(ages_s, 0.95),
            "frames_sent_a_second": self._sent / elapsed_s,
            "frames_handled_a_second": self._tracks / elapsed_s,
            "commands": asked,
            "answers": len(replies_s),
            "poses": len(waits_s),
            "peak_memory_mb": max(memory_mb),
            "memory_mb_by_sixth": _by_sixth(np.array(memory_mb)),
        }

    def _ask(self) -> None:
        """Ask for the next thing on the table, in a new sentence and as someone new.

        So the parser has no answer ready, and each object's history fills up to its limit.
        """
        number, descriptions = next(self._numbers), self._clip.descriptions
        text = f"Robot {number}, pick up {descriptions[number % len(descriptions)]}"
        self._command.publish(Utterance(text=text, speaker=f"person {number}"))

    def _spin(self, duration_s: float, is_done: Callable[[], bool] = bool) -> None:
        end_s = time.monotonic() + duration_s
        while not is_done() and (left_s := end_s - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left_s)

    def _film(self, clips: Sequence[Clip], frames_a_clip: int) -> None:
        publishers = [
            self._node.create_publisher(kind, topic, 2)
            for kind, topic in ((CameraInfo, CAMERA_INFO), (Image, DEPTH), (Image, COLOR))
        ]
        header = Header(frame_id=CAMERA_FRAME)
        shots = [[camera_messages(frame, header)[::-1] for frame in each.frames] for each in clips]
        due_s = time.monotonic()
        for number in itertools.count():
            at = number // frames_a_clip % len(clips)
            self._clip, messages = clips[at], shots[at][number % len(shots[at])]
            due_s = max(due_s + 1 / RATE_HZ, time.monotonic() - 1 / RATE_HZ)
            if self._is_over.wait(due_s - time.monotonic()):
                return
            stamp = self._node.get_clock().now().to_msg()
            for publisher, message in zip(publishers, messages, strict=True):
                assert message
                message.header.stamp = stamp
                publisher.publish(message)
            self._sent += 1

    def _on_pose(self, pose: PoseStamped) -> None:
        self._poses.append((time.monotonic(), time.time() - stamp_s_of(pose)))

    def _on_grounding(self, _: Grounding) -> None:
        self._answered_s = time.monotonic()

    def _on_tracks(self, _: bytes) -> None:
        self._tracks += 1


def _by_sixth(values: Floats) -> list[float]:
    """The median of each sixth of the run."""
    return [
        round(float(np.median(each)), 1) for each in np.array_split(values, min(6, len(values)))
    ]


def _resident_mb(process_id: int) -> float:
    """Libraries and mapped model files count in full, for each process."""
    (size_kb,) = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process_id}/status").read_text())
    return int(size_kb) * 1024 / 1e6
