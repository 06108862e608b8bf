"""Camera drivers whose QoS and DDS settings nobody has touched."""

from array import array
from pathlib import Path

import cv2
import numpy as np
import pytest
from hosted import hosted
from perceiving import fresh, is_whole_table
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rendering import render
from ros_tools import Process
from scenes import TABLE
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from ref_memory_ros.ros.bringup.dds_profile import PROFILE_VARIABLES, dds_environment
from ref_memory_ros.ros.common.conversions import camera_messages
from ref_memory_ros.ros.common.topics import CAMERA_TOPICS
from ref_memory_ros.ros.nodes.perception.node import PerceptionNode


@pytest.fixture
def host():
    names = zip(CAMERA_TOPICS, ("rgb", "range", "info"), strict=True)
    with hosted([(f"perception:{own}", other) for own, other in names]) as host:
        yield host


def test_a_reliable_driver_with_latched_info_and_compressed_depth_is_heard(host):
    driver, view = host.join("driver"), render(TABLE, size=(640, 480))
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

    host.start(PerceptionNode)
    host.link("base", "camera", view.world_from_camera)
    host.node.create_timer(0.2, film)
    assert fresh(host, is_whole_table)
    (listener,) = driver.get_subscriptions_info_by_topic(colours.topic_name)
    assert listener.qos_profile.reliability == ReliabilityPolicy.RELIABLE


def test_a_best_effort_driver_with_stock_buffers_gives_poses_at_720p(tmp_path, monkeypatch):
    with hosted() as host:
        host.start(PerceptionNode)
        host.link("base", "camera", render(TABLE).world_from_camera)
        for name in PROFILE_VARIABLES:
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3] / "support"), prepend=":")
        with Process(tmp_path / "driver", "stock_driver", host.node.get_namespace()):
            for _ in range(3):
                assert fresh(host, is_whole_table)


@pytest.mark.quick
@pytest.mark.parametrize("name", ["ROS_LOCALHOST_ONLY", "FASTDDS_BUILTIN_TRANSPORTS"])
def test_the_dds_profile_gives_way_to_a_users_choice_of_transport(monkeypatch, name):
    for each in PROFILE_VARIABLES:
        monkeypatch.delenv(each, raising=False)
    assert [Path(path).is_file() for path in dds_environment().values()] == [True, True]
    monkeypatch.setenv(name, "1")
    assert not dds_environment()
