"""How well views fit stored objects by looks and size, wherever they stand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.types import Floats, Track, View
from ref_memory_ros.identity.likeness import Likeness, Seen, photo_features, view_features
from ref_memory_ros.memory.gallery import Gallery
from ref_memory_ros.memory.records import Sighting

_SHORTLIST = 64
"""Each view is compared in full with the owners of this many stored ones, its most similar."""
_UNKNOWN_M = (np.nan,) * 3
# These three were chosen on real tables, where the model alone is too modest.
_PRIOR = -2.3
"""The log odds of an object with one view against a new thing, before a look."""
_FAMILIARITY = 2.0
"""Times the log of its number of views: what has often been here is likely to be here again."""
_SHARPNESS = 1.3
_OTHER_COLOUR, _OTHER_COLOUR_COST = 0.65, 30.0
"""Below this cosine of the colours, the same shape and print do not make the same thing."""
_TWIN_ODDS, _BEYOND_TWINS = 7.0, 0.4
"""Exact twins differ in log odds above this by chance, so only that share of the excess counts."""


@dataclass(frozen=True, eq=False)
class Known:
    """The stored objects, and the model that compares views with them."""

    gallery: Gallery
    sightings: Mapping[int, Sighting]
    likeness: Likeness

    def shortlist(self, views: Sequence[View]) -> set[int]:
        """The objects that are worth a full comparison with any of the views."""
        cosines = self.gallery.compare([view.embeddings for view in views])
        rough = np.nan_to_num(np.fmax(cosines.appearance, cosines.photo), nan=-1)
        if rough.shape[1] > _SHORTLIST:
            best = np.argpartition(-rough, _SHORTLIST)[:, :_SHORTLIST]
        else:
            best = np.arange(rough.shape[1])
        return {*self.gallery.owners[best].ravel().tolist()} - {0}

    def log_odds(self, tracks: Sequence[Track], object_ids: Sequence[int]) -> Floats:
        """Tracks x objects: that it is this object, against its being a new thing."""
        if not object_ids:
            return np.empty((len(tracks), 0))
        rows, starts = self.gallery.rows(object_ids)
        cosines = self.gallery.compare([track.view.embeddings for track in tracks], rows)
        seen_m = np.array([track.solid.size_m if track.solid else _UNKNOWN_M for track in tracks])
        known_m = np.array([self.sightings[each].size_m or _UNKNOWN_M for each in object_ids])
        seen = Seen([each.box for each in tracks], [each.occluded for each in tracks], seen_m)
        steady = self.gallery.steadiness(object_ids)
        evidence = self.likeness.views(view_features(cosines, starts, seen, known_m, steady))
        counts = np.diff(starts, append=len(rows))
        log_odds = _SHARPNESS * evidence + _PRIOR + _FAMILIARITY * np.log(counts)
        colours = np.fmax.reduceat(cosines.colours, starts, 1)
        log_odds -= _OTHER_COLOUR_COST * np.nan_to_num(_OTHER_COLOUR - colours).clip(0)
        return np.asarray(log_odds - (1 - _BEYOND_TWINS) * (log_odds - _TWIN_ODDS).clip(0))

    def photo_log_odds(self, view: View, object_ids: Sequence[int]) -> Floats:
        """For each object, that a photo is of it; NaN for one that was not enrolled by photo."""
        rows, starts = self.gallery.rows(object_ids)
        features = photo_features(self.gallery.compare([view.embeddings], rows))
        return np.asarray(np.fmax.reduceat(self.likeness.photos(features)[0], starts))
