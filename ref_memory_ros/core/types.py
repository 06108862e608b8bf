"""What perception takes in and hands on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ref_memory_ros.core.lens import PINHOLE, Lens

Picture = NDArray[np.uint8]
"""Height x width x 3, RGB."""
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Box = tuple[float, float, float, float]
"""x1, y1, x2, y2 in pixels."""


class Intrinsics(NamedTuple):
    """A pinhole camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class Detection:
    """A thing that a detector or a segmenter found."""

    box: Box
    label: str
    score: float
    """From 0 to 1: how sure its finder is."""
    mask: Mask | None = field(default=None, compare=False, repr=False)
    """The whole picture's size; True on the thing."""


@dataclass(frozen=True, eq=False)
class Frame:
    """One camera picture. `depth_m` is aligned with `rgb`; NaN marks a pixel with no reading."""

    rgb: Picture
    depth_m: Floats | None = None
    intrinsics: Intrinsics | None = None
    stamp_s: float = 0.0
    target_from_camera: Floats = field(default_factory=lambda: np.eye(4))
    """4x4: takes points from the camera's optical frame to the frame that poses are given in."""
    detections: Sequence[Detection] | None = None
    """What an outside detector found in it. They stand in for those of our own."""
    lens: Lens = PINHOLE


@dataclass(frozen=True, eq=False)
class Box3D:
    """An object's 3D box. On a table its z axis points up and x is its longer level side."""

    center_m: Floats
    size_m: Floats
    """Extent along the box's own x, y and z."""
    rotation: Floats = field(default_factory=lambda: np.eye(3))
    """3x3; the columns are the box's axes."""
    points_m: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """N x 3: a sample of the visible surface, for choosing a grasp."""

    def transformed(self, matrix: Floats) -> "Box3D":
        """The same box in the frame that the 4x4 `matrix` maps points into."""
        turn, shift = matrix[:3, :3], matrix[:3, 3]
        return Box3D(
            turn @ self.center_m + shift,
            self.size_m,
            turn @ self.rotation,
            self.points_m @ turn.T + shift,
        )

    def distance_m(self, point_m: Floats) -> float:
        """How far the point is from the box; 0 inside it."""
        local = self.rotation.T @ (point_m - self.center_m)
        return float(np.linalg.norm(np.maximum(np.abs(local) - self.size_m / 2, 0)))


@dataclass(frozen=True, eq=False)
class Proposal:
    """A thing found in one frame, before tracking."""

    box: Box
    label: str = ""
    """The detector's class; empty for a thing that only the segmenter found."""
    score: float = 1.0
    mask: Mask | None = None
    """The whole frame's size; True on the thing. None if only its box is known."""
    solid: Box3D | None = None
    """In the camera's optical frame. None where depth says nothing."""
    occluded: bool = False
    """Something nearer, or the picture's edge, hides a part of it."""
    confidence: float = 1.0
    """`score` on one scale for all finders, where 0.5 is the least that makes a new thing."""


@dataclass(frozen=True, eq=False)
class View:
    """How a thing looked at one moment."""

    embeddings: Mapping[str, Floats]
    """Unit vectors, by the name of the model that made each."""
    thumbnail_jpeg: bytes


CONTEXT = " in context"
"""After a model's name in a View: its embedding of a camera's thing with a margin around it."""
DETAILS = " details"
"""After a model's name in a View: its embeddings of the parts of a photo, end to end."""


@dataclass(frozen=True, eq=False)
class Track:
    """A thing followed from frame to frame. Its `id` is short-lived; an object's is not."""

    id: int
    box: Box
    view: View
    label: str = ""
    score: float = 1.0
    solid: Box3D | None = None
    """In the frame that poses are given in."""
    occluded: bool = False


@dataclass(frozen=True, eq=False)
class TrackedFrame:
    """All that perception makes of one frame."""

    tracks: Sequence[Track]
    size: tuple[int, int]
    """The picture's width and height."""
    stamp_s: float = 0.0
    target_from_camera: Floats = field(default_factory=lambda: np.eye(4))


@dataclass(frozen=True, eq=False)
class SeenObject:
    """An object and where it was seen."""

    id: int
    box: Box
    label: str = ""
    solid: Box3D | None = None
    uncertain: bool = False
    """It may be another object that looks alike, or a new thing."""

    @property
    def position(self) -> tuple[float, float, float] | None:
        """The centre in metres, or None where depth says nothing."""
        if self.solid is None:
            return None
        x, y, z = self.solid.center_m
        return float(x), float(y), float(z)


@dataclass(frozen=True, eq=False)
class Place:
    """Where an object stands, as spatial language needs it."""

    box: Box
    picture_size: tuple[int, int]
    picture: str = ""
    """Places can be compared if this is equal."""
    solid_in_camera: Box3D | None = None
