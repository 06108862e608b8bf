"""Random textures for things, tables and walls."""

import colorsys
import string
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ref_memory_ros.core.types import Floats, Picture

CELLS = 3
"""A thing's texture is a grid of this many cells a side: six printed panels, then three paints."""
BODY, ACCENT, METAL = 6, 7, 8
_CELL_PX, _SURFACE_PX = 160, 768
Colour = tuple[int, int, int]


class Painter:
    """Draws random textures with one random generator, and with crops of `photos`."""

    def __init__(self, random: np.random.Generator, photos: Sequence[Picture]) -> None:
        self._random, self._photos = random, photos

    def colour(self) -> Colour:
        """A random RGB colour. Black, white and grey are as common as among household things."""
        uniform, draw = self._random.uniform, self._random.random()
        if draw < 0.45:
            value = (
                uniform(0.03, 0.2) if draw < 0.18 else uniform(0.4 if draw < 0.27 else 0.85, 1.0)
            )
            return _from_hsv(uniform(), uniform(0, 0.12), value)
        return _from_hsv(uniform(), uniform(0.4, 1), uniform(0.35, 1))

    def thing(self, printed: bool, body: Colour | None = None) -> Picture:
        """A thing's whole grid of cells, mostly in the colour `body`, which is random by default.

        Its panels have pictures and words on them if it is `printed`.
        """
        body, accent = body or self.colour(), self.colour()
        grey = int(self._random.integers(130, 230))
        paints = [self._mottled(each, _CELL_PX) for each in (body, accent, (grey, grey, grey))]
        panels = [paints[0]] * 6
        if printed:
            designs = [
                self._panel(body if self._random.random() < 0.8 else self.colour(), accent)
                for _ in range(self._random.integers(1, 5))
            ]
            panels = [designs[index % len(designs)] for index in range(6)]
        cells = [*panels, *paints]
        return np.vstack([np.hstack(cells[at : at + CELLS]) for at in range(0, 9, CELLS)])

    def table(self) -> Picture:
        """A table top of wood, paint, cloth, tiles or stone, sometimes with seams and stains."""
        random, side, draw = self._random, _SURFACE_PX, self._random.random()
        if draw < 0.45:
            wood = _from_hsv(*random.uniform((0.03, 0.15, 0.35), (0.12, 0.65, 1)))
            streaks = sum(self._noise((random.integers(2, 12), n), side) for n in (14, 70, 300))
            picture = np.multiply(wood, 1 + random.uniform(0.005, 0.07) * np.dstack([streaks]))
        elif draw < 0.75:
            picture = self._mottled(self.colour(), side).astype(float)
        elif draw < 0.88:
            tile = self._pattern(self.colour(), self.colour())
            repeats = int(random.integers(4, 16))
            picture = cv2.resize(np.tile(tile, (repeats, repeats, 1)), (side, side)).astype(float)
            picture += random.uniform(0, 0.8) * (picture.mean((0, 1)) - picture)
        else:
            specks = sum(self._noise((n, n), side) for n in random.integers(20, 500, 3))
            picture = np.add(self.colour(), random.uniform(3, 18) * np.dstack([specks]))
        for _ in range(random.integers(0, 5) * (random.random() < 0.5)):
            at = random.integers(side)
            picture[at : at + random.integers(1, 3)] *= random.uniform(0.4, 0.9)
        return np.ascontiguousarray(
            np.rot90(picture.clip(0, 255), int(random.integers(4))), np.uint8
        )

    def backdrop(self) -> Picture:
        """A texture for a floor, a wall or furniture: a crop of a photo, or a table top."""
        return self._photo_crop(_SURFACE_PX // 2) if self._random.random() < 0.45 else self.table()

    def _panel(self, body: Colour, accent: Colour) -> Picture:
        random, side, draw = self._random, _CELL_PX, self._random.random()
        ground = self._mottled(body, side)
        if draw < 0.3:
            ground = self._photo_crop(side)
        elif draw < 0.42:
            ground = self._pattern(body, accent)
        image = Image.fromarray(ground)
        pen = ImageDraw.Draw(image)
        for _ in range(random.integers(0, 4)):
            x, y = random.integers(-20, side - 40, 2).tolist()
            width, height = random.integers(25, side, 2).tolist()
            ink, shape = accent if random.random() < 0.5 else self.colour(), random.random()
            if shape < 0.35:
                image.paste(Image.fromarray(self._photo_crop(side)).resize((width, height)), (x, y))
            elif shape < 0.6:
                pen.rectangle((0, y, side, y + height // 2), ink)
            else:
                (pen.ellipse if shape < 0.8 else pen.rectangle)((x, y, x + width, y + height), ink)
        for _ in range(random.integers(1, 6)):
            word = "".join(random.choice(list(string.ascii_letters), random.integers(3, 11)))
            font = ImageFont.load_default(int(random.integers(8, 40)))
            x, y = random.integers(30, side - 20, 2).tolist()
            bold = int(random.integers(2))
            pen.text((x, y), word, self.colour(), font, anchor="mm", stroke_width=bold)
        return np.asarray(image)

    def _pattern(self, ground: Colour, ink: Colour) -> Picture:
        down, across = np.indices((_CELL_PX, _CELL_PX)) * self._random.integers(2, 7) / _CELL_PX % 1
        stripes, checks = down < 0.35, (down < 0.5) ^ (across < 0.5)
        dots, grid = np.hypot(down - 0.5, across - 0.5) < 0.25, np.minimum(down, across) < 0.08
        inked = (stripes, checks, dots, grid)[self._random.integers(4)]
        return np.where(inked[..., None], ink, ground).astype(np.uint8)

    def _photo_crop(self, side: int) -> Picture:
        photo = self._photos[int(self._random.integers(len(self._photos)))]
        span = int(min(photo.shape[:2]) * self._random.uniform(0.25, 1))
        top, left = (self._random.integers(each - span + 1) for each in photo.shape[:2])
        part = cv2.resize(photo[top : top + span, left : left + span], (side, side))
        order = self._random.permutation(3) if self._random.random() < 0.3 else np.arange(3)
        return np.ascontiguousarray(part[..., order], np.uint8)

    def _mottled(self, colour: Colour, side: int) -> Picture:
        cells = self._random.integers(3, 30)
        shade = 1 + self._random.uniform(0, 0.3) ** 2 * self._noise((cells, cells), side)
        return np.asarray(np.multiply(colour, shade[..., None]).clip(0, 255), np.uint8)

    def _noise(self, cells: Sequence[int | np.integer], side: int) -> Floats:
        coarse = self._random.standard_normal(cells, np.float32)
        return np.asarray(cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC), "f4")


class PlainPainter(Painter):
    """Paints everything in one of a few flat colours, so that often only depth shows an outline."""

    def __init__(self, random: np.random.Generator) -> None:
        super().__init__(random, [])
        self._palette = [self.colour() for _ in range(6)]

    def thing(self, printed: bool, body: Colour | None = None) -> Picture:
        """A grid of cells in one flat colour, sometimes with another for its accent and metal.

        The colour is from the palette, unless `body` is given and the thing is not `printed`.
        """
        own = self._palette[self._random.integers(len(self._palette))]
        texture = np.full((CELLS * 8, CELLS * 8, 3), own if printed else body or own, np.uint8)
        if self._random.random() < 0.3:
            texture[-8:, 8:] = self.colour()
        return texture

    def table(self) -> Picture:
        """A table top in one flat colour."""
        return np.full((8, 8, 3), self.colour(), np.uint8)

    def backdrop(self) -> Picture:
        """A floor, a wall or furniture in one flat colour."""
        return self.table()


def _from_hsv(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = (int(255 * each) for each in colorsys.hsv_to_rgb(hue, saturation, value))
    return red, green, blue
