"""How well views fit stored objects by looks and size, wherever they stand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ref_memory_ros.core.geometry import area
from ref_memory_ros.core.types import Floats, Track, View
from ref_memory_ros.identity.gallery import Embeddings, Gallery
from ref_memory_ros.identity.model import ReidModel, ViewGeometry, photo_features, view_features
from ref_memory_ros.identity.records import Sighting

_SHORTLIST = 64
"""Each view is compared in full with the owners of this many stored ones, its most similar."""
_UNKNOWN_M = (np.nan,) * 3
# These three were chosen on real tables, where the model alone is too modest.
_PRIOR = -2.9
"""The log odds of an object with one view against a new thing, before a look."""
_VIEW_COUNT_GAIN = 2.5
"""Times the log of its number of views: what has often been here is likely to be here again."""
_EVIDENCE_GAIN = 1.3
_OTHER_COLOUR, _OTHER_COLOUR_COST = 0.65, 30.0
"""Below this cosine of the colours, the same shape and print do not make the same thing."""
_SURE_ODDS, _SLOPE_ABOVE_SURE = 7.0, 0.4
"""Log odds above this differ mostly by chance, so only that share of the excess counts."""
_CLEAR_SIDE_PX = 50, 75
_MODERATE_FIT_COST = (0, 3.5, _SURE_ODDS), (0, 1.8, 0)
"""What is taken off these log odds for a large view: a middling fit is then often a look-alike."""
_TWIN_EVIDENCE = 7.0
"""Two objects whose views speak this much for each other cannot be told apart by looks."""
_MAX_TWIN_CANDIDATES = 6


@dataclass(frozen=True, eq=False)
class GalleryScorer:
    """Compares new views with the stored objects.

    Attributes:
        gallery: The objects' stored views.
        sightings: The last sighting of each object by its ID, which gives its size.
        reid_model: Turns similarities into odds.
    """

    gallery: Gallery
    sightings: Mapping[int, Sighting]
    reid_model: ReidModel

    def shortlist(self, views: Sequence[View]) -> set[int]:
        """The IDs of the objects that are worth a full comparison with any of the views."""
        cosines = self.gallery.compare([view.embeddings for view in views])
        rough = np.nan_to_num(np.fmax(cosines.appearance, cosines.photo), nan=-1)
        if rough.shape[1] > _SHORTLIST:
            best = np.argpartition(-rough, _SHORTLIST)[:, :_SHORTLIST]
        else:
            best = np.arange(rough.shape[1])
        return {*self.gallery.owners[best].ravel().tolist()} - {0}

    def log_odds(self, tracks: Sequence[Track], object_ids: Sequence[int]) -> Floats:
        """Tracks x objects: the log odds that the track is that object, and not a new thing.

        Place plays no part. Twins, which cannot be told apart by looks, get equal odds.
        """
        if not object_ids:
            return np.empty((len(tracks), 0))
        seen_m = np.array([track.solid.size_m if track.solid else _UNKNOWN_M for track in tracks])
        geometry = ViewGeometry(
            [each.box for each in tracks], [each.occluded for each in tracks], seen_m
        )
        evidence = self._evidence([track.view.embeddings for track in tracks], geometry, object_ids)
        counts = [len(self.gallery.of(each)) for each in object_ids]
        log_odds = evidence + _PRIOR + _VIEW_COUNT_GAIN * np.log(counts)
        log_odds -= (1 - _SLOPE_ABOVE_SURE) * (log_odds - _SURE_ODDS).clip(0)
        clarity = np.interp([area(each.box) ** 0.5 for each in tracks], _CLEAR_SIDE_PX, (0, 1))
        log_odds -= clarity[:, None] * np.interp(log_odds, *_MODERATE_FIT_COST)
        # Which of two exact twins a view fits better is chance.
        rivals = {pair for row in log_odds for pair in combinations(_best_few(row), 2)}
        for first, second in sorted(rivals):
            if self._are_twins(object_ids[first], object_ids[second]):
                log_odds[:, [first, second]] = log_odds[:, [first, second]].max(1, keepdims=True)
        return np.asarray(log_odds)

    def _are_twins(self, first_id: int, second_id: int) -> bool:
        views, last = self.gallery.of(first_id), self.sightings[first_id]
        sizes_m = np.tile(last.size_m or _UNKNOWN_M, (len(views), 1))
        geometry = ViewGeometry([last.box] * len(views), [each.partial for each in views], sizes_m)
        evidence = self._evidence([each.embeddings for each in views], geometry, [second_id])
        return bool(np.median(evidence) > _TWIN_EVIDENCE)

    def _evidence(
        self, views: Sequence[Embeddings], geometry: ViewGeometry, object_ids: Sequence[int]
    ) -> Floats:
        """Views x objects: the log of how much likelier the view is if it is of that object."""
        rows, starts = self.gallery.rows(object_ids)
        cosines, consistency = (
            self.gallery.compare(views, rows),
            self.gallery.view_consistency(object_ids),
        )
        known_m = np.array([self.sightings[each].size_m or _UNKNOWN_M for each in object_ids])
        evidence = self.reid_model.views(
            view_features(cosines, starts, geometry, known_m, consistency)
        )
        shortfall = np.nan_to_num(_OTHER_COLOUR - np.fmax.reduceat(cosines.colours, starts, 1))
        return np.asarray(_EVIDENCE_GAIN * evidence - _OTHER_COLOUR_COST * shortfall.clip(0))

    def photo_log_odds(self, view: View, object_ids: Sequence[int]) -> Floats:
        """The log odds that the photo `view` shows each object; NaN for one with no photo."""
        rows, starts = self.gallery.rows(object_ids)
        features = photo_features(self.gallery.compare([view.embeddings], rows))
        return np.asarray(np.fmax.reduceat(self.reid_model.photos(features)[0], starts))


def _best_few(log_odds: Floats) -> list[int]:
    return sorted(
        each for each in np.argsort(-log_odds)[:_MAX_TWIN_CANDIDATES].tolist() if log_odds[each] > 0
    )
