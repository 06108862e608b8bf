"""The newest cloud on `obstacles`, as the scan that the arm keeps clear of."""

import math

import numpy as np
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import PointCloud2

from ref_memory_ros.core.depth_scan import DepthScan
from ref_memory_ros.core.errors import InputError, TransformError
from ref_memory_ros.core.settings.nodes import PickNodeSettings
from ref_memory_ros.manipulation.outcome import PickCode, PickError
from ref_memory_ros.ros.common.scan_messages import scan_from
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.common.topics import OBSTACLES
from ref_memory_ros.ros.common.transforms import Transforms

_AWAITED = DepthScan(np.empty((0, 3)), np.zeros(3), -math.inf)
"""Too old for any use, so the picker waits for a real one and refuses if none comes."""
_FIRST_TRANSFORM_WAIT_S = 0.3


class Scans:
    """Subscribes `node` to `obstacles`, and unpacks a cloud only when it is asked for."""

    def __init__(self, node: SettingsNode[PickNodeSettings], transforms: Transforms) -> None:
        self._node, self._transforms = node, transforms
        self._heard = self._unpacked = b""
        self._scan, self._has_camera = _AWAITED, False
        self._topic = node.resolve_topic_name(OBSTACLES)
        node.create_subscription(PointCloud2, OBSTACLES, self._hear, 1, raw=True)
        node.create_timer(1.0, self._note_publisher)

    def newest(self) -> DepthScan | None:
        """Give the newest usable scan in the base frame. Call it off the executor's thread.

        Returns:
            None only if nothing has ever published `obstacles`. Once something has, its end must
            halt the arm, and not leave it to move blind.

        Raises:
            PickError: No scan so far has had a transform to the base frame.
        """
        self._note_publisher()
        if (heard := self._heard) is not self._unpacked:
            try:
                self._scan, self._unpacked = self._in_base(heard), heard
            except TransformError as error:
                # A moving camera's transform may be a moment behind, so the next call tries again.
                if self._scan is _AWAITED:
                    raise PickError(PickCode.INVALID_GOAL, str(error)) from error
            except InputError as error:
                self._unpacked = heard
                self._node.warn(OBSTACLES, f"Ignored a message on {self._topic}. {error}")
        return self._scan if self._has_camera or heard else None

    def _in_base(self, serialised: bytes) -> DepthScan:
        cloud = deserialize_message(serialised, PointCloud2)
        scan, base = scan_from(cloud), self._node.settings.base_frame
        wait_s = _FIRST_TRANSFORM_WAIT_S * (self._scan is _AWAITED)
        source, stamp_s = cloud.header.frame_id, scan.stamp_s or None
        return scan.transformed(self._transforms.lookup(base, source, stamp_s, wait_s))

    def _note_publisher(self) -> None:
        if self._node.count_publishers(self._topic):
            self._has_camera = True

    def _hear(self, serialised: bytes) -> None:
        self._heard = serialised
