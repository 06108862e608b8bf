"""Follows the target of a pick from frame to frame, on the word of the tracker or of identity."""

import numpy as np

from ref_memory_ros.core.types import Track
from ref_memory_ros.ros.nodes.pick.recent_tracks import HeardFrame, RecentTracks


class FollowedThing:
    """One thing, known by its track, by its object ID, or by both.

    The tracker vouches for it while its track keeps both its ID and its view. An ID alone proves
    nothing: it passes to whatever is put in the same place, and starts again with perception. Once
    the track has ended or has been embedded again, only identity can say which track it is now.

    Args:
        recent: The frames, and identity's verdict on them.
        track: Its track in any frame, if that is known.
        object_id: Its object ID. With 0, that is learned from identity while the track lasts.
    """

    def __init__(self, recent: RecentTracks, track: Track | None, object_id: int = 0) -> None:
        self._recent, self._track, self._object_id = recent, track, object_id

    def track_in(self, frame: HeardFrame) -> Track | None:
        """Give its track in a frame, or None if neither the tracker nor identity finds it there."""
        if not self._object_id:
            tracks = self._recent.identified().tracks
            self._object_id = next((key for key in tracks if self._goes_on_as(tracks[key])), 0)
        if not any(map(self._goes_on_as, frame.tracked.tracks)):
            self._track = self._recent.identified().tracks.get(self._object_id, self._track)
        return next(filter(self._goes_on_as, frame.tracked.tracks), None)

    def _goes_on_as(self, other: Track) -> bool:
        if self._track is None or other.id != self._track.id:
            return False
        own, theirs = self._track.view.embeddings, other.view.embeddings
        return own.keys() == theirs.keys() and all(np.array_equal(own[k], theirs[k]) for k in own)
