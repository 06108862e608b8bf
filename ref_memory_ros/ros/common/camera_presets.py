"""What the drivers of common RGB-D cameras call their topics, and how to start each driver."""

from dataclasses import dataclass

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.ros.common.topics import CAMERA_TOPICS

OPTICAL_FRAME = "camera_color_optical_frame"
"""What most drivers, and the simulator, call the colour camera's frame."""


@dataclass(frozen=True)
class CameraPreset:
    """One camera driver's defaults.

    Attributes:
        topics: Its names for colour, aligned depth and camera info, in that order.
        frame: The frame that RViz shows things in when no target frame is set.
        driver: The command that starts it with aligned depth. Empty if none is known.
    """

    topics: tuple[str, str, str] = CAMERA_TOPICS
    frame: str = OPTICAL_FRAME
    driver: str = ""


CAMERAS = {
    "generic": CameraPreset(),
    "realsense": CameraPreset(
        (
            "/camera/camera/color/image_raw",
            "/camera/camera/aligned_depth_to_color/image_raw",
            "/camera/camera/color/camera_info",
        ),
        "camera_link",
        "ros2 launch realsense2_camera rs_launch.py align_depth.enable:=true enable_sync:=true",
    ),
    "orbbec": CameraPreset(
        ("/camera/color/image_raw", "/camera/depth/image_raw", "/camera/color/camera_info"),
        "camera_link",
        "ros2 launch orbbec_camera MODEL.launch.py depth_registration:=true",
    ),
    "zed": CameraPreset(
        (
            "/zed/zed_node/rgb/color/rect/image",
            "/zed/zed_node/depth/depth_registered",
            "/zed/zed_node/rgb/color/rect/camera_info",
        ),
        "zed_camera_link",
        "ros2 launch zed_wrapper zed_camera.launch.py camera_model:=MODEL",
    ),
    "oak": CameraPreset(
        ("/oak/rgb/image_raw", "/oak/stereo/image_raw", "/oak/rgb/camera_info"),
        "oak-d-base-frame",
        "ros2 launch depthai_ros_driver camera.launch.py",
    ),
}
_OTHER_ENDINGS = {
    "/color/image_raw": "/color/image_rect_raw",  # A D405, up to realsense-ros 4.56.
    "/rgb/color/rect/image": "/rgb/image_rect_color",  # zed-ros2-wrapper before 5.1.
    "/rgb/color/rect/camera_info": "/rgb/camera_info",
}


def topic_names(resolved: str) -> list[str]:
    """List a resolved camera topic, and then what other models or driver versions call it."""
    others = (
        resolved.removesuffix(ending) + other
        for ending, other in _OTHER_ENDINGS.items()
        if resolved.endswith(ending)
    )
    return [resolved, *others]


def remappings(camera: str, color: str, depth: str, info: str) -> list[tuple[str, str]]:
    """Pair each camera topic of the perception node with the driver's, where the two differ.

    Args:
        camera: The name of a preset.
        color: The driver's colour topic. Empty: the preset's.
        depth: The same for aligned depth.
        info: The same for camera info.

    Raises:
        InputError: There is no such preset.
    """
    if camera not in CAMERAS:
        raise InputError(f"The camera is '{camera}'; it may be {', '.join(CAMERAS)}.")
    rows = zip(CAMERA_TOPICS, (color, depth, info), CAMERAS[camera].topics, strict=True)
    return [(own, given or preset) for own, given, preset in rows if (given or preset) != own]


def camera_advice(camera: str) -> list[str]:
    """Give the line that says how to start a preset's driver, or no line if none is known."""
    driver = CAMERAS[camera].driver
    return [f"Start the camera with aligned depth: {driver}"] if driver else []
