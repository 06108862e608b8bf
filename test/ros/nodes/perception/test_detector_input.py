"""The perception node with a detector: its own, or one in another node."""

import copy
from array import array

import pytest
from builtin_interfaces.msg import Time
from hosted import hosted
from perceiving import fresh, is_whole_table, stamped_with
from rendering import render
from ros_tools import is_at
from scenes import BLUE_BOX
from sensor_msgs.msg import CompressedImage
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from ref_memory_ros.core.pictures import to_jpeg
from ref_memory_ros.io.image_messages import decode_colour
from ref_memory_ros.ros.nodes.perception.node import PerceptionNode


class TestWithDetr:
    """A node of its own: raw images have not yet made it drop the compressed topic."""

    @pytest.fixture(scope="class")
    def probe(self):
        with hosted(detector="detr", target_frame=None) as host:
            host.start(PerceptionNode)
            yield host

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
        probe.diagnosed("perception", " s from colour; max_depth_skew_s")
        assert not self.cup(fresh(probe)).solid.valid

    def test_unaligned_depth_is_refused_and_explained(self, probe, spoil):
        spoil(lambda depth: setattr(depth.header, "frame_id", "depth_camera"))
        probe.diagnosed("perception", "in frame 'depth_camera' and colour in 'camera'. Use the")
        assert not self.cup(fresh(probe)).solid.valid


class TestWithOutsideDetector:
    """The images also name the wrong frame, and `camera_frame` overrides it."""

    @pytest.fixture(scope="class")
    def probe(self):
        with hosted(detector="external", camera_frame="camera") as host:
            host.start(PerceptionNode)
            host.film_table()
            yield host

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
