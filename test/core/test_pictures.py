"""Photos as phones and editors save them."""

import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ref_memory_ros.core.errors import InputError, LimitError
from ref_memory_ros.core.pictures import read_picture


def saved(picture, kind, **how):
    file = io.BytesIO()
    picture.save(file, kind, **how)
    return file.getvalue()


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


@pytest.mark.parametrize(("orientation", "quarter_turns"), [(1, 0), (3, 2), (6, -1), (8, 1)])
def test_a_phone_photo_is_turned_upright(tmp_path, monkeypatch, orientation, quarter_turns):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "my data").mkdir()
    sensor = np.zeros((32, 64, 3), np.uint8)
    sensor[:16, :16] = 255
    Image.fromarray(sensor).save(tmp_path / "my data/IMG 1.JPG", exif=turned(orientation))
    upright = read_picture(Path("~/my data/IMG 1.JPG"))
    assert np.array_equal(upright > 128, np.rot90(sensor, quarter_turns) > 128)


@pytest.mark.parametrize(
    ("mode", "value", "kind", "rgb"),
    [
        ("L", 90, "JPEG", (90, 90, 90)),
        ("I;16", 90 * 257, "PNG", (90, 90, 90)),
        ("LA", (90, 255), "PNG", (90, 90, 90)),
        ("RGBA", (200, 30, 60, 255), "PNG", (200, 30, 60)),
        ("RGBA", (0, 0, 0, 0), "PNG", (255, 255, 255)),
        ("CMYK", (0, 255, 255, 0), "JPEG", (255, 0, 0)),
    ],
)
def test_grey_alpha_and_print_colours_become_rgb(mode, value, kind, rgb):
    picture = read_picture(saved(Image.new(mode, (8, 8), value), kind))
    assert picture.dtype == np.uint8
    assert picture[4, 4].tolist() == pytest.approx(rgb, abs=2)


def test_a_photo_that_cannot_be_used_names_the_cause():
    with pytest.raises(InputError, match=r"HEIC.*Save it as JPEG"):
        read_picture(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(99))
    with pytest.raises(LimitError, match="9000x9000"):
        read_picture(saved(Image.new("1", (9000, 9000)), "PNG"))


@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from(["JPEG", "PNG", "WEBP"]),
    st.lists(st.tuples(st.integers(0, 150), st.integers(0, 255)), max_size=3),
    st.none() | st.integers(0, 700),
)
def test_a_spoilt_photo_gives_a_picture_or_an_input_error(kind, changes, length):
    data = bytearray(saved(Image.radial_gradient("L").resize((24, 16)), kind, exif=turned(6)))
    for at, value in changes:
        data[at % len(data)] = value
    try:
        rgb = read_picture(bytes(data[:length]))
    except InputError as error:
        assert "picture" in str(error) or "pixels" in str(error)
    else:
        assert (rgb.dtype, rgb.shape[2:]) == (np.uint8, (3,))
