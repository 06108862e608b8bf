"""Hears a camera's topics, and hands over only the newest frame."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rclpy.clock import Clock
from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pictures import make_frame
from ref_memory_ros.core.settings.nodes import PerceptionNodeSettings
from ref_memory_ros.core.types import Frame
from ref_memory_ros.io.camera_info import with_depth
from ref_memory_ros.io.image_messages import decode_colour, decode_depth_m
from ref_memory_ros.ros.common.camera_presets import topic_names
from ref_memory_ros.ros.common.detection_messages import detections_from
from ref_memory_ros.ros.common.topics import CAMERA_INFO, COLOR, DEPTH, DETECTIONS
from ref_memory_ros.ros.nodes.perception.camera_subscription import CameraSubscription
from ref_memory_ros.ros.nodes.perception.frame_pairing import Stamped, Stream

_KEPT = 8
_KEPT_FOR_DETECTOR = 64
"""Two seconds at 30 Hz: an outside detector's boxes come long after their picture."""
_DETECTOR_WAIT_S = 2.0
_PARTNER_WAIT_S = 0.25
_OWN_DEPTH_WAIT_S = 0.02
_MATCH_EVERY_S = 0.5
_LONGEST_GAP_S = 1.5


@dataclass(frozen=True)
class Capture:
    """One camera frame, put together from its topics.

    Attributes:
        frame: The picture, with whatever depth and outside boxes could be used.
        header: The time of capture, and the frame that positions are given in.
        faults: What is wrong with each subject, such as `depth` or `detections`; "" if nothing is.
        heard_s: When the picture arrived, by `time.monotonic`.
    """

    frame: Frame
    header: Header
    faults: dict[str, str]
    heard_s: float


class CameraInput:
    """Subscribes `node` to a camera, and pairs colour with depth, camera info and outside boxes.

    The executor's thread fills it, and others call `take` and `peek`.

    Attributes:
        depth_topic: The resolved name of the raw depth topic.
    """

    def __init__(self, node: Node, settings: PerceptionNodeSettings) -> None:
        self._node, self._settings = node, settings
        self._changed = threading.Condition()
        self._is_external = settings.detector == "external"
        kept = _KEPT_FOR_DETECTOR if self._is_external else _KEPT
        self._colours, self._depths = Stream(kept), Stream(kept)
        self._infos, self._boxes, self._unpeeked = Stream(1), Stream(1), Stream(_KEPT)
        self._made_s, self._repeated_s = time.monotonic(), -math.inf
        self.depth_topic = node.resolve_topic_name(DEPTH)
        self._boxes_topic = node.resolve_topic_name(DETECTIONS)
        self._gap_ends_s = -math.inf
        self._topics: list[CameraSubscription] = []
        self._raw, self._compressed = self._hear_images(COLOR, "compressed", self._colours)
        self._hear_images(DEPTH, "compressedDepth", self._depths)
        names = topic_names(node.resolve_topic_name(CAMERA_INFO))
        self._info = self._hear(CameraInfo, names, partial(self._add, self._infos))
        if self._is_external:
            self._hear(Detection2DArray, [self._boxes_topic], partial(self._add, self._boxes))
        node.create_timer(_MATCH_EVERY_S, self._follow_publishers, clock=Clock())

    @property
    def color_topic(self) -> str:
        """The resolved name of the colour topic that is heard."""
        return self._raw.name

    @property
    def compressed_topic(self) -> str:
        """The resolved name of the compressed colour topic, heard until a raw image comes."""
        return self._compressed.name

    @property
    def info_topic(self) -> str:
        """The resolved name of the camera info topic that is heard."""
        return self._info.name

    @property
    def silence_s(self) -> float:
        """How long no new colour picture has come, by the wall clock."""
        return time.monotonic() - max(self._colours.heard_s, self._made_s)

    def why_silent(self, topic: str) -> str:
        """Say what the ROS graph shows of a silent topic, by its resolved name, and what to do."""
        if topic == self.color_topic and self._repeated_s > self._colours.heard_s:
            return "What comes has one and the same stamp, so it is no news. Restart the driver."
        publishers = self._node.get_publishers_info_by_topic(topic)
        if not publishers:
            images = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}
            others = [
                name
                for name, kinds in self._node.get_topic_names_and_types()
                if images.intersection(kinds) and self._node.count_publishers(name)
                if not name.endswith(("/debug_image", "/preview/compressed"))
            ]
            listed = f" Pictures are published on {', '.join(others[:8])}." if others else ""
            return f"Nothing publishes it. Start the driver, or correct the name.{listed}"
        offered = {each.qos_profile.reliability for each in publishers}
        if self._settings.camera_reliability == "reliable" and offered == {
            ReliabilityPolicy.BEST_EFFORT
        }:
            return "Its QoS is best-effort, so set camera_reliability to auto."
        return (
            f"It has a publisher of {publishers[0].topic_type}. If that is sending, the frames are "
            "lost on the way: make the driver's QoS reliable, or raise net.core.rmem_max."
        )

    def drop_old(self) -> None:
        """Forget the last frames of a camera that has since stopped."""
        with self._changed:
            if not self._colours.is_live:
                self._colours.recent.clear()

    def take(self, timeout_s: float) -> Capture | None:
        """Give the newest frame that has not been taken, and drop the older ones.

        Returns:
            The frame. None if none comes in `timeout_s`, or if its depth was lost on the way.

        Raises:
            InputError: The colour picture cannot be decoded.
        """
        with self._changed:
            if not self._changed.wait_for(lambda: self._colours.recent, timeout_s):
                return None
            if self._is_external:
                self._changed.wait_for(self._with_boxes, _DETECTOR_WAIT_S)
            has_depth = self._depths.is_live or self._node.count_publishers(self.depth_topic)
            if has_depth:
                self._wait_for_depth()
            colour = self._with_boxes() or self._with_depth(self._colours)
            colour = colour or self._colours.recent[-1]
            self._colours.drop_through(colour)
            if self._is_a_gap(colour):
                return None
            # Live depth that does not match is taken too, to say by how much.
            within_s = math.inf if self._depths.is_live else self._settings.max_depth_skew_s
            depth = self._depths.nearest(colour.stamp_s, within_s)
            info = self._infos.nearest(colour.stamp_s)
            boxes = self._boxes.recent.pop() if self._boxes.recent else None

        frame = make_frame(decode_colour(colour.message), None, None, colour.stamp_s)
        faults = {"depth": "", "detections": ""}
        try:
            frame = self._add_depth(frame, colour, depth, info)
        except InputError as error:
            faults["depth"] = f"{error} Until then there are no 3D positions."
        try:
            frame = self._add_boxes(frame, boxes) if self._is_external else frame
        except InputError as error:
            faults["detections"] = f"{error} Until then things are found by depth alone."
        return Capture(frame, self._header(colour), faults, colour.heard_s)

    def peek(self, timeout_s: float) -> Capture | None:
        """Give the newest frame with depth that it has not given yet, and leave it for `take`.

        Raises:
            InputError: The frame cannot be used. `take` reports the same fault.
        """
        with self._changed:
            colour = self._changed.wait_for(
                lambda: self._with_depth(self._unpeeked) if self._infos.recent else None, timeout_s
            )
            if colour is None:
                return None
            self._unpeeked.drop_through(colour)
            depth, info = self._depths.nearest(colour.stamp_s), self._infos.recent[-1]
        frame = make_frame(decode_colour(colour.message), None, None, colour.stamp_s)
        frame = self._add_depth(frame, colour, depth, info)
        return Capture(frame, self._header(colour), {}, colour.heard_s)

    def _header(self, colour: Stamped) -> Header:
        own = colour.message.header
        return Header(stamp=own.stamp, frame_id=self._settings.camera_frame or own.frame_id)

    def _wait_for_depth(self) -> None:
        """Depth and camera info travel apart from colour, and may be a moment behind."""

        def is_level() -> bool:
            return self._depths.recent[-1].stamp_s >= self._colours.recent[-1].stamp_s

        if self._changed.wait_for(
            lambda: self._infos.recent and self._with_depth(self._colours), _PARTNER_WAIT_S
        ):
            # At 30 Hz the depth of the frame before is close enough to pass, but is not its own.
            self._changed.wait_for(is_level, _OWN_DEPTH_WAIT_S)

    def _is_a_gap(self, colour: Stamped) -> bool:
        """A picture whose depth was lost is passed over, or every position would go with it."""
        if self._depths.nearest(colour.stamp_s, self._settings.max_depth_skew_s):
            self._gap_ends_s = math.inf
            return False
        self._gap_ends_s = min(self._gap_ends_s, time.monotonic() + _LONGEST_GAP_S)
        return time.monotonic() < self._gap_ends_s

    def _with_depth(self, colours: Stream) -> Stamped | None:
        skew_s, newest_first = self._settings.max_depth_skew_s, reversed(colours.recent)
        return next((c for c in newest_first if self._depths.nearest(c.stamp_s, skew_s)), None)

    def _with_boxes(self) -> Stamped | None:
        if not self._boxes.recent:
            return None
        return self._colours.nearest(self._boxes.recent[0].stamp_s, self._settings.max_depth_skew_s)

    def _add_depth(
        self, frame: Frame, colour: Stamped, depth: Stamped | None, info: Stamped | None
    ) -> Frame:
        if depth is None:
            topic, why = self.depth_topic, "Turn it on in the driver, or correct the name."
            why = self.why_silent(topic) if self._node.count_publishers(topic) else why
            raise InputError(f"No depth on {topic}. {why}")
        if abs(skew_s := depth.stamp_s - colour.stamp_s) > self._settings.max_depth_skew_s:
            raise InputError(
                f"Depth is stamped {skew_s:+.2f} s from colour; max_depth_skew_s is "
                f"{self._settings.max_depth_skew_s}. Synchronise the streams in the driver."
            )
        own, other = colour.message.header.frame_id, depth.message.header.frame_id
        if other != own and not self._settings.camera_frame:
            raise InputError(
                f"Depth is in frame '{other}' and colour in '{own}'. Use the driver's aligned "
                "depth topic or, if this one is aligned, set camera_frame."
            )
        if info is None:
            raise InputError(f"No camera info has come on {self.info_topic}. Check the name.")
        topic = self.color_topic if isinstance(colour.message, Image) else self.compressed_topic
        return with_depth(frame, decode_depth_m(depth.message), info.message, topic)

    def _add_boxes(self, frame: Frame, boxes: Stamped | None) -> Frame:
        if boxes is None:
            raise InputError(f"No boxes on {self._boxes_topic}. Start the detector, or remap it.")
        if abs(skew_s := boxes.stamp_s - frame.stamp_s) > self._settings.max_depth_skew_s:
            raise InputError(
                f"The boxes on {self._boxes_topic} match no recent picture: they are stamped "
                f"{skew_s:+.2f} s from the newest. Have the detector copy the image's header."
            )
        return replace(frame, detections=detections_from(boxes.message))

    def _hear_images(
        self, name: str, transport: str, stream: Stream
    ) -> tuple[CameraSubscription, CameraSubscription]:
        """Raw images or, until one comes, compressed ones. Gives the two topics in that order."""
        node, suffix = self._node, f"/{transport}"
        raw, packed = node.resolve_topic_name(name), node.resolve_topic_name(name + suffix)
        names = [packed]
        if packed == node.resolve_topic_name(name + suffix, only_expand=True):
            # Not remapped itself, so it follows the raw topic, as image_transport's does.
            names = [each + suffix for each in topic_names(raw.removesuffix(suffix))]
        compressed = self._hear(CompressedImage, names, partial(self._add, stream))

        def on_raw(image: Image) -> None:
            compressed.close()  # A driver compresses only for as long as someone listens.
            self._add(stream, image)

        if raw.endswith(suffix):
            return compressed, compressed
        return self._hear(Image, topic_names(raw), on_raw), compressed

    def _hear(self, kind: Any, names: list[str], hear: Callable[[Any], None]) -> CameraSubscription:
        reliability = self._settings.camera_reliability
        made = CameraSubscription(self._node, kind, names, hear, reliability, kind is CameraInfo)
        self._topics.append(made)
        return made

    def _follow_publishers(self) -> None:
        for each in self._topics:
            each.follow_publishers()

    def _add(self, stream: Stream, message: Any) -> None:
        with self._changed:
            # A driver that has hung may send its last picture again and again.
            if stream is self._colours and stream.repeats(message):
                self._repeated_s = time.monotonic()
                return
            stream.add(message)
            if stream is self._colours:
                self._unpeeked.add(message)
            self._changed.notify_all()
