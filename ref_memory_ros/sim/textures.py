"""Colours, patterns and printed labels.

A texture has a printed panel on top, and a strip of plain swatches under it.
"""

import itertools

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ref_memory_ros.core.types import Picture

COLOURS = {
    "red": (205, 35, 35),
    "orange": (245, 130, 20),
    "yellow": (245, 215, 35),
    "green": (40, 155, 65),
    "blue": (35, 85, 205),
    "purple": (125, 55, 175),
    "pink": (248, 135, 185),
    "white": (240, 240, 236),
    "black": (38, 38, 42),
}
PATTERNS = ("plain", "striped", "dotted", "checkered")

PANEL_V = 0.86
"""The panel ends just under this texture coordinate."""
BODY_UV, METAL_UV = (0.25, 0.95), (0.75, 0.95)

_SIZE, _PANEL = 256, 224


def print_texture(colour: str, pattern: str, label: str) -> Picture:
    """A texture in one of `COLOURS` and `PATTERNS`, with any `label` on a band across its panel."""
    body = COLOURS[colour]
    ink = COLOURS["black" if colour in ("white", "yellow") else "white"]
    image = Image.new("RGB", (_SIZE, _SIZE), body)
    draw = ImageDraw.Draw(image)
    if pattern == "striped":
        for top in range(20, _PANEL - 16, 56):
            draw.rectangle((0, top, _SIZE, top + 17), ink)
    for row, column in itertools.product(range(4), range(5)):
        x, y = 64 * column, 56 * row
        if pattern == "dotted":
            x += 32 * (row % 2)
            draw.ellipse((x - 13, y + 15, x + 13, y + 41), ink)
        elif pattern == "checkered" and (row + column) % 2:
            draw.rectangle((x, y, x + 63, y + 55), ink)
    if label:
        size = 72
        while (font := ImageFont.load_default(size)).getlength(label) > 205 and size > 8:
            size -= 2
        dark = COLOURS["black"]
        draw.rounded_rectangle((14, 62, 242, 152), 14, (250, 248, 238), dark, 3)
        draw.text((128, 107), label, dark, font, anchor="mm", stroke_width=1)
    draw.rectangle((0, _PANEL, _SIZE // 2, _SIZE), body)
    draw.rectangle((_SIZE // 2, _PANEL + 8, _SIZE, _SIZE), (188, 191, 196))
    return np.asarray(image)


def wood_texture() -> Picture:
    """Pale wood with a faint grain."""
    random = np.random.default_rng(0)
    streaks = Image.fromarray(random.normal(size=(10, 200)).astype(np.float32))
    grain = np.asarray(streaks.resize((512, 512), Image.Resampling.BICUBIC))
    return np.asarray((1 + 0.022 * grain[..., None]) * (205, 180, 146)).astype(np.uint8)
