"""The last frames on `tracks`, and which object each of their tracks is, by `objects`."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.types import Track, TrackedFrame
from ref_memory_ros.io.image_messages import stamp_s_of
from ref_memory_ros.msg import Objects, Tracks
from ref_memory_ros.ros.common.topics import OBJECTS, TRACKS
from ref_memory_ros.ros.common.track_messages import TrackReader

_KEPT = 200
"""Over 6 s at 30 Hz. A goal names a frame that is as old as its command took to ground."""


class HeardFrame(NamedTuple):
    """One message on `tracks`, unpacked. Its 3D boxes are in the frame that `header` names."""

    header: Header
    tracked: TrackedFrame


class Identified(NamedTuple):
    """Identity's verdict on the frame with this stamp: the track of each object, by its ID."""

    stamp_s: float
    tracks: dict[int, Track]


class RecentTracks:
    """Subscribes `node` to both topics, and unpacks a message only when it is asked for.

    The executor's thread fills it, and another may read it. A malformed frame is passed over.
    """

    def __init__(self, node: Node) -> None:
        self._heard: deque[_Packed] = deque(maxlen=_KEPT)
        self._objects = b""
        node.create_subscription(Tracks, TRACKS, self._on_tracks, 10, raw=True)
        node.create_subscription(Objects, OBJECTS, self._on_objects, 1, raw=True)

    def newest(self) -> HeardFrame | None:
        """Give the last frame that came, however old it is, or None if none has."""
        return next(self._newest_first(), None)

    def at(self, stamp_s: float) -> HeardFrame | None:
        """Give the frame with this stamp, or None if it never came or is no longer kept."""
        older = (each for each in self._newest_first() if each.tracked.stamp_s <= stamp_s)
        frame = next(older, None)
        return frame if frame and frame.tracked.stamp_s == stamp_s else None

    def identified(self) -> Identified:
        """Give identity's newest verdict. It names no track if its frame is not kept."""
        objects = deserialize_message(self._objects, Objects) if self._objects else Objects()
        frame = self.at(stamp_s_of(objects))
        # An object has the very box of its track.
        by_box = {track.box: track for track in frame.tracked.tracks} if frame else {}
        boxes = {each.id: tuple(each.box.tolist()) for each in objects.objects}
        tracks = {key: by_box[box] for key, box in boxes.items() if box in by_box}
        return Identified(stamp_s_of(objects), tracks)

    def _newest_first(self) -> Iterator[HeardFrame]:
        return (each.frame for each in reversed(self._heard.copy()) if each.frame)

    def _on_tracks(self, serialised: bytes) -> None:
        self._heard.append(_Packed(serialised))

    def _on_objects(self, serialised: bytes) -> None:
        self._objects = serialised


class _Packed:
    def __init__(self, serialised: bytes) -> None:
        self._serialised = serialised

    @cached_property
    def frame(self) -> HeardFrame | None:
        try:
            message = deserialize_message(self._serialised, Tracks)
            return HeardFrame(message.header, TrackReader().tracked(message))
        except (InputError, RuntimeError, ValueError):  # The grounding node reports it.
            return None
