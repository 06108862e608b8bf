"""Decides which known object each track of a frame is. It changes nothing."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from supervision import box_iou_batch

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.types import Track, TrackedFrame, View
from ref_memory_ros.identity.assignment import NEW, assign
from ref_memory_ros.identity.records import STRANGER, Doubt, Sighting
from ref_memory_ros.identity.scoring import GalleryScorer

_IN_PLACE_M = 0.025
_MAX_STEP_M = 0.1
"""How far a followed thing may move between two frames."""
_MAX_FRAME_GAP_S = 2.0
# What standing in an object's place adds to the log odds of being it.
_UNWATCHED_BONUS, _WATCHED_BONUS, _OCCLUDED_BONUS, _SAME_VIEW_BONUS = 3.0, 5.0, 10.0, 30.0
_MIN_CHANCE = 0.02


@dataclass(frozen=True, eq=False)
class PreviousFrame:
    """The frame before: its stamp in seconds, and the track of each object in it, by object ID."""

    stamp_s: float
    tracks: Mapping[int, Track]

    def leads_to(self, tracked: TrackedFrame) -> bool:
        """Whether `tracked` comes so soon after it that things can be followed between them."""
        return 0 <= tracked.stamp_s - self.stamp_s <= _MAX_FRAME_GAP_S


@dataclass(frozen=True)
class Match:
    """Which object one track is taken for.

    Attributes:
        object_id: The object, or None if the track needs a new one.
        doubt: The chances of all that it may be. None if it has the very view that it had in the
            frame before, so that there is nothing new to learn.
        is_in_place: Whether it stands where the object stood, and so is the thing that had the ID
            then.
        chance_by_looks: The probability that it is the object, with place left out.
    """

    object_id: int | None
    doubt: Doubt | None = None
    is_in_place: bool = False
    chance_by_looks: float = 0.0


def match(tracked: TrackedFrame, scorer: GalleryScorer, previous: PreviousFrame) -> list[Match]:
    """Match a frame's tracks to objects, one to one. Looks decide; place makes up for poor looks.

    Args:
        tracked: The new frame.
        scorer: The stored objects.
        previous: How the frame before was matched.

    Returns:
        A match for each track, in their order.
    """
    tracks, sightings = tracked.tracks, scorer.sightings
    unchanged = _unchanged_tracks(tracked, sightings, previous)
    changed = [track.view for row, track in enumerate(tracks) if row not in unchanged]
    if not changed:
        return [Match(unchanged[row]) for row in range(len(tracks))]
    ids = sorted(scorer.shortlist(changed) | set(previous.tracks))
    looks = scorer.log_odds(tracks, ids)
    last_boxes = np.reshape([sightings[each].box for each in ids], (-1, 4))
    all_overlaps = box_iou_batch(np.array([track.box for track in tracks]), last_boxes).tolist()
    bonuses = np.array(
        [
            [
                _place_bonus(track, each, sightings[each], overlap, tracked, previous)
                for each, overlap in zip(ids, overlaps, strict=True)
            ]
            for track, overlaps in zip(tracks, all_overlaps, strict=True)
        ]
    )
    for row, object_id in unchanged.items():
        bonuses[row, ids.index(object_id)] = _SAME_VIEW_BONUS
    # An arm in front of a thing cuts pieces off it, which are known only where they were seen.
    is_piece = np.array([scorer.gallery.is_partial(each) for each in ids], bool)
    (columns, chances), by_looks = assign(looks + bonuses * (1 - is_piece / 2)), assign(looks)[1]
    matches = []
    for row, column in enumerate(columns):
        likely = {
            each: round(chance, 3)
            for each, chance in zip([*ids, STRANGER], chances[row].tolist(), strict=True)
            if chance >= _MIN_CHANCE
        }
        if column == NEW:
            matches.append(Match(None, Doubt(likely, is_newcomer=True)))
        elif unchanged.get(row) == ids[column]:
            matches.append(Match(ids[column]))
        else:
            is_in_place = bool(bonuses[row, column] > 0)
            matches.append(Match(ids[column], Doubt(likely), is_in_place, by_looks[row, column]))
    return matches


def _unchanged_tracks(
    tracked: TrackedFrame, sightings: Mapping[int, Sighting], previous: PreviousFrame
) -> dict[int, int]:
    """The object of each track that was followed here and not embedded again, by its index."""
    waiting, unchanged = {track.id: key for key, track in previous.tracks.items()}, {}
    for row, track in enumerate(tracked.tracks):
        if object_id := waiting.pop(track.id, None):
            is_same = _is_equal(previous.tracks[object_id].view, track.view)
            last = sightings[object_id]
            overlap = iou(track.box, last.box)
            if is_same and _place_bonus(track, object_id, last, overlap, tracked, previous):
                unchanged[row] = object_id
    return unchanged


def _is_equal(first: View, second: View) -> bool:
    """Whether two views have equal embeddings. A view that came in a message is a copy."""
    own, theirs = first.embeddings, second.embeddings
    return own is theirs or (
        own.keys() == theirs.keys() and all(np.array_equal(own[key], theirs[key]) for key in own)
    )


def _place_bonus(
    track: Track,
    object_id: int,
    last: Sighting,
    overlap: float,
    tracked: TrackedFrame,
    previous: PreviousFrame,
) -> float:
    """What place adds to the log odds that the track is the object.

    It is above 0 if the track stands where the object stood, or has been followed from there.
    `overlap` is the IoU of the two boxes.
    """
    if last.picture:
        return 0.0
    before = previous.tracks.get(object_id) if previous.leads_to(tracked) else None
    overlap = overlap if last.picture_size == tracked.size else 0.0
    # Track IDs start again with perception and with a bag, so an equal one proves nothing alone.
    followed = before is not None and before.id == track.id and overlap > 0
    if track.solid is None or last.center_m is None:
        nearness = overlap if followed or overlap > 0.5 else 0.0
    else:
        gap_m = math.dist(track.solid.center_m.tolist(), last.center_m)
        reach_m = _MAX_STEP_M if followed else _IN_PLACE_M * (2 if track.occluded else 1)
        nearness = 1 - gap_m / (2 * _MAX_STEP_M) if gap_m < reach_m else 0.0
    if before is None:
        return nearness * _UNWATCHED_BONUS
    # Without depth, nothing says that a hand is in the way.
    is_hard = track.occluded or before.occluded or track.solid is None
    return nearness * (_OCCLUDED_BONUS if is_hard else _WATCHED_BONUS)
