"""Photos, episodes and exports as phones, editors and shells save them."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

from ref_memory_ros.benchmarks.common.episodes import read_episodes
from ref_memory_ros.benchmarks.dialogue.dataset import read_dialogues
from ref_memory_ros.cli.memory import app
from ref_memory_ros.core.errors import InputError, LimitError
from ref_memory_ros.core.pictures import read_picture

SAVINGS = [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
EPISODE = {
    "id": 7,
    "image_size": [640.0, 480],
    "objects": [
        {"id": 1, "image": "my photos\\a.jpg", "box": [0, 0, 9, 9.5]},
        {"id": "2", "image": "~/b.jpg"},
    ],
    "turns": [{"text": "the caf\u00e9 cup", "target": 2}],
}


def saved(picture, kind, **how):
    file = io.BytesIO()
    picture.save(file, kind, **how)
    return file.getvalue()


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "my data").mkdir()
    return tmp_path


@pytest.mark.parametrize(("orientation", "quarter_turns"), [(1, 0), (3, 2), (6, -1), (8, 1)])
def test_a_phone_photo_is_turned_upright(home, orientation, quarter_turns):
    sensor = np.zeros((32, 64, 3), np.uint8)
    sensor[:16, :16] = 255
    Image.fromarray(sensor).save(home / "my data/IMG 1.JPG", exif=turned(orientation))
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


@pytest.mark.parametrize(("encoding", "newline"), SAVINGS)
@pytest.mark.parametrize("read", [read_episodes, read_dialogues])
def test_episodes_are_read_however_they_were_saved(home, read, encoding, newline):
    text = 2 * (json.dumps(EPISODE, ensure_ascii=False) + "\n\n")
    (home / "my data/episodes.jsonl").write_text(text, encoding, newline=newline)
    _, episode = read(Path("~/my data"))
    assert [each.image for each in episode.objects] == ["my photos/a.jpg", f"{home}/b.jpg"]
    assert (episode.turns[0].text, episode.turns[0].target) == ("the café cup", "2")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (json.dumps(EPISODE, indent=2).encode(), "one whole JSON object"),
        (json.dumps([EPISODE]).encode(), "one whole JSON object"),
        (json.dumps(EPISODE, ensure_ascii=False).encode("cp1252"), "Save it as UTF-8"),
        (b"\n" + json.dumps(EPISODE | {"turns": [{}]}).encode(), "line 2, turns.0.text"),
        (b"\xef\xbb\xbf\r\n", "empty"),
    ],
)
def test_episodes_that_cannot_be_read_name_the_cause(tmp_path, data, cause):
    (tmp_path / "episodes.jsonl").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_episodes(tmp_path)
    with pytest.raises(InputError, match="Name the folder"):
        read_episodes(tmp_path / "episodes.jsonl")


@pytest.mark.parametrize(("encoding", "newline"), SAVINGS)
def test_an_export_is_imported_after_an_editor_has_saved_it(home, encoding, newline):
    def memory(*words):
        return CliRunner().invoke(app, words, catch_exceptions=False).stdout

    shutil.copy(Path(__file__).parents[1] / "memory/format-1.db", home / "my data/old.db")
    export = memory("export", "--memory", "~/my data/old.db")
    # JavaScript tools write 1 for 1.0, and spreadsheets 1.0 for 1.
    edited = json.loads(
        export, parse_int=float, parse_float=lambda n: json.loads(n.removesuffix(".0"))
    )
    text = json.dumps(edited, indent=1, ensure_ascii=False)
    (home / "my data/my export.json").write_text(text, encoding, newline=newline)
    memory("import", "~/my data/my export.json", "--memory", "~/my data/new.db")
    assert memory("export", "--memory", "~/my data/new.db") == export
