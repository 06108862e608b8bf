"""Publishes all that the depth camera sees, for an arm to keep clear of."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from rclpy.node import Node
from sensor_msgs.msg import PointCloud2

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.depth.scanning import scan_of
from ref_memory_ros.ros.common.scan_messages import scan_message
from ref_memory_ros.ros.common.topics import OBSTACLES
from ref_memory_ros.ros.nodes.perception.camera_input import CameraInput

_PERIOD_S = 0.1


class ObstaclePublisher:
    """Has `node` publish a scan of the newest frame on `obstacles`, while someone subscribes.

    A scan is what halts the arm when a hand comes near. So it has a thread of its own, and never
    waits for the models.
    """

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(PointCloud2, OBSTACLES, 1)
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, camera: CameraInput, is_active: Callable[[], bool]) -> None:
        """Scan this camera's frames from now on, whenever `is_active` returns True."""
        thread = threading.Thread(target=self._run, args=(camera, is_active), name="obstacles")
        thread.daemon = True
        thread.start()
        self._thread = thread

    def close(self) -> None:
        """Stop, and wait for the scan that is under way."""
        self._closed.set()
        if self._thread:
            self._thread.join()

    def _run(self, camera: CameraInput, is_active: Callable[[], bool]) -> None:
        due_s = 0.0
        while not self._closed.wait(max(due_s - time.monotonic(), 0)):
            due_s = time.monotonic() + _PERIOD_S
            if is_active() and self._publisher.get_subscription_count():
                with suppress(InputError):  # The node's diagnostics say what is wrong with a frame.
                    self._publish_next(camera)

    def _publish_next(self, camera: CameraInput) -> None:
        capture = camera.peek(_PERIOD_S)
        # A covered camera must count as silent, and not as one that sees nothing in the way.
        if capture and (scan := scan_of(capture.frame)) and len(scan.points_m):
            self._publisher.publish(scan_message(scan, capture.header))
