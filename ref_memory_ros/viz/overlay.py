"""Boxes, IDs and learned names, drawn on a picture."""

from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ref_memory_ros.core.types import Picture, SeenObject

TARGET_RGB, OTHER_RGB = (40, 200, 90), (255, 196, 40)
_LONGEST_CAPTION = 32


def caption(seen: SeenObject, names: Sequence[str]) -> str:
    text = f"#{seen.id} {names[0] if names else seen.label}".strip()
    return text if len(text) <= _LONGEST_CAPTION else text[: _LONGEST_CAPTION - 3] + "..."


def annotate(
    rgb: Picture,
    objects: Sequence[SeenObject],
    names: Mapping[int, Sequence[str]],
    target_id: int | None = None,
    scale: float = 1.0,
) -> Picture:
    """`scale` is the size of `rgb` over that of the picture which the boxes are in."""
    picture = Image.fromarray(rgb)
    pen = ImageDraw.Draw(picture)
    unit = max(1, round(picture.width / 640))
    font = ImageFont.load_default(14 * unit)
    drawn = [
        (seen, TARGET_RGB if seen.id == target_id else OTHER_RGB, np.multiply(seen.box, scale))
        for seen in sorted(objects, key=lambda seen: seen.id == target_id)
    ]
    for seen, colour, box in drawn:
        pen.rectangle(box.tolist(), outline=colour, width=unit * (4 if seen.id == target_id else 2))
    for seen, colour, box in drawn:
        text = caption(seen, names.get(seen.id, ()))
        width, height = pen.textlength(text, font) + 6 * unit, 18 * unit
        left, top = max(min(box[0], picture.width - width), 0), max(box[1] - height, 0)
        pen.rectangle((left, top, left + width, top + height), fill=colour)
        pen.text((left + 3 * unit, top), text, fill="black", font=font)
    return np.array(picture)
