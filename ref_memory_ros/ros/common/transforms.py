"""Transforms from tf2_ros where it is installed, and from /tf and /tf_static where it is not."""

import time
from functools import partial
from importlib.util import find_spec

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped
from rclpy.clock import JumpThreshold
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from tf2_msgs.msg import TFMessage

from ref_memory_ros.core.errors import TransformError
from ref_memory_ros.core.geometry import rigid
from ref_memory_ros.core.types import Floats
from ref_memory_ros.io.image_messages import stamp_s_of
from ref_memory_ros.ros.common.conversions import time_message, xyz, xyzw
from ref_memory_ros.ros.common.transform_tree import HISTORY_S, TransformTree

CLOCK_ADVICE = "Give every node the same use_sim_time, and synchronise the computers' clocks."


class Transforms:
    """Has `node` listen to the transforms, and looks them up from any thread."""

    def __init__(self, node: Node) -> None:
        self._stamps = _Stamps()
        self._tree = (_Tf2 if find_spec("tf2_ros") else _listening_tree)(node, self._stamps)
        # A looping bag turns the clock back; what is buffered then lies in the future.
        threshold = JumpThreshold(min_forward=None, min_backward=Duration(seconds=-1))
        self._on_jump = node.get_clock().create_jump_callback(
            threshold, post_callback=lambda _: self._tree.clear()
        )

    def lookup(self, target: str, source: str, stamp_s: float | None, wait_s: float = 0) -> Floats:
        """Give the 4x4 that takes points from the frame `source` to the frame `target`.

        Args:
            target: The frame to convert to.
            source: The frame to convert from.
            stamp_s: The time for which it is wanted. None: the newest.
            wait_s: How long to wait for it to come. Wait only off the executor's thread.

        Raises:
            TransformError: There is no such transform. The message says what to do.
        """
        target, source = target.lstrip("/"), source.lstrip("/")
        deadline_s = time.monotonic() + wait_s
        while target != source:
            try:
                return self._tree.lookup(target, source, stamp_s)
            except TransformError as error:
                if time.monotonic() >= deadline_s:
                    message = f"There is no transform from '{source}' to '{target}': {error}."
                    raise TransformError(f"{message} {self._advice(stamp_s)}") from error
                time.sleep(0.005)
        return np.eye(4)

    def _advice(self, stamp_s: float | None) -> str:
        current_s = self._stamps.current_s
        if stamp_s and current_s is not None and abs(current_s - stamp_s) > HISTORY_S:
            return (
                f"The clocks are mixed: it is needed for {stamp_s:.0f} s, and /tf is at "
                f"{current_s:.0f} s. {CLOCK_ADVICE}"
            )
        return "Publish it, or correct the frame's name."


class _Stamps:
    """Follows the time on /tf."""

    def __init__(self) -> None:
        self._newest_s: dict[str, float] = {}
        self._last_s, self._heard_s = 0.0, -np.inf

    @property
    def current_s(self) -> float | None:
        """None if /tf is silent."""
        return self._last_s if time.monotonic() - self._heard_s < HISTORY_S / 2 else None

    def is_rewound(self, child: str, stamp_s: float) -> bool:
        """A bag may loop with no /clock. Its transforms would be dropped as too old."""
        self._last_s, self._heard_s = stamp_s, time.monotonic()
        rewound = stamp_s < self._newest_s.get(child, stamp_s) - HISTORY_S
        if rewound:
            self._newest_s.clear()
        self._newest_s[child] = max(stamp_s, self._newest_s.get(child, stamp_s))
        return rewound


class _Tf2:
    def __init__(self, node: Node, stamps: _Stamps) -> None:
        import tf2_ros

        self._errors = tf2_ros.TransformException
        self._buffer = tf2_ros.Buffer(Duration(seconds=HISTORY_S))
        self._stamps = stamps
        # The listener hands its transforms to this object, which passes them on.
        self.set_transform_static = self._buffer.set_transform_static
        self._listener = tf2_ros.TransformListener(self, node)

    def set_transform(self, link: TransformStamped, authority: str) -> None:
        if self._stamps.is_rewound(link.child_frame_id, stamp_s_of(link)):
            self.clear()
        self._buffer.set_transform(link, authority)

    def clear(self) -> None:
        self._buffer.clear()

    def lookup(self, target: str, source: str, stamp_s: float | None) -> Floats:
        stamp = Time.from_msg(time_message(stamp_s or 0.0))
        try:
            return _matrix(self._buffer.lookup_transform(target, source, stamp).transform)
        except self._errors as error:
            raise TransformError(str(error).strip(" .")) from error


def _listening_tree(node: Node, stamps: _Stamps) -> TransformTree:
    tree = TransformTree()

    def add(static: bool, message: TFMessage) -> None:
        for link in message.transforms:
            parent, child = link.header.frame_id.lstrip("/"), link.child_frame_id.lstrip("/")
            numbers = [*xyz(link.transform.translation), *xyzw(link.transform.rotation)]
            if np.isfinite(numbers).all() and np.linalg.norm(numbers[3:]) > 0.5:
                stamp_s = None if static else stamp_s_of(link) or None
                if stamp_s is not None and stamps.is_rewound(child, stamp_s):
                    tree.clear()
                tree.add(parent, child, _matrix(link.transform), stamp_s)
            else:
                warning = f"Ignoring the invalid transform from '{parent}' to '{child}'."
                node.get_logger().warning(warning, throttle_duration_sec=10)

    latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(TFMessage, "/tf", partial(add, False), 100)
    node.create_subscription(TFMessage, "/tf_static", partial(add, True), latched)
    return tree


def _matrix(transform: Transform) -> Floats:
    return rigid(xyz(transform.translation), xyzw(transform.rotation))
