"""Scores a photo against the objects in a memory."""

import numpy as np

from ref_memory_ros.core.types import Box, Picture, Track
from ref_memory_ros.memory.memory import Memory
from ref_memory_ros.perception.view_encoder import ViewEncoder


def recognise(
    memory: Memory, viewer: ViewEncoder, rgb: Picture, box: Box
) -> list[tuple[int, float]]:
    """The likeliest objects, best first, each with the log odds that the box shows it.

    A photo is compared with photos, and with a camera's views as a camera would have seen it.
    """
    identities, view = memory.identities, viewer.of_photo(rgb, box)
    as_seen = (
        viewer.of_box(rgb, box) if identities.known.gallery.has(memory.likeness.names[0]) else None
    )
    if as_seen is None:
        memory.upkeep.refresh_views(view.embeddings, viewer.embed_photo)
    known = identities.known
    if not (ids := sorted(known.shortlist([view, as_seen or view]))):
        return []
    log_odds = known.photo_log_odds(view, ids)
    if as_seen:
        log_odds = np.fmax(log_odds, known.log_odds([Track(0, box, as_seen)], ids)[0])
    return sorted(zip(ids, log_odds.tolist(), strict=True), key=lambda pair: -pair[1])
