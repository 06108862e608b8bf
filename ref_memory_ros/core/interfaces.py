"""What domain code needs of the models that are passed to it."""

from collections.abc import Sequence
from typing import Protocol

from ref_memory_ros.core.types import Box, Detection, Floats, Frame, Mask, Picture


class Detector(Protocol):
    def detect(self, rgb: Picture, min_score: float) -> list[Detection]:
        """Boxes in the pixels of `rgb`."""


class Segmenter(Protocol):
    def segment(self, frame: Frame, min_score: float) -> list[Detection]:
        """Every whole thing on the table, once, with a mask and no label. Depth is optional."""

    def outline(self, rgb: Picture, box: Box) -> Mask | None:
        """The thing in a box, or at a point if the box has no area. None if there is none."""


class PictureEncoder(Protocol):
    name: str

    def embed(self, pictures: Sequence[Picture]) -> Floats:
        """One unit vector a row."""


class InstanceEncoder(Protocol):
    def embed_cut_out(self, picture: Picture, cover: Floats) -> Floats:
        """Features of a thing on plain grey. `cover` is 1 on the thing and 0 beside it."""


class TextEncoder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Floats:
        """One unit vector a row."""


class ModelSet(Protocol):
    """Gives each model when it is first needed."""

    def detector(self) -> Detector | None: ...

    def segmenter(self) -> Segmenter | None: ...

    def pictures(self) -> PictureEncoder: ...

    def instances(self) -> InstanceEncoder:
        """Tells individual things apart, where `pictures` tells what they are."""

    def captions(self) -> TextEncoder:
        """Embeds text into the space of `pictures`."""

    def sentences(self) -> TextEncoder: ...
