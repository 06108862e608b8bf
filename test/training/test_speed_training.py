import numpy as np
import pytest
import skimage.data
from safetensors.numpy import load_file

from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.models.encoders import siglip
from ref_memory_ros.models.encoders.padding import load_paddings, save_paddings
from ref_memory_ros.models.engines.int8 import CALIBRATION
from ref_memory_ros.models.engines.runtime import choose_runtime
from ref_memory_ros.training.speed import int8, padding

pytestmark = [pytest.mark.slow, pytest.mark.uncached]


def test_the_calibration_measures_every_layer_that_runs_in_int8():
    made = int8.calibrate([skimage.data.coffee()], ["red mug"], choose_runtime(Settings()))
    shipped = load_file(CALIBRATION)
    assert {k: v.shape for k, v in made.items()} == {k: v.shape for k, v in shipped.items()}
    assert all(
        (least <= mean).all() and (mean <= most).all() for mean, _, least, most in made.values()
    )
    name = "dino-map/encoder.layer.0.mlp.fc1"
    assert np.corrcoef(made[name][1], shipped[name][1])[0, 1] > 0.8


def test_a_fitted_padding_guesses_well_for_a_new_text(tmp_path, monkeypatch):
    monkeypatch.setattr(padding, "WORKED_OUT", {4: 13})
    texts = ["red mug", "blue box", "a tall man", "green apple", "dog", "left pizza"]
    save_paddings(padding.train(texts, 6, 0), tmp_path / "padding.safetensors")
    encoder = siglip.SiglipTexts(choose_runtime(Settings(precision="int8")))
    (shipped,) = encoder.embed(["yellow pen"])
    encoder._paddings = load_paddings(tmp_path / "padding.safetensors")
    assert len(encoder._paddings[4].positions) == 13
    assert encoder.embed(["yellow pen"])[0] @ shipped > 0.93
