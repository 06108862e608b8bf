"""RGB-D frames on disk: two pictures, and a line of frames.jsonl that names them."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pictures import make_frame, opened_picture, read_picture
from ref_memory_ros.core.types import Floats, Frame, Intrinsics


def read_depth_m(path: Path, metres_a_unit: float = 0.001) -> Floats:
    """A 16-bit picture of depths."""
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
    rgb: str
    depth: str | None
    intrinsics: _Pinhole
    depth_scale: float = 0.001

    def read(self, folder: Path) -> Frame:
        depth_m = read_depth_m(folder / self.depth, self.depth_scale) if self.depth else None
        intrinsics = Intrinsics(**self.intrinsics.model_dump())
        return make_frame(read_picture(folder / self.rgb), depth_m, intrinsics, 0.0)
