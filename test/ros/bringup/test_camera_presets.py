"""Each preset hears its driver, whose names here are taken from that driver's source."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from rendering import render
from ros_tools import Probe, new_namespace
from scenes import TABLE
from std_msgs.msg import Header

from ref_memory_ros.core.settings.nodes import PerceptionNodeSettings
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.processes import ros_arguments
from ref_memory_ros.ros.common.camera_presets import remappings
from ref_memory_ros.ros.common.conversions import camera_messages
from ref_memory_ros.ros.nodes.perception.camera_input import CameraInput

ALIGNED = "aligned_depth_to_color/image_raw"
DRIVERS = [
    ("realsense", "/camera/camera", "color/image_raw", ALIGNED, "color"),
    ("realsense", "/camera/camera", "color/image_rect_raw", ALIGNED, "color"),
    ("orbbec", "/camera", "color/image_raw", "depth/image_raw", "color"),
    ("zed", "/zed/zed_node", "rgb/color/rect/image", "depth/depth_registered", "rgb/color/rect"),
    ("zed", "/zed/zed_node", "rgb/image_rect_color", "depth/depth_registered", "rgb"),
    ("oak", "/oak", "rgb/image_raw", "stereo/image_raw", "rgb"),
]


@pytest.mark.parametrize(("preset", "root", "colour", "depth", "info"), DRIVERS)
def test_a_preset_gets_colour_and_depth_from_a_driver_that_starts_later(
    preset, root, colour, depth, info
):
    namespace, frame = new_namespace(), render(TABLE).frame
    rules = [(f"perception:{own}", to) for own, to in remappings(preset, "", "", "")]
    topics = [f"{root}/{name}" for name in (colour, depth, f"{info}/camera_info")]
    with ros_context(ros_arguments(namespace, None, {}, rules)), Probe(namespace) as driver:
        camera = CameraInput(driver.join("perception"), PerceptionNodeSettings())

        def film():
            header = Header(stamp=driver.node.get_clock().now().to_msg(), frame_id="camera")
            for topic, message in zip(topics, camera_messages(frame, header), strict=True):
                driver.publisher(type(message), topic).publish(message)

        def with_depth():
            with ThreadPoolExecutor(1) as perception:
                taking = perception.submit(camera.take, 0.5)
                driver.until(taking.done)
            capture = taking.result()
            return capture if capture and not capture.faults["depth"] else None

        driver.node.create_timer(0.2, film)
        assert driver.until(with_depth).frame.intrinsics == pytest.approx(frame.intrinsics)
        assert camera.color_topic == topics[0]
