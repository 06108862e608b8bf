import copy

import pytest
from rendering import render
from ros_tools import Probe, Process, new_namespace
from scenes import TABLE


@pytest.fixture
def probe(ros):
    with Probe(new_namespace()) as probe:
        probe.view = render(TABLE)
        probe.link("base", "camera", probe.view.world_from_camera)
        yield probe


def doctor(probe, folder, *options):
    """The exit status, and each subject's verdict and text."""
    options = ["--namespace", probe.node.get_namespace(), "--detector", "detr", *options]
    with Process(folder / "log", "ref_memory_ros", "doctor", *options) as command:
        probe.until(lambda: command.child.poll() is not None)
    lines = (line for line in command.output.splitlines() if line.startswith(("ok", "fault")))
    found = {line[6:].partition(":")[0]: line for line in lines}
    return command.child.returncode, found


def test_a_sound_robot_passes_with_a_parameter_file_under_a_tilde(probe, tmp_path, monkeypatch):
    from huggingface_hub.constants import HF_HUB_CACHE

    monkeypatch.setenv("HF_HUB_CACHE", HF_HUB_CACHE)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "my robot.yaml").write_text("/**:\n  ros__parameters:\n    target_frame: base\n")
    status, found = doctor(probe, tmp_path, "--params", "~/my robot.yaml", "--timeout", 200)
    assert status == 0
    assert {"libraries", "ROS", "models", "camera", "QoS", "depth", "clock"} <= found.keys()
    assert "'base'" in found["transform"]


def test_each_fault_comes_with_what_to_do(probe, tmp_path, monkeypatch):
    def unalign(colour, depth, info):
        depth.header = copy.deepcopy(depth.header)
        depth.header.frame_id = "depth_camera"
        return colour, depth, info

    probe.alter = unalign
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    status, found = doctor(probe, tmp_path, "--target-frame", "map")
    assert status == 1
    assert "Run `ref-memory download" in found["models"]
    assert "aligned depth topic" in found["depth"]
    assert "from 'camera' to 'map'" in found["transform"]
    assert not (tmp_path / "empty").exists()


def test_a_wrong_topic_and_a_wrong_qos_are_both_found(probe, tmp_path):
    options = "--color-topic", "colour", "--set", "camera_reliability=reliable", "--timeout", 5
    _, found = doctor(probe, tmp_path, *options)
    assert f"Pictures are published on {probe.node.get_namespace()}/" in found["camera"]
    assert "Set camera_reliability to auto" in found["QoS"]
