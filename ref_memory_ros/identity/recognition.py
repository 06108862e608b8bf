"""Ranks the known objects by how likely each is to be the thing in a photo."""

import numpy as np

from ref_memory_ros.core.types import Box, Track, View
from ref_memory_ros.identity.scoring import GalleryScorer


def recognise(
    scorer: GalleryScorer, photo: View, as_seen: View | None, box: Box
) -> list[tuple[int, float]]:
    """Compare a photo with stored photos, and with a camera's views as a camera would have seen it.

    Args:
        scorer: The stored objects.
        photo: The view of the photo as it is.
        as_seen: The view that a camera would have of the thing. None if no camera has seen any.
        box: Where the thing is in the photo, in pixels.

    Returns:
        The likeliest objects, best first, each with the log odds that the box shows it.
    """
    if not (ids := sorted(scorer.shortlist([photo, as_seen or photo]))):
        return []
    log_odds = scorer.photo_log_odds(photo, ids)
    if as_seen:
        log_odds = np.fmax(log_odds, scorer.log_odds([Track(0, box, as_seen)], ids)[0])
    return sorted(zip(ids, log_odds.tolist(), strict=True), key=lambda pair: -pair[1])
