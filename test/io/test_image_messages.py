import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pictures import to_jpeg
from ref_memory_ros.io.image_messages import decode_colour, decode_depth_m


def image(encoding, width, height, step, data, is_bigendian=False):
    return SimpleNamespace(**locals())


def test_padded_rows_give_exact_pixels():
    data = bytes([1, 2, 3, 4, 5, 6, 99, 99, 7, 8, 9, 10, 11, 12, 99, 99])
    assert decode_colour(image("rgb8", 2, 2, 8, data)).ravel().tolist() == list(range(1, 13))


@pytest.mark.parametrize(
    ("encoding", "pixel"), [("bgr8", [3, 2, 1]), ("rgba8", [1, 2, 3, 0]), ("bgra8", [3, 2, 1, 0])]
)
def test_every_channel_order_gives_rgb(encoding, pixel):
    assert decode_colour(image(encoding, 1, 1, 4, bytes([*pixel, 0]))).tolist() == [[[1, 2, 3]]]


def test_a_red_bayer_mosaic_is_red():
    mosaic = np.tile(np.array([[200, 0], [0, 0]], np.uint8), (3, 3))
    assert decode_colour(image("bayer_rggb8", 6, 6, 6, mosaic.tobytes()))[2, 2].tolist() == [
        200,
        0,
        0,
    ]


def test_a_jpeg_is_decoded_like_raw():
    rgb = np.full((16, 16, 3), (200, 30, 60), np.uint8)
    assert decode_colour(SimpleNamespace(data=to_jpeg(rgb))) == pytest.approx(rgb, abs=3)


@pytest.mark.parametrize(
    ("encoding", "value", "kind"),
    [("16UC1", 1000, "<u2"), ("16UC1", 1000, ">u2"), ("32FC1", 1, "<f4")],
)
def test_depth_is_metres_whatever_its_encoding(encoding, value, kind):
    data = np.array(value, kind).tobytes()
    assert decode_depth_m(image(encoding, 1, 1, len(data), data, ">" in kind)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (image("rgb8", 2, 2, 6, bytes(11)), "11 bytes"),
        (image("rgb8", 2, 2, 4, bytes(12)), "step 4"),
        (image("rgb8", 0, 0, 0, b""), "0x0"),
        (image("nv24", 1, 1, 3, bytes(3)), "nv24"),
        (SimpleNamespace(data=b"not a picture"), "Cannot read"),
    ],
)
def test_a_malformed_image_names_its_fault(message, cause):
    with pytest.raises(InputError, match=cause):
        decode_colour(message)


def test_float_depth_in_millimetres_is_known_by_its_size():
    data = np.array([[800.0, np.nan, 0.0]], "<f4").tobytes()
    assert decode_depth_m(image("32FC1", 3, 1, 12, data))[0, 0] == pytest.approx(0.8)


@pytest.mark.parametrize(("encoding", "level"), [("16UC1", 800), ("32FC1", 11616)])
def test_compressed_depth_is_read_in_both_its_forms(encoding, level):
    png = cv2.imencode(".png", np.array([[level, 0]], np.uint16))[1].tobytes()
    data = struct.pack("<i2f", 0, 10100.0, -1009.0) + png
    depth_m = decode_depth_m(SimpleNamespace(format=f"{encoding}; compressedDepth png", data=data))
    assert depth_m[0, 0] == pytest.approx(0.8) and not depth_m[0, 1] > 0
    with pytest.raises(InputError, match="rvl"):
        decode_depth_m(SimpleNamespace(format="16UC1; compressedDepth rvl", data=bytes(40)))


@given(
    st.sampled_from(["rgb8", "bgra8", "mono8", "yuyv", "bayer_grbg8"]),
    *[st.integers(0, 4)] * 2,
    st.integers(0, 16),
    st.binary(min_size=20, max_size=64),
)
def test_any_message_gives_its_picture_or_an_input_error(encoding, width, height, step, data):
    try:
        rgb = decode_colour(image(encoding, width, height, step, data))
    except InputError as error:
        assert f"{width}x{height}" in str(error)
    else:
        assert rgb.shape == (height, width, 3)
