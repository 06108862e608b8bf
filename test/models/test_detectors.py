"""YOLO and Faster R-CNN run with weights made here: the hub does not have their COCO ones."""

import sys

import numpy as np
import pytest
import skimage.data
import torch
from torchvision.models import detection

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.errors import ModelError, SettingsError
from ref_memory_ros.core.settings.session import RuntimeSettings, Settings
from ref_memory_ros.models import loader
from ref_memory_ros.models.detectors import detr
from ref_memory_ros.models.detectors.hub_detector import HubDetector
from ref_memory_ros.models.engines.runtime import choose_runtime
from ref_memory_ros.models.hub import loading
from ref_memory_ros.session import Session

pytestmark = [pytest.mark.slow, pytest.mark.uncached]

RED_PICTURE = np.full((120, 200, 3), (255, 0, 0), np.uint8)


def detector(kind, weights="", **settings):
    return loader.Models(
        Settings(detector=kind, detector_weights=str(weights), **settings)
    ).detector()


def first_input(module):
    seen = []
    module.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    return seen


@pytest.mark.parametrize("scale", [1, 2])
def test_detr_boxes_are_in_the_pixels_of_the_picture(scale):
    rgb = skimage.data.coffee().repeat(scale, 0).repeat(scale, 1)
    cup = next(each for each in detector("detr").detect(rgb, 0.5) if each.label == "cup")
    assert iou(np.divide(cup.box, scale), (171, 18, 411, 290)) > 0.85


def test_a_hub_detector_finds_what_the_converted_detr_does():
    rgb = skimage.data.coffee()
    size = {"shortest_edge": detr.SHORT_SIDE, "longest_edge": detr.LONG_SIDE}
    plain = HubDetector(choose_runtime(RuntimeSettings()), detr.NAME, size=size)
    expected, found = (
        {each.label: each.box for each in back_end.detect(rgb, 0.9)}
        for back_end in (plain, detector("detr"))
    )
    assert found.keys() == expected.keys() >= {"cup", "spoon"}
    assert all(iou(found[label], box) > 0.9 for label, box in expected.items())


def random_yolo(ultralytics, layout, folder):
    torch.manual_seed(0)
    made, rgb = ultralytics.YOLO(layout), skimage.data.coffee()
    made.model.names = {index: f"class {index}" for index in range(80)}
    # Random weights ignore the picture, unless the statistics of each layer fit one.
    for layer in made.model.modules():
        layer.momentum = 1.0
    made.model.train()(torch.tensor(rgb[:384, :576]).permute(2, 0, 1)[None] / 255)
    for branch in made.model.model[-1].cv3:
        branch[-1].bias.data[7] = -1.0
    made.save(weights := folder / "own weights.pt")
    return weights


@pytest.mark.parametrize("engine", ["openvino", "torch"])
def test_yolo_gives_the_boxes_that_ultralytics_does(tmp_path, monkeypatch, engine):
    ultralytics = pytest.importorskip("ultralytics", reason="the yolo extra is not installed")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    weights, rgb = random_yolo(ultralytics, "yolo11n.yaml", tmp_path), skimage.data.coffee()
    back_end = detector("yolo", weights, engine=engine, precision="float32")
    for picture in (rgb, rgb[:, :300].copy()):
        (expected,) = ultralytics.YOLO(weights).predict(picture[..., ::-1], conf=0.5, verbose=False)
        best, found = expected.boxes.data[0].tolist(), back_end.detect(picture, 0.5)
        assert any(iou(each.box, best[:4]) > 0.95 for each in found[:3])
        assert found[0].score == pytest.approx(best[4], abs=0.03)
        assert found[0].label == f"class {best[5]:.0f}"


def test_faster_rcnn_gets_rgb_and_gives_named_boxes_in_the_pixels_of_the_picture(tmp_path):
    torch.manual_seed(0)
    made = detection.fasterrcnn_mobilenet_v3_large_320_fpn(weights=None, weights_backbone=None)
    made.roi_heads.box_predictor.cls_score.bias.data[47] = 6.0
    torch.save(made.state_dict(), tmp_path / "own.pth")
    back_end = detector("faster_rcnn", tmp_path / "own.pth")
    inputs = first_input(back_end._model)
    found = back_end.detect(RED_PICTURE, 0.5)
    assert inputs[-1][0][:, 0, 0].tolist() == [1, 0, 0]
    assert {each.label for each in found} == {"cup"}
    assert 100 < np.max([each.box for each in found], axis=0)[2] <= 200.01
    assert np.max([each.box for each in found], axis=0)[3] <= 120.01
    assert back_end.detect(RED_PICTURE, 0.99) == []


def test_a_yolo_segmentation_model_gives_the_masks_that_ultralytics_does(tmp_path, monkeypatch):
    ultralytics = pytest.importorskip("ultralytics", reason="the yolo extra is not installed")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    weights, rgb = random_yolo(ultralytics, "yolo11n-seg.yaml", tmp_path), skimage.data.coffee()
    (expected,) = ultralytics.YOLO(weights).predict(rgb[..., ::-1], conf=0.5, retina_masks=True)
    mask = expected.masks.data[0].bool().numpy()
    found = detector("yolo", weights, precision="float32").detect(rgb, 0.5)
    masks = [each.mask for each in found if each.mask is not None]
    assert max((each & mask).sum() / (each | mask).sum() for each in masks) > 0.8


@pytest.mark.parametrize(
    ("settings", "chosen"),
    [({}, "none"), ({"detector_weights": "own.pt"}, "yolo"), ({"segmenter": "none"}, "detr")],
)
def test_auto_takes_a_detector_only_if_one_is_named_or_needed(settings, chosen):
    assert Settings(**settings).chosen_detector == chosen


def test_settings_with_which_nothing_is_ever_found_are_refused():
    with pytest.raises(SettingsError, match="set a detector"):
        Session.open(None, segmenter="none", detector="none")


@pytest.mark.parametrize("kind", ["yolo", "faster_rcnn", "detr"])
def test_a_named_detector_that_cannot_load_fails_with_the_remedy(tmp_path, kind):
    with pytest.raises(ModelError, match=r"detector_weights|Check the name|pip install"):
        Session.open(None, detector=kind, detector_weights=str(tmp_path / "missing.pt"))


def test_a_missing_library_names_the_interpreter():
    with pytest.raises(ModelError) as raised, loading("a model", ""):
        import not_installed  # noqa: F401
    assert f"{sys.executable} -m pip install not_installed" in str(raised.value)
