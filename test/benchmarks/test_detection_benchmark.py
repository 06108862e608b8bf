"""The detection benchmark."""

import json

import cv2
import numpy as np
import pytest

from ref_memory_ros.benchmarks.detection import count_matches, run
from ref_memory_ros.core.errors import InputError

LEFT, RIGHT = (0, 0, 10, 10), (20, 0, 30, 10)
RECORD = {
    "rgb": "rgb.png",
    "depth": "depth.png",
    "intrinsics": {"fx": 50, "fy": 51, "cx": 16, "cy": 8},
    "objects": [{"box": LEFT}, {"box": RIGHT}],
}


@pytest.fixture
def data(tmp_path):
    depth_mm = np.full((16, 32), 750, np.uint16)
    depth_mm[0, 0] = 0
    cv2.imwrite(str(tmp_path / "depth.png"), depth_mm)
    cv2.imwrite(str(tmp_path / "rgb.png"), np.full((16, 32, 3), (0, 0, 255), np.uint8))
    records = [RECORD, {**RECORD, "objects": [{"box": LEFT}]}]
    text = "\r\n\r\n".join(map(json.dumps, records))
    (tmp_path / "frames.jsonl").write_text(text, encoding="utf-8-sig")
    return tmp_path


def test_counts_are_pooled_and_a_duplicate_box_is_a_false_one(data):
    result = run(data, lambda *_: [LEFT, LEFT])
    assert (result["matched"], result["found"], result["labelled"]) == (2, 4, 3)
    assert [result[key] for key in ("precision", "recall", "f1")] == [1 / 2, 2 / 3, 4 / 7]
    assert json.loads(json.dumps(result)) == result


def test_finding_nothing_scores_zero(data):
    assert run(data, lambda *_: [])["f1"] == 0


def test_the_finder_gets_rgb_and_metres(data):
    calls = []
    run(data, lambda frame: calls.append(frame) or [])
    rgb, depth_m, intrinsics = calls[0].rgb, calls[0].depth_m, calls[0].intrinsics
    assert tuple(rgb[0, 0]) == (255, 0, 0)
    assert np.isnan(depth_m[0, 0])
    assert depth_m[1, 1] == pytest.approx(0.75)
    assert intrinsics == (50, 51, 16, 8)


def test_a_box_that_fits_two_labels_leaves_the_other_to_its_neighbour():
    assert count_matches([(1, 0, 11, 10), (-3, 0, 7, 10)], [LEFT, (4, 0, 14, 10)]) == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("frames.jsonl", None, "frames.jsonl"),
        ("frames.jsonl", "", "is empty"),
        ("frames.jsonl", "{oops", "line 1"),
        ("frames.jsonl", "[1]", "line 1"),
        ("frames.jsonl", '{"objects": []}', "rgb: Field required"),
        ("frames.jsonl", json.dumps({**RECORD, "depth": "rgb.png"}), "16-bit"),
        ("depth.png", None, "depth.png"),
        ("rgb.png", "", "as a picture"),
    ],
)
def test_bad_data_is_refused_with_the_cause(data, name, content, cause):
    if content is None:
        (data / name).unlink()
    else:
        (data / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        run(data, lambda *_: [])
