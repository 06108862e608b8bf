"""That the speed benchmark measures what it says. No test here judges a time."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from commands import run
from PIL import Image

from ref_memory_ros.benchmarks.speed import benchmark, clips
from ref_memory_ros.benchmarks.speed.baseline import PlainPipeline
from ref_memory_ros.benchmarks.speed.real_frames import loneliest, without
from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Frame
from ref_memory_ros.models.engines.runtime import choose_runtime
from ref_memory_ros.session import Session

pytestmark = pytest.mark.slow

BOXES = {"red": (10, 10, 50, 50), "blue": (100, 10, 140, 50)}


def squares():
    rgb = np.full((60, 150, 3), 200, np.uint8)
    rgb[10:50, 10:50], rgb[10:50, 100:140] = (220, 0, 0), (0, 0, 220)
    return rgb


@pytest.fixture
def tables(tmp_path):
    folder = tmp_path / "tables"
    folder.mkdir()
    Image.fromarray(squares()).save(folder / "1.png")
    objects = [
        {"name": colour, "category": "square", "colour": colour, "box": box, "one_of_a_kind": True}
        for colour, box in BOXES.items()
    ]
    intrinsics = {"fx": 100, "fy": 100, "cx": 75, "cy": 30}
    line = {"rgb": "1.png", "depth": None, "intrinsics": intrinsics, "objects": objects}
    (folder / "frames.jsonl").write_text(json.dumps(line))
    return folder


def test_the_baseline_grounds_commands_in_the_crops_that_it_has_kept():
    plain = PlainPipeline(choose_runtime(Settings()))
    plain.see(squares(), list(BOXES.values()))
    assert [plain.ground(f"a {colour} square") for colour in BOXES] == [0, 1]


def test_each_side_is_charged_with_its_own_work(tables, monkeypatch):
    spent_s = []

    def costing(seconds):
        return lambda *_: spent_s.append(seconds)

    plain = SimpleNamespace(see=costing(6), ground=costing(0.2))
    monkeypatch.setattr(benchmark, "time", SimpleNamespace(process_time=lambda: sum(spent_s)))
    monkeypatch.setattr(benchmark, "PlainPipeline", lambda _: plain)
    monkeypatch.setattr(Session, "observe", lambda *given: costing(0.5 if given[4] < 1 else 0.1)())
    monkeypatch.setattr(Conversation, "respond", costing(0.05))
    monkeypatch.setattr(Conversation, "warm_up", costing(100))
    lines = [{"text": act, "language": "en", "act": act} for act in ("fetch", "other")]
    (tables.parent / "commands").mkdir()
    (tables.parent / "commands" / "huric.jsonl").write_text("\n".join(map(json.dumps, lines)))
    figures = json.loads(run("benchmark", "speed", "--data", tables, "--json"))
    keys = "table_speedup", "command_speedup", "added_thing_share", "commands"
    assert [figures[key] for key in keys] == pytest.approx([3, 4, 0.2, 1])


def test_the_thing_that_is_added_stands_apart_and_leaves_no_trace_before():
    assert loneliest([(0, 0, 20, 20), (18, 0, 40, 20), BOXES["blue"]]) == BOXES["blue"]
    depth_m = np.where((squares() != 200).any(2), 0.9, 1).astype("f4")
    before = without(Frame(squares(), depth_m), BOXES["blue"])
    assert np.abs(before.rgb[:, 75:] - 200.0).max() < 10
    assert before.depth_m[:, 75:] == pytest.approx(1, abs=0.02)
    assert (before.rgb[:, :75] == squares()[:, :75]).all()


def test_tables_without_depth_are_refused_for_the_live_benchmark(tables):
    with pytest.raises(InputError, match="has depth"):
        clips.real_clips(tables, 0)
