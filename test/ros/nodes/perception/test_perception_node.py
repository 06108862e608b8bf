"""The faults that users of camera nodes report, against one running node."""

import copy
import itertools
from array import array

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PointStamped
from perceiving import fresh, is_whole_table, node
from rendering import render
from ros_tools import Probe, is_at, new_namespace
from scenes import BLUE_BOX, TABLE
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from ref_memory_ros.core.pictures import to_jpeg
from ref_memory_ros.io.image_messages import decode_colour, stamp_s_of
from ref_memory_ros.ros.common.conversions import image_message, time_message

OPTICAL_FROM_BODY = np.array([[0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0], [0, 0, 0, 1]])


@pytest.fixture(scope="module")
def running(ros, tmp_path_factory):
    namespace, log = new_namespace(), tmp_path_factory.mktemp("perception") / "log"
    with (
        Probe(namespace) as probe,
        node(log, namespace, "detector:=none", "target_frame:=base") as process,
    ):
        probe.link("base", "camera", render(TABLE).world_from_camera)
        yield probe, process


@pytest.fixture
def probe(running):
    probe, process = running
    probe.view, probe.alter = render(TABLE), lambda *messages: messages
    start = len(process.output)
    probe.warned = lambda text: probe.until(lambda: text in process.output[start:])
    return probe


def test_silence_names_the_resolved_topic(probe):
    probe.view = None
    probe.warned(f"No images on {probe.node.get_namespace()}/color/image_raw")
    assert probe.diagnosed("perception", "No images on").level == DiagnosticStatus.ERROR


def test_a_best_effort_camera_gives_tracks_in_the_target_frame(probe):
    tracks = fresh(probe, is_whole_table)
    assert tracks.header.frame_id == "base"
    assert all(track.embeddings and track.thumbnail_jpeg for track in tracks.tracks)
    assert probe.diagnosed("perception", "Working").level == DiagnosticStatus.OK


def test_missing_depth_is_diagnosed(probe):
    probe.alter = lambda colour, _, info: (colour, None, info)
    topic = f"{probe.node.get_namespace()}/depth/image_raw"
    assert probe.diagnosed("perception", f"No depth on {topic}").level == DiagnosticStatus.WARN


def stamped_with(frame_id):
    def rename(colour, depth, info):
        colour.header.frame_id = depth.header.frame_id = frame_id
        return colour, depth, info

    return rename


def test_a_frame_with_x_forward_is_warned_of(probe):
    probe.link("base", "head", probe.view.world_from_camera @ OPTICAL_FROM_BODY)
    probe.alter = stamped_with("head")
    assert "Set camera_frame" in probe.diagnosed("perception", "'head', which does not").message


def test_wall_time_images_and_simulated_transforms_are_diagnosed(probe):
    def on_another_clock(*messages):
        probe.link("base", "sim_camera", probe.view.world_from_camera, Time(sec=12))
        return stamped_with("sim_camera")(*messages)

    probe.alter = on_another_clock
    assert "use_sim_time" in probe.diagnosed("perception", "/tf is at 12 s").message


def test_images_on_another_clock_than_the_nodes_are_diagnosed(probe):
    def simulated(colour, depth, info):
        colour.header.stamp = depth.header.stamp = Time(sec=12)
        return colour, depth, info

    probe.alter = simulated
    assert "use_sim_time" in probe.diagnosed("perception", "images are stamped 12 s").message


def test_an_inactive_node_publishes_nothing_until_it_is_activated(probe):
    fresh(probe)
    assert probe.change("perception", "deactivate")
    probe.diagnosed("perception", "is inactive")
    count = len(probe.heard["tracks"])
    probe.diagnosed("perception", "is inactive")
    assert len(probe.heard["tracks"]) == count
    assert probe.change("perception", "cleanup", "configure", "activate")
    assert fresh(probe, is_whole_table)


def test_float_depth_is_metres(probe):
    depth_m = probe.view.frame.depth_m
    probe.alter = lambda colour, _, info: (
        colour,
        image_message(depth_m, "32FC1", info.header),
        info,
    )
    assert fresh(probe, is_whole_table)


def test_what_is_just_above_the_fingertips_is_the_robots_own_hand(probe):
    def with_fingertips_at(z_m):
        def tell(colour, depth, info):
            tips = PointStamped(header=Header(stamp=colour.header.stamp, frame_id="base"))
            tips.point.x, tips.point.y, tips.point.z = (*map(float, BLUE_BOX.center[:2]), z_m)
            probe.publisher(PointStamped, "fingertips").publish(tips)
            return colour, depth, info

        probe.alter = tell

    with_fingertips_at(-0.1)  # The box stands in for a gripper's body.
    rest = fresh(probe, lambda m: len(m.tracks) == 2).tracks
    assert not any(is_at(track.solid.pose, BLUE_BOX) for track in rest)
    with_fingertips_at(0.01)  # Now it is between the fingers.
    assert fresh(probe, is_whole_table)


def test_a_lost_depth_frame_takes_no_position_away(probe):
    fresh(probe, is_whole_table)
    turns, start = itertools.cycle([True, False, True]), len(probe.heard["tracks"])
    probe.alter = lambda colour, depth, info: (colour, depth if next(turns) else None, info)
    probe.until(lambda: len(probe.heard["tracks"]) > start + 12)
    assert all(map(is_whole_table, probe.heard["tracks"][start:]))


def test_frames_that_repeat_one_stamp_are_no_news(probe):
    stamp = probe.node.get_clock().now().to_msg()

    def hang(colour, depth, info):
        colour.header.stamp = depth.header.stamp = stamp
        return colour, depth, info

    probe.alter = hang
    probe.diagnosed("perception", "one and the same stamp")
    assert sum(each.header.stamp == stamp for each in probe.heard["tracks"]) <= 1


def test_a_malformed_image_is_dropped_and_the_node_goes_on(probe):
    def truncate(colour, depth, info):
        colour.data = colour.data[:100]
        return colour, depth, info

    probe.alter = truncate
    probe.warned("Dropped a frame. A malformed 320x240")
    probe.alter = lambda *messages: messages
    assert fresh(probe, is_whole_table)


def test_poses_use_the_transform_of_the_moment_of_capture(probe):
    def move_on_after_capture(colour, depth, info):
        colour.header.frame_id = depth.header.frame_id = "wrist_camera"
        later = probe.view.world_from_camera.copy()
        later[0, 3] += 0.5
        probe.link("base", "wrist_camera", probe.view.world_from_camera, colour.header.stamp)
        probe.link("base", "wrist_camera", later, time_message(stamp_s_of(colour) + 0.05))
        return colour, depth, info

    probe.alter = move_on_after_capture
    assert is_whole_table(fresh(probe, lambda m: any(track.solid.valid for track in m.tracks)))


def test_a_missing_transform_names_both_frames_and_keeps_the_boxes(probe):
    probe.alter = stamped_with("loose_camera")
    probe.diagnosed("perception", "no transform from 'loose_camera' to 'base'")
    assert [track.solid.valid for track in fresh(probe, lambda m: m.tracks).tracks] == [False] * 3


def test_a_burst_of_frames_is_not_queued(probe):
    probe.alter = lambda colour, *_: (colour, None, None)
    fresh(probe, lambda m: not any(track.solid.valid for track in m.tracks))
    probe.view, start = None, len(probe.heard["tracks"])
    header = copy.deepcopy(probe.heard["tracks"][-1].header)
    publisher = probe.publisher(None, "color/image_raw")
    for level in range(1, 61):
        header.stamp = time_message(stamp_s_of(probe.heard["tracks"][start - 1]) + level)
        publisher.publish(image_message(np.full((8, 8, 3), 4 * level, np.uint8), "rgb8", header))
    probe.next("tracks", lambda m: m.header.stamp == header.stamp)
    assert len(probe.heard["tracks"]) - start < 30


class TestWithDetr:
    """A node of its own: raw images have not yet made it drop the compressed topic."""

    @pytest.fixture(scope="class")
    def running(self, ros, tmp_path_factory):
        namespace, log = new_namespace(), tmp_path_factory.mktemp("detr") / "log"
        with Probe(namespace) as probe, node(log, namespace, "detector:=detr") as process:
            yield probe, process

    @pytest.fixture
    def spoil(self, probe):
        """Film a real photo as JPEG with flat depth, changed by the function given."""
        import skimage.data

        rgb = skimage.data.coffee()
        probe.view = render([], size=(600, 400))
        probe.view.frame.rgb[:], probe.view.frame.depth_m[:] = rgb, 0.6
        probe.view.frame.depth_m[30:280, 180:400] = 0.52

        def use(change):
            def alter(colour, depth, info):
                jpeg = array("B", to_jpeg(decode_colour(colour), 600))
                depth.header = copy.deepcopy(depth.header)
                change(depth)
                return CompressedImage(header=colour.header, format="jpeg", data=jpeg), depth, info

            probe.alter = alter

        return use

    @staticmethod
    def cup(message):
        return next((track for track in message.tracks if track.label == "cup"), None)

    def test_a_compressed_image_is_processed_like_raw(self, probe, spoil):
        spoil(lambda depth: None)
        tracks = fresh(probe, lambda m: self.cup(m) and self.cup(m).solid.valid)
        assert tracks.header.frame_id == "camera"

    def test_late_depth_is_reported_and_the_boxes_stay(self, probe, spoil):
        def late(depth):
            stamp = depth.header.stamp
            depth.header.stamp = Time(sec=stamp.sec - 30, nanosec=stamp.nanosec)

        spoil(late)
        probe.warned(" s from colour; max_depth_skew_s")
        assert not self.cup(fresh(probe)).solid.valid

    def test_unaligned_depth_is_refused_and_explained(self, probe, spoil):
        spoil(lambda depth: setattr(depth.header, "frame_id", "depth_camera"))
        probe.warned("Depth is in frame 'depth_camera' and colour in 'camera'. Use the driver's")
        assert not self.cup(fresh(probe)).solid.valid


class TestWithOutsideDetector:
    """The images also name the wrong frame, and `camera_frame` overrides it."""

    @pytest.fixture(scope="class")
    def running(self, ros, tmp_path_factory):
        namespace, log = new_namespace(), tmp_path_factory.mktemp("external") / "log"
        settings = "detector:=external", "target_frame:=base", "camera_frame:=camera"
        with Probe(namespace) as probe, node(log, namespace, *settings) as process:
            probe.link("base", "camera", render(TABLE).world_from_camera)
            yield probe, process

    def test_without_boxes_it_says_so_and_depth_finds_the_things(self, probe):
        probe.alter = stamped_with("camera_link")
        assert fresh(probe, is_whole_table)
        assert "optical" not in probe.diagnosed("perception", "No boxes on").message

    def test_late_boxes_label_the_picture_that_they_were_found_in(self, probe):
        tracks = fresh(probe, is_whole_table).tracks
        x1, y1, x2, y2 = next(t.box.tolist() for t in tracks if is_at(t.solid.pose, BLUE_BOX))
        found, broken = Detection2D(results=[ObjectHypothesisWithPose()]), Detection2D()
        found.results[0].hypothesis.class_id, found.results[0].hypothesis.score = "carton", 0.9
        found.bbox.center.position.x, found.bbox.center.position.y = (x1 + x2) / 2, (y1 + y2) / 2
        found.bbox.size_x, found.bbox.size_y = x2 - x1, y2 - y1
        broken.bbox.center.theta = float("inf")
        headers = []

        def detect_two_frames_late(colour, depth, info):
            headers.append(colour.header)
            if len(headers) > 2:
                boxes = Detection2DArray(header=headers[-3], detections=[broken, found])
                probe.publisher(Detection2DArray, "detections").publish(boxes)
            return colour, depth, info

        probe.alter = detect_two_frames_late
        labelled = fresh(probe, lambda m: any(track.label for track in m.tracks))
        (carton,) = (track for track in labelled.tracks if track.label)
        assert carton.label == "carton" and is_at(carton.solid.pose, BLUE_BOX)
        assert labelled.header.stamp in [header.stamp for header in headers[:-2]]


def test_a_misspelt_parameter_ends_the_node_with_its_name(tmp_path):
    with node(tmp_path / "log", new_namespace(), "taget_frame:=base") as process:
        assert process.child.wait(240) == 1
    assert "'taget_frame'. Did you mean 'target_frame'?" in process.output
    assert "Traceback" not in process.output
