"""Camera topics in, `tracks` and `obstacles` out."""

import os
import time
from array import array
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from sensor_msgs.msg import CompressedImage

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pictures import to_jpeg
from ref_memory_ros.core.settings.nodes import PerceptionNodeSettings
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import TrackedFrame
from ref_memory_ros.models.loader import Models
from ref_memory_ros.msg import Tracks
from ref_memory_ros.perception.pipeline import Perceiver
from ref_memory_ros.ros.common.futures import finished
from ref_memory_ros.ros.common.lifecycle_node import ManagedNode
from ref_memory_ros.ros.common.topics import PREVIEW, TRACK_THING, TRACKS
from ref_memory_ros.ros.common.track_messages import TrackWriter
from ref_memory_ros.ros.nodes.perception.camera_input import CameraInput, Capture
from ref_memory_ros.ros.nodes.perception.camera_pose import CameraPose
from ref_memory_ros.ros.nodes.perception.hand_filter import HandFilter
from ref_memory_ros.ros.nodes.perception.obstacle_publisher import ObstaclePublisher
from ref_memory_ros.ros.nodes.perception.pixel_service import serve_pixels
from ref_memory_ros.srv import TrackThing

_QUIET_S = 5.0
_FRAME_WAIT_S = 0.2
_PREVIEW_SIDE = 960
_PREVIEW_EVERY_S = 0.09
_NICENESS = 5


class PerceptionNode(ManagedNode[PerceptionNodeSettings]):
    """The lifecycle node that finds, tracks and embeds the things in the newest camera frame."""

    def __init__(self) -> None:
        super().__init__("perception", PerceptionNodeSettings)
        self._perceiver: Perceiver | None = None
        self._camera: CameraInput | None = None
        self._camera_pose, self._writer = CameraPose(self, self.settings), TrackWriter()
        self._hand_filter = HandFilter(self, self._camera_pose.transforms)
        self._tracks = self.create_publisher(Tracks, TRACKS, 1)
        self._preview = self.create_publisher(CompressedImage, PREVIEW, 1)
        self._obstacles = ObstaclePublisher(self)
        self.create_service(TrackThing, TRACK_THING, self._serve, callback_group=self.waiting)
        serve_pixels(self, self._live_capture)
        self._capture: Capture | None = None
        self._is_looping = False
        self._preview_due_s = self._busy_s = 0.0
        self._frames = self._things = 0

    def load(self) -> None:
        """Load the models, subscribe to the camera, and lower the process's priority."""
        settings = self.settings.as_group(Settings)
        self._perceiver = Perceiver(settings, Models(settings))
        # Only now, since a replay starts as soon as someone listens.
        if self._camera is None:
            self._camera = CameraInput(self, self.settings)
            self._obstacles.start(self._camera, lambda: self.is_active)
        _give_way()
        self.get_logger().info(f"Listening on {self._camera.color_topic}.")

    def unload(self) -> None:
        """Drop the tracks. The models stay in RAM, and the camera stays subscribed."""
        self._perceiver = None

    def close(self) -> None:
        """Stop perceiving and scanning."""
        super().close()
        self._obstacles.close()

    def on_activate(self, state: object) -> Any:
        """Have the worker begin to perceive frames."""
        assert self._camera
        self._camera.drop_old()
        if not self._is_looping:
            self._is_looping = True
            self.submit(self._step)
        return super().on_activate(state)

    def watch(self) -> dict[str, object]:
        """Report a silent camera, and count the frames since the last call and the tracks."""
        assert self._camera
        topic, silence_s = self._camera.color_topic, self._camera.silence_s
        if silence_s > _QUIET_S:
            why = self._camera.why_silent(topic)
            self.diagnostics.clear()  # What was wrong with the last frame is no longer the point.
            self.diagnostics.report(images=f"No images on {topic} for {silence_s:.0f} s. {why}")
        frames, self._frames = self._frames, 0
        return {"frames_a_second": frames, "things": self._things}

    def _step(self) -> None:
        """One frame a job, so that a transition gets its turn between two."""
        if not (self.is_active and self._camera):
            self._is_looping = False
            return
        try:
            if capture := self._camera.take(_FRAME_WAIT_S):
                self._publish(self._camera_pose.place(capture))
        except InputError as error:
            self.diagnostics.report(images=f"Dropped a frame. {error}")
        self.submit(self._step)

    def _publish(self, capture: Capture) -> None:
        assert self._perceiver
        start_s = time.monotonic()
        tracked = self._perceiver.perceive(capture.frame, self._busy_s)
        self._busy_s = time.monotonic() - start_s
        self._capture = capture
        self._tracks.publish(self._message(tracked, capture))
        self._frames, self._things = self._frames + 1, len(tracked.tracks)
        self.diagnostics.report(images="", **capture.faults)
        if self._preview.get_subscription_count() and time.monotonic() >= self._preview_due_s:
            self._preview_due_s = time.monotonic() + _PREVIEW_EVERY_S
            jpeg = array("B", to_jpeg(capture.frame.rgb, _PREVIEW_SIDE))
            self._preview.publish(CompressedImage(header=capture.header, format="jpeg", data=jpeg))

    def _message(self, tracked: TrackedFrame, capture: Capture) -> Tracks:
        if capture.faults["transform"]:
            tracked = replace(
                tracked, tracks=[replace(track, solid=None) for track in tracked.tracks]
            )
        tracked = self._hand_filter.without_hand(tracked, capture.header)
        message = self._writer.message(tracked, capture.header)
        message.delay_s = time.monotonic() - capture.heard_s
        return message

    def _live_capture(self) -> Capture | None:
        is_live = self.is_active and self._camera and self._camera.silence_s <= _QUIET_S
        return self._capture if is_live else None

    async def _serve(self, request: TrackThing.Request, _: TrackThing.Response) -> Any:
        return await finished(self, self.submit(lambda: self._track(list(request.where))))

    def _track(self, where: list[float]) -> TrackThing.Response:
        if not (self.is_active and self._perceiver and self._camera):
            return TrackThing.Response(message=f"I cannot look now. {self.idle}")
        if self._capture is None or self._camera.silence_s > _QUIET_S:
            return TrackThing.Response(message="No images arrive, so nothing can be added.")
        try:
            tracked, track_id = self._perceiver.add_missed(where)
        except InputError as error:
            return TrackThing.Response(message=str(error))
        tracks = self._message(tracked, self._capture)
        return TrackThing.Response(success=True, track_id=track_id, tracks=tracks)


def _give_way() -> None:
    """Where cores are short, a command goes before a frame. In Linux each thread has a priority."""
    niceness = os.getpriority(os.PRIO_PROCESS, os.getppid()) + _NICENESS
    for thread in Path("/proc/self/task").glob("*"):
        with suppress(OSError):  # It has ended, or its priority is lower already.
            os.setpriority(os.PRIO_PROCESS, int(thread.name), niceness)


NODE = PerceptionNode
