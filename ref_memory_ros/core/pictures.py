"""Checking, cutting and packing pictures."""

import io
import math
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ref_memory_ros.core.errors import InputError, LimitError
from ref_memory_ros.core.types import Box, Floats, Frame, Intrinsics, Picture

MAX_PIXELS = 80_000_000
THUMBNAIL_SIDE = 224


def check_size(width: int, height: int) -> None:
    """Check the size of a picture, in pixels.

    Raises:
        InputError: It has no pixels.
        LimitError: It has more than `MAX_PIXELS`.
    """
    if width * height <= 0:
        raise InputError(f"The picture is {width}x{height}, so it has no pixels.")
    if width * height > MAX_PIXELS:
        raise LimitError(f"The picture is {width}x{height}; the limit is {MAX_PIXELS} pixels.")


def check_picture(rgb: Picture) -> Picture:
    """Check a caller's picture, and give it as a contiguous array.

    Raises:
        InputError: It is not uint8 of shape height x width x 3, or `check_size` refuses it.
    """
    rgb = np.asarray(rgb)
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3:
        raise InputError(f"A picture is uint8 of shape (H, W, 3); got {rgb.dtype} {rgb.shape}.")
    check_size(rgb.shape[1], rgb.shape[0])
    return np.ascontiguousarray(rgb)


def check_box(box: Sequence[float] | None, rgb: Picture) -> Box:
    """Check a caller's box (x1, y1, x2, y2) and clip it to `rgb`. None is the whole picture.

    Raises:
        InputError: It is not four finite numbers, or covers no part of the picture.
    """
    height, width = rgb.shape[:2]
    if box is None:
        return 0.0, 0.0, float(width), float(height)
    if np.shape(box) == (4,) and np.asarray(box).dtype.kind in "iuf" and np.isfinite(box).all():
        x1, y1, x2, y2 = np.clip(box, 0.0, (width, height, width, height)).tolist()
        if x1 < x2 and y1 < y2:
            return x1, y1, x2, y2
    raise InputError(
        f"A box is (x1, y1, x2, y2) and covers a part of the {width}x{height} picture; got {box}."
    )


def make_frame(
    rgb: Picture, depth_m: Floats | None, intrinsics: Sequence[float] | None, stamp_s: float
) -> Frame:
    """Check a caller's camera data and make a frame of it.

    Args:
        rgb: Height x width x 3, uint8.
        depth_m: Floats aligned with `rgb`, or None. What is not finite and positive becomes NaN.
        intrinsics: (fx, fy, cx, cy) in pixels. They are needed with depth, and dropped without.
        stamp_s: When the picture was taken.

    Raises:
        InputError: One of them has the wrong type, shape or range.
    """
    rgb = check_picture(rgb)
    if not math.isfinite(stamp_s):
        raise InputError(f"stamp_s must be a finite number; got {stamp_s}.")
    if depth_m is None:
        return Frame(rgb, stamp_s=stamp_s)
    depth_m = np.asarray(depth_m)
    if depth_m.dtype.kind != "f":
        raise InputError(
            f"depth_m is float metres; got {depth_m.dtype}. Divide millimetres by 1000."
        )
    if depth_m.shape != rgb.shape[:2]:
        raise InputError(
            f"Depth has shape {depth_m.shape} and colour {rgb.shape[:2]}. Align depth to colour."
        )
    values = () if intrinsics is None else tuple(map(float, intrinsics))
    if len(values) != 4 or not all(map(math.isfinite, values)) or min(values[:2]) <= 0:
        raise InputError(
            f"Depth needs intrinsics (fx, fy, cx, cy), fx and fy > 0; got {intrinsics}."
        )
    readings = np.where(np.isfinite(depth_m) & (depth_m > 0), depth_m, np.nan).astype(np.float32)
    return Frame(rgb, readings, Intrinsics(*values), stamp_s)


def check_point(point_m: Sequence[float]) -> Floats:
    """Check a caller's point (x, y, z), and give it as an array of floats.

    Raises:
        InputError: It is not three finite numbers.
    """
    point = np.asarray(point_m)
    if point.shape == (3,) and point.dtype.kind in "iuf" and np.isfinite(point).all():
        return point.astype(float)
    raise InputError(f"A point is three finite numbers, in metres; got {point_m}.")


def check_pose(world_from_camera: Floats) -> Floats:
    """Check a caller's 4x4 rigid transform, and give a copy of it in floats.

    Raises:
        InputError: It is not a rotation and a translation above the row (0, 0, 0, 1).
    """
    pose = np.asarray(world_from_camera)
    if pose.shape == (4, 4) and pose.dtype.kind in "iuf" and np.isfinite(pose).all():
        turn = pose[:3, :3]
        is_turn = np.allclose(turn @ turn.T, np.eye(3), atol=0.01) and np.linalg.det(turn) > 0
        if is_turn and np.allclose(pose[3], (0, 0, 0, 1)):
            return pose.astype(float)
    raise InputError(
        "world_from_camera is a 4x4 matrix with a rotation, a shift in metres in its last column, "
        f"and (0, 0, 0, 1) as its last row; got {pose.tolist()}."
    )


def window(box: Box) -> tuple[slice, slice]:
    """The slices of rows and columns that a box inside the picture touches."""
    x1, y1, x2, y2 = box
    return slice(int(y1), math.ceil(y2)), slice(int(x1), math.ceil(x2))


def small_patch(rgb: Picture, box: Box) -> Floats:
    """The contents of a box as 16 x 16 x 3 levels from 0 to 255, to tell whether they change."""
    small = Image.fromarray(rgb[window(box)]).resize((16, 16), Image.Resampling.BOX)
    return np.asarray(small, np.float32)


def to_jpeg(rgb: Picture, longest_side: int = THUMBNAIL_SIDE) -> bytes:
    """Encode a picture as JPEG, shrunk if need be so that no side exceeds `longest_side` pixels."""
    picture, packed = Image.fromarray(rgb), io.BytesIO()
    picture.thumbnail((longest_side, longest_side))
    picture.save(packed, "JPEG", quality=90)
    return packed.getvalue()


def read_picture(source: Path | bytes) -> Picture:
    """Read a file, or its bytes, in any format that Pillow knows.

    The picture is turned upright by its EXIF data, and what is transparent becomes white.

    Raises:
        InputError: It cannot be read, or has more than `MAX_PIXELS`.
    """
    with opened_picture(source) as picture:
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith("I"):  # Pillow would cut 16-bit grey off at 255.
            grey = (np.asarray(picture).clip(0, 65535) >> 8).astype(np.uint8)
            return np.dstack([grey] * 3)
        if picture.has_transparency_data:
            white = Image.new("RGBA", picture.size, "white")
            return np.array(Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB"))
        return np.array(picture.convert("RGB"))


@contextmanager
def opened_picture(source: Path | bytes) -> Iterator[Image.Image]:
    """Open a file, or its bytes, with Pillow. The size is checked before anything is decoded.

    Raises:
        InputError: It cannot be opened, or decoding fails inside the `with` block.
        LimitError: It has more than `MAX_PIXELS`.
    """
    name = "the data" if isinstance(source, bytes) else source
    file = io.BytesIO(source) if isinstance(source, bytes) else Path(source).expanduser()
    try:
        with Image.open(file) as picture:
            check_size(*picture.size)
            yield picture
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise LimitError(f"Cannot read {name}: the limit is {MAX_PIXELS} pixels.") from error
    # Ultralytics replaces Image.open with one that imports a HEIC plug-in whenever it fails.
    except (UnidentifiedImageError, ImportError) as error:
        raise InputError(
            f"Cannot read {name} as a picture: it is damaged, or in an unknown format such as "
            "HEIC. Save it as JPEG or PNG."
        ) from error
    except (OSError, SyntaxError, ValueError, TypeError, EOFError, struct.error) as error:
        raise InputError(f"Cannot read {name} as a picture: {error}") from error
