"""`obstacles`, from the real node with a stand-in for its models."""

import threading
from unittest.mock import Mock

import numpy as np
import pytest
from hosted import hosted
from ros_tools import PATIENCE_S
from scenes import GREEN_CAN
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from ref_memory_ros.core.depth_scan import DepthScan
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.io.image_messages import stamp_s_of
from ref_memory_ros.ros.common.scan_messages import scan_from, scan_message
from ref_memory_ros.ros.nodes.perception import node as perception
from ref_memory_ros.ros.nodes.perception import obstacle_publisher


def test_scans_come_while_a_look_is_stuck_and_only_for_a_subscriber(monkeypatch):
    is_looking, is_done, stamps = threading.Event(), threading.Event(), []

    def stuck(*_):
        is_looking.set()
        is_done.wait(PATIENCE_S)
        raise InputError("The test is over.")

    def note_stamp(colour, depth, info):
        stamps.append(colour.header.stamp)
        return colour, depth, info

    scan_of = Mock(wraps=obstacle_publisher.scan_of)
    monkeypatch.setattr(obstacle_publisher, "scan_of", scan_of)
    monkeypatch.setattr(perception, "Models", Mock())
    monkeypatch.setattr(perception, "Perceiver", lambda *_: Mock(perceive=stuck))
    with hosted() as host:
        try:
            host.alter = note_stamp
            host.film_table()
            host.start(perception.PerceptionNode)
            host.until(is_looking.is_set)
            filmed = len(stamps)
            host.until(lambda: len(stamps) > filmed + 3)
            assert not scan_of.called
            host.listen(PointCloud2, "obstacles")
            first, second = host.next("obstacles"), host.next("obstacles")
        finally:
            is_done.set()
    assert second.header.frame_id == "camera" and second.header.stamp in stamps
    assert stamp_s_of(second) > stamp_s_of(first)
    points_m = scan_from(second).transformed(host.view.world_from_camera).points_m
    assert (np.abs(points_m[:, 2]) < 0.002).sum() > 500  # The table.
    assert np.linalg.norm(points_m - GREEN_CAN.center, axis=1).min() < 0.04


@pytest.mark.quick
def test_a_cloud_that_is_empty_or_cut_short_is_no_scan():
    cut_short = scan_message(DepthScan(np.ones((2, 3)), np.zeros(3), 0), Header())
    cut_short.width = 3
    unread = scan_message(DepthScan(np.full((2, 3), np.nan), np.zeros(3), 0), Header())
    for cloud in (PointCloud2(), cut_short, unread):
        with pytest.raises(InputError):
            scan_from(cloud)
