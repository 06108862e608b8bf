"""Closer looks at a whole photo, in which what someone names may be a small part."""

from dataclasses import replace

from ref_memory_ros.core.interfaces import PictureEncoder
from ref_memory_ros.core.types import DETAILS, Picture, View

_SHARE = 0.6
_LEAST_SIDE = 240  # A picture of about the encoder's own size is a thumbnail of one thing.


def with_details(view: View, rgb: Picture, encoder: PictureEncoder) -> View:
    """Add the embeddings of four overlapping corners of a photo to its view.

    Args:
        view: The view of the whole photo.
        rgb: The photo. If it is as small as a thumbnail, `view` is returned as it is.
        encoder: Embeds the corners, which are kept end to end under its name and `DETAILS`.
    """
    if min(rgb.shape[:2]) < _LEAST_SIDE:
        return view
    rows, columns = (int(side * _SHARE) for side in rgb.shape[:2])
    corners = [
        rgb[down, across]
        for down in (slice(rows), slice(-rows, None))
        for across in (slice(columns), slice(-columns, None))
    ]
    details = {encoder.name + DETAILS: encoder.embed(corners).ravel() / len(corners) ** 0.5}
    return replace(view, embeddings={**view.embeddings, **details})
