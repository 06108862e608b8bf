"""Boxes, IDs and learned names, drawn on a picture."""

from collections.abc import Mapping, Sequence

import numpy as np
import supervision as sv
from PIL import Image

from ref_memory_ros.core.types import Picture, SeenObject

TARGET_RGB, OTHER_RGB = (40, 200, 90), (255, 196, 40)
_PALETTE = sv.ColorPalette([sv.Color(*OTHER_RGB), sv.Color(*TARGET_RGB)])
_LONGEST_CAPTION = 32


def caption(seen: SeenObject, names: Sequence[str]) -> str:
    """The short text over an object: its ID, and the first of its `names` or else its label."""
    text = f"#{seen.id} {names[0] if names else seen.label}".strip()
    return text if len(text) <= _LONGEST_CAPTION else text[: _LONGEST_CAPTION - 3] + "..."


def annotate(
    rgb: Picture,
    objects: Sequence[SeenObject],
    names: Mapping[int, Sequence[str]],
    target_id: int | None = None,
    scale: float = 1.0,
) -> Picture:
    """Draw each object's box and caption on a copy of a picture.

    Args:
        rgb: The picture.
        objects: What is in it.
        names: The taught names of each object, by its ID. The first is shown.
        target_id: The object to mark as the target.
        scale: The size of `rgb` over that of the picture which the boxes are in.

    Returns:
        The new picture, of the same size.
    """
    if not objects:
        return rgb.copy()
    # From left to right, a caption covers the end of its neighbour's and leaves the ID in view.
    ordered = sorted(objects, key=lambda seen: (seen.id == target_id, seen.box[0]))
    is_target = np.array([seen.id == target_id for seen in ordered])
    boxes = sv.Detections(
        np.multiply([seen.box for seen in ordered], scale), class_id=is_target.astype(int)
    )
    unit = max(1, round(rgb.shape[1] / 640))
    picture = rgb[..., ::-1].copy()  # supervision draws in BGR.
    for group, width in ((~is_target, 2), (is_target, 4)):
        picture = sv.BoxAnnotator(_PALETTE, width * unit).annotate(picture, boxes.select(group))
    labeller = sv.RichLabelAnnotator(
        _PALETTE,
        text_color=sv.Color.BLACK,
        font_size=14 * unit,
        text_padding=3 * unit,
        smart_position=True,  # Keeps a caption inside the picture.
    )
    drawn = Image.fromarray(picture[..., ::-1])
    # Given several captions at once, supervision pushes them apart and onto other things' boxes.
    for row, seen in enumerate(ordered):
        labeller.annotate(drawn, boxes.select(row), [caption(seen, names.get(seen.id, ()))])
    return np.array(drawn)
