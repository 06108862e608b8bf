"""Keeps a session's view up with the newest `tracks`, and empties it when they stop."""

import threading
import time
from collections import deque
from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header

from ref_memory_ros.core.errors import InputError, MemoryFileError, RefMemoryError, TransformError
from ref_memory_ros.core.settings.nodes import GroundingNodeSettings
from ref_memory_ros.core.types import Floats, TrackedFrame
from ref_memory_ros.msg import Tracks
from ref_memory_ros.ros.common.conversions import xyz
from ref_memory_ros.ros.common.lifecycle_node import ManagedNode
from ref_memory_ros.ros.common.topics import TRACK_THING, TRACKS
from ref_memory_ros.ros.common.track_messages import TrackReader
from ref_memory_ros.ros.common.transforms import Transforms
from ref_memory_ros.session import Session
from ref_memory_ros.srv import TrackThing

_LOOK_WAIT_S = 20.0


class TrackInput:
    """Passes the newest `tracks` to a session, and reports their faults to `node`'s diagnostics.

    The executor's thread calls `hear`, and the worker all else.

    Attributes:
        header: The time of capture of what is in view, and the frame of its poses.
        tracked: What the session saw last.
    """

    def __init__(self, node: ManagedNode[GroundingNodeSettings]) -> None:
        self._node, self._reader, self._transforms = node, TrackReader(), Transforms(node)
        self._topic = node.resolve_topic_name(TRACKS)
        self._track_thing = node.create_client(TrackThing, TRACK_THING)
        self._unseen: deque[tuple[bytes, float]] = deque(maxlen=1)
        self._heard_s = self._seen_s = time.monotonic()
        self._delay_s = 0.0
        self.header, self.tracked = Header(), TrackedFrame([], (0, 0))

    @property
    def age_s(self) -> float:
        """How long ago the tracks that are in view arrived."""
        return time.monotonic() - self._seen_s

    @property
    def picture_age_s(self) -> float:
        """How long ago the picture that they were found in arrived. Clocks need not agree."""
        return self.age_s + self._delay_s

    def catch_up(self, session: Session) -> bool:
        """If the picture in view is too old to act on, wait for a newer one, and tell if any came.

        It waits for `stale_after_s`, and 20 s at most.
        """
        limit_s, has_changed = self._node.settings.stale_after_s, False
        deadline_s = time.monotonic() + min(limit_s, _LOOK_WAIT_S)
        while session.in_view and self.picture_age_s > limit_s and time.monotonic() < deadline_s:
            time.sleep(0.02)
            has_changed |= bool(self._unseen) and self._see(session, *self._unseen.pop())
        return has_changed

    def hear(self, serialised: bytes) -> None:
        """Keep a raw message, in place of any unused one. It is unpacked only if it gets used."""
        self._heard_s = time.monotonic()
        self._unseen.append((serialised, self._heard_s))

    def update(self, session: Session) -> bool:
        """Show the session any new tracks, or empty a stale view. Tell whether it did either."""
        has_changed = bool(self._unseen) and self._see(session, *self._unseen.pop())
        if self.age_s > self._node.settings.stale_after_s:
            has_changed |= self.empty(session)
            if (silence_s := time.monotonic() - self._heard_s) > self._node.settings.stale_after_s:
                self._node.diagnostics.report(tracks=self._why_silent(silence_s))
        return has_changed

    def empty(self, session: Session) -> bool:
        """Take everything out of the session's view, and tell whether anything was in it."""
        if not session.in_view:
            return False
        self.tracked = TrackedFrame([], self.tracked.size)
        try:
            session.see(self.tracked)
        except MemoryFileError as error:
            self._node.diagnostics.report(memory=str(error))
        return True

    def point_of(self, click: PointStamped) -> Floats:
        """Give a click's (x, y, z) in metres, in the frame and at the time of the objects' poses.

        Raises:
            TransformError: Nothing links the click's frame to theirs.
        """
        target = self.header.frame_id or click.header.frame_id
        source = click.header.frame_id or target
        # The click's own stamp is not used: some versions of RViz take it from the wall clock.
        try:
            matrix = self._transforms.lookup(target, source, self.tracked.stamp_s or None)
        except TransformError:
            matrix = self._transforms.lookup(target, source, None)
        with np.errstate(invalid="ignore"):
            return np.asarray(matrix[:3, :3] @ xyz(click.point) + matrix[:3, 3])

    def ask_perception(self, where: Sequence[float]) -> tuple[TrackedFrame, int]:
        """Have the perception node do `Perceiver.add_missed`. The executor must be running.

        Args:
            where: A pixel (x, y), a box, or a point (x, y, z) in metres in the frame of the poses.

        Returns:
            The last frame's tracks, now with the thing, and the ID of its track.

        Raises:
            InputError: Nothing is there, or no perception node answers.
        """
        if not self._track_thing.service_is_ready():
            raise InputError(
                "No perception node can look where you pointed, so nothing has changed."
            )
        arrived = threading.Event()
        call = self._track_thing.call_async(TrackThing.Request(where=list(map(float, where))))
        call.add_done_callback(lambda _: arrived.set())
        if not arrived.wait(_LOOK_WAIT_S):
            self._track_thing.remove_pending_request(call)
            raise InputError(f"The perception node did not answer in {_LOOK_WAIT_S:.0f} s.")
        if not (response := call.result()).success:
            raise InputError(response.message)
        self._unseen.clear()  # What was heard meanwhile may be older, and lack the thing.
        self.header, self.tracked = response.tracks.header, self._reader.tracked(response.tracks)
        self._seen_s, self._delay_s = time.monotonic(), response.tracks.delay_s
        return self.tracked, response.track_id

    def _see(self, session: Session, serialised: bytes, heard_s: float) -> bool:
        try:
            tracks = deserialize_message(serialised, Tracks)
            tracked = self._reader.tracked(tracks)
            session.see(tracked)
        except MemoryFileError as error:
            self._node.diagnostics.report(memory=str(error))
            return False
        except (RefMemoryError, RuntimeError, ValueError) as error:
            self._node.diagnostics.report(tracks=f"Dropped a message on {self._topic}. {error}")
            return False
        self.header, self.tracked, self._seen_s = tracks.header, tracked, heard_s
        self._delay_s = tracks.delay_s
        self._node.diagnostics.report(tracks="", memory="")
        return True

    def _why_silent(self, silence_s: float) -> str:
        advice = (
            "The perception node is there; its diagnostics say why."
            if self._node.count_publishers(self._topic)
            else "Start the perception node in this namespace, or check the network to it."
        )
        return f"No tracks on {self._topic} for {silence_s:.0f} s, so nothing is in view. {advice}"
