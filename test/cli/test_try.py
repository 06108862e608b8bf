import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from ref_memory_ros.cli.main import app
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.io.webcam import take_picture

TABLE = Path(__file__).parents[2] / "docs" / "images" / "table-1.jpg"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def try_out(*words, typed=""):
    result = CliRunner().invoke(app, ["try", *map(str, words)], input=typed, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def write_clip(path, frames):
    """OpenCV opens a clip just as it opens a webcam."""
    height, width = frames[0].shape[:2]
    clip = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"MJPG"), 30, (width, height))
    for rgb in frames:
        clip.write(np.ascontiguousarray(rgb[..., ::-1]))
    clip.release()


@pytest.mark.slow
def test_a_name_taught_on_a_phone_photo_holds_before_the_webcam_after_a_restart():
    exif = Image.Exif()
    exif[0x0112] = 6
    large = Image.open(TABLE).resize((4000, 3000)).rotate(90, expand=True)
    large.save("my table.jpg", exif=exif)
    said = try_out("my table.jpg", typed="call the can the lucky one\n")
    (can_id,) = re.findall(r'"the lucky one" is object (\d+)', said)
    assert Image.open("out/try.jpg").size == (1280, 960)

    write_clip("webcam.avi", [np.array(Image.open(TABLE))] * 3)
    said = try_out("--webcam-device", "webcam.avi", typed="get me the lucky one\n")
    assert f"That is the lucky one on the right (object {can_id})" in said


@pytest.mark.slow
def test_no_line_ends_the_talk_and_no_correction_reaches_back_to_the_last_picture():
    lines = ["x" * 3000, "nice weather", "pick up my tea mug", "", "no, object 1", "quit", "help"]
    said = try_out(TABLE, typed="\n".join(lines))
    assert "the limit is 2000" in said and "That asks for nothing" in said
    assert said.count("Looking at table-1.jpg") == 2 and "There is nothing to correct" in said
    assert said.endswith("> quit\n")


def test_a_webcams_first_dark_frames_are_passed_over():
    dark, red = np.zeros((48, 64, 3), np.uint8), np.full((48, 64, 3), (200, 30, 30), np.uint8)
    write_clip("webcam.avi", [dark] * 10 + [red] * 30)
    assert take_picture("webcam.avi").mean((0, 1)) == pytest.approx((200, 30, 30), abs=8)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "either some photos or --webcam"),
        ([TABLE, "--webcam"], "either some photos or --webcam"),
        ([TABLE, "missing.jpg"], "missing.jpg"),
        ([TABLE, "--output", "drawn.gif"], "must end in .jpg"),
        (["mine.jpg", "--output", "mine.jpg"], "would be overwritten"),
        (["--webcam-device", "no-such-webcam"], "Webcam no-such-webcam gives no picture"),
    ],
)
def test_a_mistake_is_named_before_anything_is_loaded_or_written(words, cause, capfd):
    with pytest.raises(InputError, match=cause):
        try_out(*words)
    assert not Path("out").exists()
    assert capfd.readouterr().err == ""


def test_it_starts_without_ros():
    code = "import sys; sys.modules['rclpy'] = None\n"
    code += "from ref_memory_ros.cli.main import main; main()"
    words = [sys.executable, "-c", code, "try", "missing.jpg"]
    ended = subprocess.run(words, capture_output=True, text=True)
    assert ended.returncode == 1
    assert ended.stderr.startswith("Error: Cannot read missing.jpg")
