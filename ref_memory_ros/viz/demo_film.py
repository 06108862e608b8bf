"""An animation of the demo: the room beside the robot's own view, with the dialogue under them."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from ref_memory_ros.core.types import Picture

_PANEL = (480, 360)
_LINES, _LINE_PX, _COLUMNS = 4, 22, 112


class Film:
    """Collects the shots of the demo, and writes them as an animation."""

    def __init__(self) -> None:
        self._shots: list[Image.Image] = []
        self._durations_ms: list[int] = []

    def add(self, room: Picture, view: Picture, lines: Sequence[str], duration_s: float) -> None:
        """Append one shot.

        Args:
            room: The picture for the left panel.
            view: The robot's own view, for the right panel.
            lines: The dialogue so far, of which the last four rows are shown.
            duration_s: How long the shot stays.
        """
        width, height = _PANEL
        shot = Image.new("RGB", (2 * width, height + _LINES * _LINE_PX + 16), (24, 26, 30))
        for index, picture in enumerate((room, view)):
            panel = Image.fromarray(picture).resize(_PANEL, Image.Resampling.LANCZOS)
            shot.paste(panel, (index * width, 0))
        pen, font = ImageDraw.Draw(shot), ImageFont.load_default(16)
        rows = [row for line in lines for row in textwrap.wrap(line, _COLUMNS)][-_LINES:]
        for index, row in enumerate(rows):
            pen.text((12, height + 8 + index * _LINE_PX), row, "white", font)
        self._shots.append(shot)
        self._durations_ms.append(round(1000 * duration_s))

    def save(self, path: Path) -> list[Path]:
        """Write the animation, and its last shot as a PNG beside it.

        Args:
            path: The animation's file, whose suffix chooses the format. Its folder is made.

        Returns:
            The files written, of which there are none if no shot was added.
        """
        if not self._shots:
            return []
        path.parent.mkdir(parents=True, exist_ok=True)
        first, *rest = self._shots
        first.save(path, save_all=True, append_images=rest, duration=self._durations_ms, loop=0)
        self._shots[-1].save(path.with_suffix(".png"), optimize=True)
        return [path, path.with_suffix(".png")]
