"""What perception takes in and hands on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ref_memory_ros.core.lens import PINHOLE, Lens

Picture = NDArray[np.uint8]
"""A picture of height x width x 3, in RGB."""
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Box = tuple[float, float, float, float]
"""The left, top, right and bottom (x1, y1, x2, y2) of a box, in pixels."""


class Intrinsics(NamedTuple):
    """The focal lengths and the principal point of a pinhole camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class Detection:
    """A thing that a detector or a segmenter found.

    Attributes:
        box: Where it is in the picture.
        label: The detector's class. It is empty if the finder names nothing.
        score: How sure its finder is, from 0 to 1.
        mask: True on the thing, at the whole picture's size. None if only the box is known.
    """

    box: Box
    label: str
    score: float
    mask: Mask | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Frame:
    """One camera picture, with all that is known of how it was taken.

    Attributes:
        rgb: The picture.
        depth_m: Distances along the optical axis, aligned with `rgb`. NaN marks no reading.
        intrinsics: The calibration, without which depth is not used.
        stamp_s: When it was taken.
        target_from_camera: The 4x4 transform from the camera's optical frame to the target frame,
            which is the one that poses are given in.
        detections: What an outside detector found in it. They stand in for those of our own.
        lens: How the picture is distorted.
    """

    rgb: Picture
    depth_m: Floats | None = None
    intrinsics: Intrinsics | None = None
    stamp_s: float = 0.0
    target_from_camera: Floats = field(default_factory=lambda: np.eye(4))
    detections: Sequence[Detection] | None = None
    lens: Lens = PINHOLE


@dataclass(frozen=True, eq=False)
class Box3D:
    """An object's 3D box. On a table its z axis points up and x is its longer level side.

    Attributes:
        center_m: The centre (x, y, z), in whichever frame the holder of the box names.
        size_m: The extent along the box's own x, y and z.
        rotation: 3x3, whose columns are the box's axes.
        points_m: An N x 3 sample of the visible surface and a round thing's back, for grasping.
    """

    center_m: Floats
    size_m: Floats
    rotation: Floats = field(default_factory=lambda: np.eye(3))
    points_m: Floats = field(default_factory=lambda: np.empty((0, 3)))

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
        """How far a point in the same frame is from the box. It is 0 inside the box."""
        local = self.rotation.T @ (point_m - self.center_m)
        return float(np.linalg.norm(np.maximum(np.abs(local) - self.size_m / 2, 0)))


@dataclass(frozen=True, eq=False)
class Proposal:
    """A thing found in one frame, before tracking.

    Attributes:
        box: Where it is in the picture.
        label: The detector's class. It is empty for a thing that only the segmenter found.
        score: How sure its finder is, from 0 to 1.
        mask: True on the thing, at the whole frame's size. None if only the box is known.
        solid: Its 3D box in the camera's optical frame. None where depth says nothing.
        occluded: Whether something nearer, or the picture's edge, hides a part of it.
        confidence: `score` on one scale for all finders, where 0.5 is the least that makes a new
            thing.
    """

    box: Box
    label: str = ""
    score: float = 1.0
    mask: Mask | None = None
    solid: Box3D | None = None
    occluded: bool = False
    confidence: float = 1.0


@dataclass(frozen=True, eq=False)
class View:
    """How a thing looked at one moment.

    Attributes:
        embeddings: Unit vectors, by the name of the model that made each.
        thumbnail_jpeg: A small picture of the thing.
    """

    embeddings: Mapping[str, Floats]
    thumbnail_jpeg: bytes


CONTEXT = " in context"
"""After a model's name in a View: its embedding of a camera's thing with a margin around it."""
DETAILS = " details"
"""After a model's name in a View: its embeddings of the parts of a photo, end to end."""


@dataclass(frozen=True, eq=False)
class Track:
    """A thing followed from frame to frame.

    Attributes:
        id: The track's ID. It is short-lived, which an object's ID is not.
        box: Where the thing is in the picture.
        view: How it looked when it was last embedded.
        label: The detector's class, or empty.
        score: How sure its finder is, from 0 to 1.
        solid: Its 3D box in the frame that poses are given in. None where depth says nothing.
        occluded: Whether a part of it is hidden.
    """

    id: int
    box: Box
    view: View
    label: str = ""
    score: float = 1.0
    solid: Box3D | None = None
    occluded: bool = False


@dataclass(frozen=True, eq=False)
class TrackedFrame:
    """All that perception makes of one frame.

    Attributes:
        tracks: The things in view.
        size: The picture's width and height, in pixels.
        stamp_s: When the picture was taken.
        target_from_camera: The 4x4 transform from the optical frame to that of the tracks' 3D
            boxes.
    """

    tracks: Sequence[Track]
    size: tuple[int, int]
    stamp_s: float = 0.0
    target_from_camera: Floats = field(default_factory=lambda: np.eye(4))


@dataclass(frozen=True, eq=False)
class SeenObject:
    """An object and where it was seen.

    Attributes:
        id: The object's lasting ID.
        box: Where it is in the picture.
        label: The detector's class, or empty.
        solid: Its 3D box in the frame that poses are given in. None where depth says nothing.
        uncertain: Whether it may be another object that looks alike, or a new thing.
    """

    id: int
    box: Box
    label: str = ""
    solid: Box3D | None = None
    uncertain: bool = False

    @property
    def position(self) -> tuple[float, float, float] | None:
        """The centre in metres, or None where depth says nothing."""
        if self.solid is None:
            return None
        x, y, z = self.solid.center_m
        return float(x), float(y), float(z)


@dataclass(frozen=True, eq=False)
class Place:
    """Where an object stands, as spatial language needs it.

    Attributes:
        box: Where it is in the picture.
        picture_size: The picture's width and height, in pixels.
        picture: Identifies the picture. Two places can be compared only if this is equal.
        solid_in_camera: Its 3D box in the camera's optical frame. None where depth says nothing.
    """

    box: Box
    picture_size: tuple[int, int]
    picture: str = ""
    solid_in_camera: Box3D | None = None
