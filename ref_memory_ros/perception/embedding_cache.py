"""Which crops are worth embedding again. One embedding costs more than many frames of tracking."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.pictures import small_patch
from ref_memory_ros.core.types import Box, Floats, Frame, Picture, Proposal, View
from ref_memory_ros.perception.view_encoder import ViewEncoder

# The RMS difference of two small patches, in grey levels, above which a crop has changed.
_CHANGED = 10.0
# The same for a thing that has moved in plain sight, whose outline and background differ a little.
_CHANGED_IN_SIGHT = 25.0
_SAME_BOX_IOU = 0.8
_REFRESH_EVERY_S = 1.0


@dataclass(frozen=True, eq=False)
class _Entry:
    box: Box
    occluded: bool
    small_patch: Floats
    view: View
    stamp_s: float

    def still_shows(self, rgb: Picture, thing: Proposal) -> bool:
        if self.occluded and not thing.occluded:
            return False
        if iou(self.box, thing.box) < _SAME_BOX_IOU:  # It has moved, and may look just the same.
            is_same_size = iou(_sides(self.box), _sides(thing.box)) >= _SAME_BOX_IOU
            return is_same_size and self.difference(rgb, thing.box) < _CHANGED
        # The old box is compared with itself, so that a trembling outline costs nothing.
        fits = self.box[2] <= rgb.shape[1] and self.box[3] <= rgb.shape[0]
        return fits and self.difference(rgb, self.box) < _CHANGED

    def difference(self, rgb: Picture, box: Box) -> float:
        return float(np.square(small_patch(rgb, box) - self.small_patch).mean() ** 0.5)


class EmbeddingCache:
    """Keeps the latest view of each track, and asks `encoder` only for those that have changed."""

    def __init__(self, encoder: ViewEncoder) -> None:
        self._encoder = encoder
        self._known: dict[int, _Entry] = {}
        self._refreshed_s = -np.inf

    def update(
        self,
        frame: Frame,
        things: Mapping[int, Proposal],
        watched: set[int],
        resting: set[int],
    ) -> dict[int, View]:
        """Give the view of each thing by its track ID, and forget all other tracks.

        Args:
            frame: The frame that the things were found in.
            things: The thing of each track.
            watched: The tracks that were never out of sight, so that their old views are still
                their own. Of these at most one a second is embedded again.
            resting: The tracks that have not moved. A watched view is renewed only for these.
        """
        known = {key: self._known[key] for key in things if key in self._known}
        for key in things.keys() - known.keys():
            if entry := self._with_same_pixels(frame.rgb, things, key):
                known[key] = entry
        changed = {key for key in known if not known[key].still_shows(frame.rgb, things[key])}
        due = {key for key in things if key not in known} | (changed - watched)
        if abs(frame.stamp_s - self._refreshed_s) >= _REFRESH_EVERY_S:
            stale = [
                key
                for key in changed & watched & resting
                if not things[key].occluded
                and (
                    known[key].occluded
                    or known[key].difference(frame.rgb, things[key].box) > _CHANGED_IN_SIGHT
                )
            ]
            if stale:
                due.add(min(stale, key=lambda key: known[key].stamp_s))
                self._refreshed_s = frame.stamp_s
        new = {key: thing for key, thing in things.items() if key in due}
        views = self._encoder.of_things(frame.rgb, list(new.values()), things.values())
        for (key, thing), view in zip(new.items(), views, strict=True):
            patch = small_patch(frame.rgb, thing.box)
            known[key] = _Entry(thing.box, thing.occluded, patch, view, frame.stamp_s)
        self._known = known
        return {key: each.view for key, each in known.items()}

    def _with_same_pixels(
        self, rgb: Picture, things: Mapping[int, Proposal], key: int
    ) -> _Entry | None:
        """The entry of an ended track, if the crop of a new one would embed to the same.

        A look that takes longer than the tracks' timeout ends them all, though nothing moved. This
        only saves work: the new track keeps its own ID.
        """
        thing, ended = things[key], (old for was, old in self._known.items() if was not in things)
        near = (old for old in ended if iou(old.box, thing.box) >= _SAME_BOX_IOU)
        return next((old for old in near if old.still_shows(rgb, thing)), None)


def _sides(box: Box) -> Box:
    return 0, 0, box[2] - box[0], box[3] - box[1]
