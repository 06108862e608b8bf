import sys

import numpy as np
import pytest
import skimage.data
from PIL import Image

from ref_memory_ros.cli.main import app, main
from ref_memory_ros.viz.overlay import TARGET_RGB


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        app(list(words), standalone_mode=False)
        return capsys.readouterr().out

    return run


@pytest.mark.slow
def test_ground_draws_the_answer_and_remembers_a_correction(command):
    # As a phone saves it: on its side, with a tag that says so.
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(skimage.data.coffee())).save("my table.jpg", exif=exif, quality=95)
    common = ["ground", "my table.jpg", "--detector", "detr", "--memory", "memory.db"]
    cup_id = command(*common, "the cup").split("(object ")[1].split(")")[0]
    drawn = np.array(Image.open("my table-grounded.png"))
    assert drawn.shape == (400, 600, 3)
    assert np.nonzero((drawn == TARGET_RGB).all(2))[1].min() == pytest.approx(172, abs=15)
    command(*common, "the lucky one", "--correct", cup_id)
    assert f"(object {cup_id})" in command(*common, "Get me the lucky one!")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["ground", "missing.jpg", "mug"], "missing.jpg"),
        (["run", "--detector", "yollo"], "'detector' is 'yollo'"),
        (["run", "--set", "click_radius=1"], "Did you mean 'click_radius_m'"),
        (["run", "--params", "missing.yaml"], "missing.yaml"),
        (["replay", "missing.mp4"], "missing.mp4"),
    ],
)
def test_a_mistake_gives_one_line_that_names_it(monkeypatch, words, cause):
    if words[0] == "replay":
        pytest.importorskip("rclpy", reason="ROS is not installed")
    monkeypatch.setattr(sys, "argv", ["ref-memory", *words])
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("logging.Logger.addHandler", lambda *_: None)
    with pytest.raises(SystemExit, match=cause):
        main()
