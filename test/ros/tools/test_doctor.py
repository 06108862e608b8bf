import copy

import pytest
import rclpy
from rclpy.qos import qos_profile_sensor_data
from ros_tools import Probe, Process, new_namespace
from sensor_msgs.msg import Image
from typer.testing import CliRunner

from ref_memory_ros.cli.main import app
from ref_memory_ros.ros.bringup.main import ros_context


@pytest.fixture
def probe():
    with ros_context(), Probe(new_namespace()) as probe:
        probe.film_table()
        yield probe


def doctor(probe, folder, *options):
    """The exit status, and each subject's verdict and text."""
    options = ["--namespace", probe.node.get_namespace(), "--detector", "detr", *options]
    with Process(folder / "log", "ref_memory_ros", "doctor", *options) as command:
        probe.until(lambda: command.child.poll() is not None)
    return command.child.returncode, findings(command.output)


def findings(output):
    lines = (line for line in output.splitlines() if line.startswith(("ok", "fault")))
    return {line[6:].partition(":")[0]: line for line in lines}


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


def test_a_wrong_topic_and_a_wrong_qos_are_both_found():
    namespace, context = new_namespace(), rclpy.Context()
    options = ["--color-topic", "colour", "--set", "camera_reliability=reliable", "--timeout", "3"]
    context.init(initialize_logging=False)
    try:
        driver = rclpy.create_node("driver", namespace=namespace, context=context)
        for topic in ("color/image_raw", "depth/image_raw"):
            driver.create_publisher(Image, topic, qos_profile_sensor_data)
        ended = CliRunner().invoke(app, ["doctor", "--namespace", namespace, *options])
        driver.destroy_node()
    finally:
        context.shutdown()
    assert f"Pictures are published on {namespace}/" in findings(ended.output)["camera"]
    assert "Set camera_reliability to auto" in findings(ended.output)["QoS"]
