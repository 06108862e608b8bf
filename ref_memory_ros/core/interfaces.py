"""What domain code needs of the models that are passed to it."""

from collections.abc import Sequence
from typing import Protocol

from ref_memory_ros.core.tagging import TaggerName, TextTagger
from ref_memory_ros.core.types import Box, Detection, Floats, Frame, Mask, Picture


class Detector(Protocol):
    """A model that finds things of the classes that it knows, and labels them."""

    def detect(self, rgb: Picture, min_score: float) -> list[Detection]:
        """Find what scores at least `min_score`, from 0 to 1. Boxes are in the pixels of `rgb`."""


class Segmenter(Protocol):
    """A model that finds and outlines things of any kind, without naming them."""

    def segment(self, frame: Frame, min_score: float) -> list[Detection]:
        """Find every whole thing on the table once, with a mask and no label.

        Args:
            frame: The picture. Its depth is used if it has any.
            min_score: The least score to keep, from 0 to 1.
        """

    def outline(self, rgb: Picture, box: Box) -> Mask | None:
        """The mask of the thing in a box, or None if there is none. A box of no area is a point."""


class PictureEncoder(Protocol):
    """A model that embeds what a picture shows.

    Attributes:
        name: The key under which its embeddings are stored.
    """

    name: str

    def embed(self, pictures: Sequence[Picture]) -> Floats:
        """Embed one or more pictures of any size, as a matrix with a unit vector a row."""


class InstanceEncoder(Protocol):
    """A model whose features tell one individual thing from another of its kind."""

    def embed_cut_out(self, picture: Picture, cover: Floats) -> Floats:
        """The feature vector of one thing.

        Args:
            picture: The thing on plain grey.
            cover: Height x width, 1 on the thing and 0 beside it.
        """


class TextEncoder(Protocol):
    """A model that embeds texts.

    Attributes:
        name: The key under which its embeddings are stored.
    """

    name: str

    def embed(self, texts: Sequence[str]) -> Floats:
        """Embed one or more texts, as a matrix with a unit vector a row."""


class ModelSet(Protocol):
    """Gives each model when it is first needed. One that cannot load raises `ModelError`."""

    def detector(self) -> Detector | None:
        """The detector, or None if there is none or its boxes come with each frame."""

    def segmenter(self) -> Segmenter | None:
        """The segmenter, or None if it is turned off."""

    def pictures(self) -> PictureEncoder:
        """The encoder that tells what a photo shows."""

    def crops(self) -> PictureEncoder:
        """The encoder for the things that a camera sees, in the space of `pictures`."""

    def instances(self) -> InstanceEncoder:
        """The encoder that tells individual things apart, where `pictures` tells what they are."""

    def captions(self) -> TextEncoder:
        """The encoder that embeds text into the space of `pictures`."""

    def foreign_captions(self) -> TextEncoder:
        """The same, for comparing texts in different languages. It may be `captions`."""

    def sentences(self) -> TextEncoder:
        """The encoder that compares one expression with another."""

    def multilingual(self) -> TextEncoder:
        """The encoder that compares an expression with one in another language."""

    def tagger(self, name: TaggerName) -> TextTagger:
        """The tagger that reads whole utterances, or the one that reads descriptions."""
