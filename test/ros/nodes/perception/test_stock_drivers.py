"""Camera drivers whose QoS and DDS settings nobody has touched."""

from array import array
from pathlib import Path

import cv2
import numpy as np
import pytest
import rclpy
from perceiving import fresh, is_whole_table, node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rendering import render
from ros_tools import Probe, Process, new_namespace
from scenes import TABLE
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from ref_memory_ros.ros.bringup.dds_profile import dds_environment
from ref_memory_ros.ros.bringup.processes import ros_arguments
from ref_memory_ros.ros.common.conversions import camera_messages
from ref_memory_ros.ros.common.topics import CAMERA_TOPICS


def test_a_reliable_driver_with_latched_info_and_compressed_depth_is_heard(ros, tmp_path):
    namespace, view = new_namespace(), render(TABLE, size=(640, 480))
    driver = rclpy.create_node("driver", namespace=namespace)
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    colour, _, info = camera_messages(view.frame, Header(frame_id="camera"))
    driver.create_publisher(CameraInfo, "info", latched).publish(info)
    colours = driver.create_publisher(Image, "rgb", 2)
    depths = driver.create_publisher(CompressedImage, "range/compressedDepth", 2)
    levels = np.nan_to_num(1000 * view.frame.depth_m).round().astype(np.uint16)
    data = array("B", bytes(12) + cv2.imencode(".png", levels)[1].tobytes())

    def film():
        colour.header.stamp = driver.get_clock().now().to_msg()
        depths.publish(
            CompressedImage(header=colour.header, format="16UC1; compressedDepth", data=data)
        )
        colours.publish(colour)

    remappings = list(zip(CAMERA_TOPICS, ("rgb", "range", "info"), strict=True))
    arguments = ros_arguments(namespace, None, {"target_frame": "base"}, remappings)
    with (
        Probe(namespace) as probe,
        Process(tmp_path / "log", "ref_memory_ros.ros.bringup.main", "perception", *arguments),
    ):
        probe.link("base", "camera", view.world_from_camera)
        probe.node.create_timer(0.2, film)
        assert fresh(probe, is_whole_table)
        (listener,) = driver.get_subscriptions_info_by_topic(f"{namespace}/rgb")
        assert listener.qos_profile.reliability == ReliabilityPolicy.RELIABLE
    driver.destroy_node()


def test_a_best_effort_driver_with_stock_buffers_gives_poses_at_720p(ros, tmp_path, monkeypatch):
    namespace = new_namespace()
    with (
        Probe(namespace) as probe,
        node(tmp_path / "log", namespace, "detector:=none", "target_frame:=base"),
    ):
        probe.link("base", "camera", render(TABLE).world_from_camera)
        for name in ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3] / "support"), prepend=":")
        with Process(tmp_path / "driver", "stock_driver", namespace):
            for _ in range(3):
                assert fresh(probe, is_whole_table)


@pytest.mark.parametrize("name", ["ROS_LOCALHOST_ONLY", "FASTDDS_BUILTIN_TRANSPORTS"])
def test_the_dds_profile_gives_way_to_a_users_choice_of_transport(monkeypatch, name):
    monkeypatch.setattr("os.environ", {})
    assert dds_environment()
    monkeypatch.setattr("os.environ", {name: "1"})
    assert not dds_environment()
