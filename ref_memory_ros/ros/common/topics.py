"""The nodes, topics and files that both the launch file and `ref-memory run` start from."""

import os
import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from ref_memory_ros.core.errors import InputError

NODES = ("perception", "grounding")
ARMS = ("none", "left", "right")
COLOR, DEPTH, CAMERA_INFO = "color/image_raw", "depth/image_raw", "color/camera_info"
DETECTIONS, PREVIEW = "detections", "preview/compressed"
FINGERTIPS = "fingertips"
CLICKS = "/clicked_point"
TRACK_THING = "track_thing"
OPTION = "option."
"""Before a parameter's name, it beats the parameter file. ROS lets a node's own section win."""


@dataclass(frozen=True)
class Camera:
    topics: tuple[str, str, str] = (COLOR, DEPTH, CAMERA_INFO)
    frame: str = "camera_color_optical_frame"
    """What RViz shows things in when no target frame is set."""
    driver: str = ""


CAMERAS = {
    "generic": Camera(),
    "realsense": Camera(
        (
            "/camera/camera/color/image_raw",
            "/camera/camera/aligned_depth_to_color/image_raw",
            "/camera/camera/color/camera_info",
        ),
        "camera_link",
        "ros2 launch realsense2_camera rs_launch.py align_depth.enable:=true enable_sync:=true",
    ),
    "orbbec": Camera(
        ("/camera/color/image_raw", "/camera/depth/image_raw", "/camera/color/camera_info"),
        "camera_link",
        "ros2 launch orbbec_camera MODEL.launch.py depth_registration:=true",
    ),
    "zed": Camera(
        (
            "/zed/zed_node/rgb/color/rect/image",
            "/zed/zed_node/depth/depth_registered",
            "/zed/zed_node/rgb/color/rect/camera_info",
        ),
        "zed_camera_link",
        "ros2 launch zed_wrapper zed_camera.launch.py camera_model:=MODEL",
    ),
    "oak": Camera(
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
    """A camera topic, and then what other models or versions of its driver call it."""
    others = (
        resolved.removesuffix(ending) + other
        for ending, other in _OTHER_ENDINGS.items()
        if resolved.endswith(ending)
    )
    return [resolved, *others]


BASE_FRAME = "base"
BRIDGE_OPEN = "/robot/bridge_open"


class BaxterNames(NamedTuple):
    """Baxter's topics and IK service for one arm."""

    state: str
    enable: str
    stop: str
    reset: str
    joint_states: str
    endpoint_state: str
    joint_command: str
    speed_ratio: str
    command_timeout: str
    gripper_state: str
    gripper_command: str
    solve_ik: str


def baxter_names(side: str) -> BaxterNames:
    limb, gripper = f"/robot/limb/{side}", f"/robot/end_effector/{side}_gripper"
    return BaxterNames(
        "/robot/state",
        "/robot/set_super_enable",
        "/robot/set_super_stop",
        "/robot/set_super_reset",
        "/robot/joint_states",
        f"{limb}/endpoint_state",
        f"{limb}/joint_command",
        f"{limb}/set_speed_ratio",
        f"{limb}/joint_command_timeout",
        f"{gripper}/state",
        f"{gripper}/command",
        f"/ExternalTools/{side}/PositionKinematicsNode/IKService",
    )


def robot_nodes(
    arm: str, console: bool, speech: bool = False
) -> tuple[list[str], dict[str, object]]:
    """The nodes to start, and the parameters that this choice implies."""
    if arm not in ARMS:
        raise InputError(f"The arm is '{arm}'; it may be {', '.join(ARMS)}.")
    names = [*NODES, *["console"] * console, *["speech"] * speech]
    return (names, {}) if arm == "none" else ([*names, "pick"], {"side": arm, "send_picks": True})


def config_file(name: str) -> Path:
    """A file of config/, in a checkout, a colcon install or a pip install."""
    prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]
    shares = [Path(prefix, "share", "ref_memory_ros") for prefix in prefixes if prefix]
    for folder in (Path(__file__).parents[3], *shares):
        if (folder / "config" / name).is_file():
            return folder / "config" / name
    raise InputError(f"config/{name} is not installed. Source the workspace that has this package.")


def dds_environment() -> dict[str, str]:
    """The variable that gives Fast DDS room for camera frames, unless the user has chosen."""
    new, old = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"
    if not os.environ.keys().isdisjoint({new, old, "FASTDDS_BUILTIN_TRANSPORTS"}):
        return {}
    if os.environ.get("ROS_LOCALHOST_ONLY") == "1":  # The profile's UDP would reach beyond it.
        return {}
    is_kilted_or_later = int(version("rclpy").partition(".")[0]) >= 9
    return {new if is_kilted_or_later else old: str(config_file("fastdds.xml"))}


def remappings(camera: str, color: str, depth: str, info: str) -> list[tuple[str, str]]:
    """An empty topic is the preset's."""
    if camera not in CAMERAS:
        raise InputError(f"The camera is '{camera}'; it may be {', '.join(CAMERAS)}.")
    rows = zip(Camera().topics, (color, depth, info), CAMERAS[camera].topics, strict=True)
    return [(own, given or preset) for own, given, preset in rows if (given or preset) != own]


def camera_advice(camera: str) -> list[str]:
    driver = CAMERAS[camera].driver
    return [f"Start the camera with aligned depth: {driver}"] if driver else []
