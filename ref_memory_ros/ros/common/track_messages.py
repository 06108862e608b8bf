"""Converts a TrackedFrame to a `tracks` message, and back."""

import math
from array import array

import numpy as np
from std_msgs.msg import Header

from ref_memory_ros import msg
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.types import Track, TrackedFrame, View
from ref_memory_ros.io.image_messages import stamp_s_of
from ref_memory_ros.ros.common.conversions import (
    float_array,
    pose_matrix,
    pose_message,
    solid_from,
    solid_message,
    xyz,
    xyzw,
)

_Packed = tuple[list[msg.Embedding], "array[int]"]


class TrackWriter:
    """Converts one camera's frames in turn. A view seldom changes, so each is packed only once."""

    def __init__(self) -> None:
        self._packed: dict[View, _Packed] = {}

    def message(self, tracked: TrackedFrame, header: Header) -> msg.Tracks:
        """Convert a frame. `header` has its time of capture and the frame of its poses."""
        views = (track.view for track in tracked.tracks)
        self._packed = {view: self._packed.get(view) or _pack(view) for view in views}
        tracks = [
            msg.Track(
                id=track.id,
                box=np.array(track.box, np.float32),
                label=track.label,
                score=float(track.score),
                occluded=bool(track.occluded),
                solid=solid_message(track.solid),
                embeddings=self._packed[track.view][0],
                thumbnail_jpeg=self._packed[track.view][1],
            )
            for track in tracked.tracks
        ]
        camera = pose_message(tracked.target_from_camera[:3, 3], tracked.target_from_camera[:3, :3])
        width, height = tracked.size
        return msg.Tracks(
            header=header, camera_pose=camera, width=width, height=height, tracks=tracks
        )


class TrackReader:
    """Converts one camera's messages in turn.

    An unchanged view is the same `View` as before, as it is when perception runs in-process.
    """

    def __init__(self) -> None:
        self._views: dict[int, tuple[object, View]] = {}

    def tracked(self, message: msg.Tracks) -> TrackedFrame:
        """Convert a message. Its 3D boxes stay in the frame that its header names.

        Raises:
            InputError: A track has no embeddings, or its box or pose is not finite.
            ValueError: A quaternion is all zero, or a track's points do not come in threes.
        """
        known, self._views = self._views, {}
        tracks = []
        for each in message.tracks:
            _check(each)
            vectors = {vector.model: vector.values.tobytes() for vector in each.embeddings}
            content = vectors, bytes(each.thumbnail_jpeg)
            before, view = known.get(each.id, (None, None))
            if view is None or before != content:
                view = View({key: _vector(raw) for key, raw in vectors.items()}, content[1])
            self._views[each.id] = content, view
            box, solid = tuple(each.box.tolist()), solid_from(each.solid)
            tracks.append(Track(each.id, box, view, each.label, each.score, solid, each.occluded))
        size = message.width, message.height
        return TrackedFrame(tracks, size, stamp_s_of(message), pose_matrix(message.camera_pose))


def _check(track: msg.Track) -> None:
    pose = track.solid.pose
    numbers = [*track.box, *xyz(pose.position), *xyzw(pose.orientation), *xyz(track.solid.size)]
    if not (track.embeddings and all(map(math.isfinite, numbers))):
        raise InputError(f"Track {track.id} needs embeddings, and a finite box and pose.")


def _vector(raw: bytes) -> np.ndarray:
    return np.frombuffer(raw, np.float32).copy()


def _pack(view: View) -> _Packed:
    embeddings = [
        msg.Embedding(model=model, values=float_array(values))
        for model, values in view.embeddings.items()
    ]
    return embeddings, array("B", view.thumbnail_jpeg)
