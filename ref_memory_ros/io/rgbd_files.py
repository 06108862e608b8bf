"""RGB-D frames on disk: two pictures, and a line of frames.jsonl that names them."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pictures import make_frame, opened_picture, read_picture
from ref_memory_ros.core.types import Floats, Frame, Intrinsics


def read_depth_m(path: Path, metres_a_unit: float = 0.001) -> Floats:
    """Read a 16-bit depth picture, in which one level is `metres_a_unit`, as metres.

    Raises:
        InputError: The file cannot be read, or is not a 16-bit picture.
    """
    with opened_picture(path) as picture:
        if not picture.mode.startswith("I"):
            raise InputError(f"{path} has mode {picture.mode}; depth is a 16-bit picture.")
        return np.asarray(picture, np.float32) * metres_a_unit


class _Pinhole(BaseModel):
    fx: float
    fy: float
    cx: float
    cy: float


class RgbdLine(BaseModel):
    """One line of frames.jsonl.

    Attributes:
        rgb: The colour picture's path, relative to the file's folder.
        depth: The same for the aligned 16-bit depth picture, or None.
        intrinsics: The camera's fx, fy, cx and cy, in pixels.
        depth_scale: The metres in one level of the depth picture.
    """

    rgb: str
    depth: str | None
    intrinsics: _Pinhole
    depth_scale: float = 0.001

    def read(self, folder: Path) -> Frame:
        """Read the line's pictures from `folder` as a frame, whose stamp is 0.

        Raises:
            InputError: A picture cannot be read, or the depth does not fit the colour or the
                intrinsics.
        """
        depth_m = read_depth_m(folder / self.depth, self.depth_scale) if self.depth else None
        intrinsics = Intrinsics(**self.intrinsics.model_dump())
        return make_frame(read_picture(folder / self.rgb), depth_m, intrinsics, 0.0)
