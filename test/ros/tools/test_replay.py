import json

import cv2
import numpy as np
import pytest
from PIL import Image as Picture
from rclpy.serialization import serialize_message
from rendering import render
from ros_tools import Probe, Process, new_namespace
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore
from scenes import TABLE
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.io.image_messages import decode_colour, decode_depth_m
from ref_memory_ros.io.recordings import read_recording
from ref_memory_ros.ros.common.conversions import camera_messages, time_message

FRAME = render(TABLE, size=(64, 48)).frame


def test_an_rgbd_folder_is_published_as_a_camera(ros, tmp_path):
    Picture.fromarray(FRAME.rgb).save(tmp_path / "rgb.png")
    Picture.fromarray((FRAME.depth_m * 1000).round().astype("u2")).save(tmp_path / "depth.png")
    line = {"rgb": "rgb.png", "depth": "depth.png", "intrinsics": FRAME.intrinsics._asdict()}
    (tmp_path / "frames.jsonl").write_text(json.dumps(line) + "\r\n\r\n", encoding="utf-8-sig")
    namespace = new_namespace()
    arguments = ["replay", tmp_path, "--loop", "--namespace", namespace]
    with (
        Probe(namespace) as probe,
        Process(tmp_path / "log", "ref_memory_ros", *arguments) as player,
    ):
        probe.listen(Image, "color/image_raw")
        probe.listen(Image, "depth/image_raw")
        probe.listen(CameraInfo, "color/camera_info")
        assert (decode_colour(probe.next("color/image_raw")) == FRAME.rgb).all()
        assert decode_depth_m(probe.next("depth/image_raw")) == pytest.approx(
            FRAME.depth_m, abs=1e-3
        )
        assert tuple(probe.next("color/camera_info").k[[0, 4, 2, 5]]) == FRAME.intrinsics
        assert player.end() == 0


@pytest.mark.quick
def test_a_bag_gives_its_colour_with_the_aligned_depth(tmp_path):
    topics = (
        "/cam/color/image_raw",
        "/cam/aligned_depth_to_color/image_raw",
        "/cam/color/camera_info",
    )
    store = get_typestore(Stores.LATEST)
    with Writer(tmp_path / "bag", version=8) as bag:
        bag.add_connection("/cam/depth/image_rect_raw", "sensor_msgs/msg/Image", typestore=store)
        connections = [
            bag.add_connection(topic, f"sensor_msgs/msg/{kind}", typestore=store)
            for topic, kind in zip(topics, ("Image", "Image", "CameraInfo"), strict=True)
        ]
        for second in (1, 2):
            messages = camera_messages(FRAME, Header(stamp=time_message(second), frame_id="eye"))
            for delay, (connection, message) in enumerate(zip(connections, messages, strict=True)):
                bag.write(connection, second * 10**9 + delay, serialize_message(message))
    shots = list(read_recording(tmp_path / "bag"))
    assert [(shot.frame.stamp_s, shot.frame_id) for shot in shots] == [(1, "eye"), (2, "eye")]
    assert all(shot.frame.depth_m == pytest.approx(FRAME.depth_m, abs=1e-3) for shot in shots)
    with pytest.raises(InputError, match=r"--color-topic.*/cam/color/image_raw"):
        list(read_recording(tmp_path / "bag", color_topic="/other"))


@pytest.mark.quick
def test_a_bag_with_compressed_depth_gives_depth(tmp_path):
    colour, _, info = camera_messages(FRAME, Header(stamp=time_message(1)))
    png = cv2.imencode(".png", (1000 * FRAME.depth_m).round().astype(np.uint16))[1].tobytes()
    depth = CompressedImage(
        header=colour.header, format="16UC1; compressedDepth", data=bytes(12) + png
    )
    topics = "/color/image_raw", "/aligned/image_raw/compressedDepth", "/color/camera_info"
    with Writer(tmp_path / "bag", version=8) as bag:
        for topic, message in zip(topics, (colour, depth, info), strict=True):
            kind = f"sensor_msgs/msg/{type(message).__name__}"
            connection = bag.add_connection(topic, kind, typestore=get_typestore(Stores.LATEST))
            bag.write(connection, 10**9, serialize_message(message))
    (shot,) = read_recording(tmp_path / "bag")
    assert shot.frame.depth_m == pytest.approx(FRAME.depth_m, abs=1e-3)


@pytest.mark.quick
def test_a_video_gives_timed_rgb_frames(tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "a.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 48))
    for _ in range(3):
        video.write(np.full((48, 64, 3), (0, 0, 250), np.uint8))
    video.release()
    frames = [shot.frame for shot in read_recording(tmp_path / "a.avi")]
    assert [frame.stamp_s for frame in frames] == pytest.approx([0, 0.1, 0.2])
    assert frames[0].rgb[0, 0] == pytest.approx([250, 0, 0], abs=6)


@pytest.mark.quick
def test_pictures_come_in_the_order_of_their_numbers(tmp_path):
    for number in (10, 2, 1):
        Picture.new("L", (4, 4), number).save(tmp_path / f"shot {number}.PNG")
    (tmp_path / "._shot 1.PNG").write_text("a Mac's side file")
    assert [shot.frame.rgb[0, 0, 0] for shot in read_recording(tmp_path)] == [1, 2, 10]
