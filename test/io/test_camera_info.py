"""Which intrinsics a `CameraInfo` gives a frame."""

from types import SimpleNamespace

import numpy as np
import pytest
from camera_infos import info

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.lens import Lens
from ref_memory_ros.core.types import Frame
from ref_memory_ros.io.camera_info import with_depth

FRAME, DEPTH_M = Frame(np.zeros((480, 640, 3), np.uint8)), np.ones((480, 640), np.float32)
INTRINSICS = 525, 525, 319.5, 239.5


def test_a_rectified_picture_has_the_projection_and_no_distortion():
    given = info(d=[-0.25, 0.07, 0, 0, 0], k=[600.0, 0, 300, 0, 600.0, 250, 0, 0, 1])
    frame = with_depth(FRAME, DEPTH_M, given, "/cam/image_rect_color/compressed")
    assert (frame.intrinsics, frame.lens) == (INTRINSICS, Lens())


def test_a_binned_region_of_the_sensor_has_its_own_intrinsics():
    roi = SimpleNamespace(x_offset=100, y_offset=60, width=1280, height=960)
    k = [1050.0, 0, 739.5, 0, 1050.0, 539.5, 0, 0, 1]
    given = info(width=1480, height=1080, binning_x=2, binning_y=2, roi=roi, k=k)
    assert with_depth(FRAME, DEPTH_M, given, "").intrinsics == INTRINSICS


@pytest.mark.parametrize(
    "fields",
    [
        {"k": [0.0] * 9},
        {"k": [1.0, 0, 0, 0, 1.0, 0, 0, 0, 1]},
        {"k": [0.82, 0, 0.5, 0, 1.09, 0.5, 0, 0, 1]},
        {"k": [525.0, 0, 639.5, 0, 525.0, 479.5, 0, 0, 1]},
        {"d": [np.nan] * 5},
    ],
    ids=["none", "identity", "normalised", "of a larger picture", "NaN"],
)
def test_a_calibration_that_cannot_be_right_is_refused(fields):
    with pytest.raises(InputError, match="Calibrate"):
        with_depth(FRAME, DEPTH_M, info(**fields), "image_raw")
