from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from std_msgs.msg import Header
from vision_msgs.msg import Detection2D, Detection2DArray

from ref_memory_ros.core.types import Track, TrackedFrame, View
from ref_memory_ros.ros.common.conversions import pose_matrix, pose_message
from ref_memory_ros.ros.common.detection_messages import detections_from
from ref_memory_ros.ros.common.track_messages import TrackReader, TrackWriter

pytestmark = pytest.mark.quick


def test_a_pose_survives_its_message_even_at_a_half_turn():
    axes = Rotation.random(50, 0).apply([0, 0, 1])
    for angle in (0, 1e-9, 1, np.pi - 1e-6, np.pi):
        for turn in Rotation.from_rotvec(np.vstack([axes, np.eye(3)]) * angle).as_matrix():
            matrix = pose_matrix(pose_message(np.array([1.0, 2, 3]), turn))
            assert matrix[:3] == pytest.approx(np.column_stack([turn, [1, 2, 3]]), abs=1e-4)


def test_a_view_is_read_again_only_when_it_has_changed():
    writer, reader = TrackWriter(), TrackReader()

    def sent(track):
        return (
            reader.tracked(writer.message(TrackedFrame([track], (8, 8)), Header())).tracks[0].view
        )

    track = Track(1, (0, 0, 4, 4), View({"model": np.array([1.0, 0.0])}, b"jpeg"))
    assert sent(track) is sent(replace(track, box=(1, 1, 5, 5)))
    other = View({"model": np.array([0.0, 1.0])}, b"jpeg")
    assert sent(replace(track, view=other)).embeddings["model"].tolist() == [0, 1]


def test_a_turned_box_becomes_the_upright_one_around_it():
    turned = Detection2D()
    turned.bbox.center.position.x = turned.bbox.center.position.y = 50.0
    turned.bbox.center.theta, turned.bbox.size_x, turned.bbox.size_y = np.pi / 2, 40.0, 10.0
    (detection,) = detections_from(Detection2DArray(detections=[turned]))
    assert detection.box == pytest.approx((45, 30, 55, 70))
