"""The faults that users of camera nodes report, against one running node."""

import copy
import itertools

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PointStamped
from perceiving import fresh, is_whole_table, node, stamped_with
from rendering import render
from ros_tools import Probe, is_at, new_namespace
from scenes import BLUE_BOX, TABLE
from std_msgs.msg import Header

from ref_memory_ros.io.image_messages import stamp_s_of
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
    probe.diagnosed("perception", "Dropped a frame. A malformed 320x240")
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
