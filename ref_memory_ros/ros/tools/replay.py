"""Publishes a recording as a camera would."""

import time
from collections.abc import Callable, Iterator

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from ref_memory_ros.io.recordings import RecordedFrame
from ref_memory_ros.ros.common.conversions import camera_messages
from ref_memory_ros.ros.common.topics import CAMERA_INFO, COLOR, DEPTH

_STILL_PERIOD_S = 0.2


class CameraOutput:
    """Publishers on `node` for colour, depth and camera info."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publishers = [
            node.create_publisher(kind, topic, 2)
            for kind, topic in ((Image, COLOR), (Image, DEPTH), (CameraInfo, CAMERA_INFO))
        ]

    @property
    def is_heard(self) -> bool:
        """Whether anything subscribes to the colour topic."""
        return bool(self._publishers[0].get_subscription_count())

    def publish(self, shot: RecordedFrame) -> None:
        """Publish a frame, stamped with the present time whenever it was recorded."""
        header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=shot.frame_id)
        messages = camera_messages(shot.frame, header)
        for publisher, message in reversed(list(zip(self._publishers, messages, strict=True))):
            if message is not None:
                publisher.publish(message)


def play(camera: CameraOutput, shots: Iterator[RecordedFrame], hold_s: float, speed: float) -> int:
    """Publish recorded frames, and give their number.

    Timed frames keep their pace, times `speed`. A still is published again and again for `hold_s`.
    """
    shot, count, due_s = next(shots, None), 0, time.monotonic()
    while shot is not None:
        following = next(shots, None)
        gap_s = following.frame.stamp_s - shot.frame.stamp_s if following else 0.0
        is_still = not gap_s and not shot.frame.stamp_s
        due_s += hold_s if is_still else max(gap_s, 0) / speed
        camera.publish(shot)
        while due_s - time.monotonic() > _STILL_PERIOD_S:
            time.sleep(_STILL_PERIOD_S)
            camera.publish(shot)
        time.sleep(max(due_s - time.monotonic(), 0))
        shot, count = following, count + 1
    return count


def replay(
    read: Callable[[], Iterator[RecordedFrame]], hold_s: float, speed: float, loop: bool
) -> int:
    """Wait for a listener, play a recording, and give the number of frames in it.

    Args:
        read: Opens the recording at its start.
        hold_s: How long each still is shown.
        speed: The pace of timed frames, where 1 is as recorded.
        loop: Start again at the end, until interrupted.
    """
    node = Node("replay")
    try:
        camera = CameraOutput(node)
        while not camera.is_heard:
            topic = node.resolve_topic_name(COLOR)
            node.get_logger().info(f"Waiting for a listener on {topic}.", throttle_duration_sec=10)
            time.sleep(0.2)
        while (count := play(camera, read(), hold_s, speed)) and loop:
            pass
        return count
    finally:
        node.destroy_node()
