"""Follows the target of a pick from frame to frame, on the word of perception or of identity."""

import numpy as np

from ref_memory_ros.core.types import Track
from ref_memory_ros.ros.nodes.pick.recent_tracks import HeardFrame, RecentTracks


class FollowedThing:
    """One thing, known by its track, by its object ID, or by both.

    Perception vouches for it while it hands on the same view, which it does for a track that it
    has kept in sight and for pixels that have not changed. A track ID alone proves nothing: it
    passes to whatever is put in the same place, and starts again with perception. Once the thing
    has been embedded anew, only identity can say which track it is.

    Args:
        recent: The frames, and identity's verdict on them.
        track: Its track in any frame, if that is known.
        object_id: Its object ID. With 0, that is learned from identity while its view lasts.
    """

    def __init__(self, recent: RecentTracks, track: Track | None, object_id: int = 0) -> None:
        self._recent, self._track, self._object_id = recent, track, object_id

    def track_in(self, frame: HeardFrame) -> Track | None:
        """Give its track in a frame, or None if neither perception nor identity finds it there."""
        if not self._object_id:
            tracks = self._recent.identified().tracks
            self._object_id = next((key for key in tracks if self._has_its_view(tracks[key])), 0)
        if not any(map(self._has_its_view, frame.tracked.tracks)):
            self._track = self._recent.identified().tracks.get(self._object_id, self._track)
        if (known := self._track) is None:
            return None
        # Should exact twins ever have one view, the track ID tells them apart.
        alike = filter(self._has_its_view, frame.tracked.tracks)
        return min(alike, key=lambda track: track.id != known.id, default=None)

    def _has_its_view(self, other: Track) -> bool:
        if self._track is None:
            return False
        own, theirs = self._track.view.embeddings, other.view.embeddings
        return own.keys() == theirs.keys() and all(np.array_equal(own[k], theirs[k]) for k in own)
