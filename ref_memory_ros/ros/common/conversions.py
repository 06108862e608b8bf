"""Converts between the library's types and ROS messages."""

import math
from array import array
from collections.abc import Sequence

import cv2
import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Header

from ref_memory_ros import msg
from ref_memory_ros.core.geometry import rigid
from ref_memory_ros.core.types import Box3D, Floats, Frame, SeenObject


def xyz(vector: Point | Vector3) -> tuple[float, float, float]:
    """Give the coordinates of a point or a vector message as a tuple."""
    return vector.x, vector.y, vector.z


def xyzw(turn: Quaternion) -> tuple[float, float, float, float]:
    """Give a quaternion message as a tuple, with the scalar last."""
    return turn.x, turn.y, turn.z, turn.w


def time_message(stamp_s: float) -> Time:
    """Convert a time in seconds to a stamp, rounded to the nanosecond."""
    sec, nanosec = divmod(round(stamp_s * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def duration_message(duration_s: float) -> Duration:
    """Convert seconds to a duration, rounded to the nanosecond."""
    stamp = time_message(duration_s)
    return Duration(sec=stamp.sec, nanosec=stamp.nanosec)


def seconds_of(time: Duration | Time) -> float:
    """Convert a duration or a stamp to seconds."""
    return float(time.sec + time.nanosec / 1e9)


def joint_positions(state: JointState) -> dict[str, float]:
    """Give the position of each joint, by name, that a message has a finite one for."""
    named = zip(state.name, state.position, strict=False)
    return {name: position for name, position in named if math.isfinite(position)}


def pose_message(position_m: Floats, rotation: Floats) -> Pose:
    """Convert a position (x, y, z) and a 3x3 rotation matrix to a pose message."""
    pose = Pose()
    pose.position.x, pose.position.y, pose.position.z = position_m.tolist()
    # SciPy's checks would be half the cost of a frame's messages.
    axis = cv2.Rodrigues(np.asarray(rotation, np.float64))[0].ravel().tolist()
    angle, turn = math.hypot(*axis), pose.orientation
    turn.x, turn.y, turn.z = (each * math.sin(angle / 2) / (angle or 1) for each in axis)
    turn.w = math.cos(angle / 2)
    return pose


def pose_matrix(pose: Pose) -> Floats:
    """Convert a pose to the 4x4 that takes points from the posed thing's frame to the pose's.

    Raises:
        ValueError: The quaternion is all zero.
    """
    return rigid(xyz(pose.position), xyzw(pose.orientation))


def solid_message(solid: Box3D | None) -> msg.Solid:
    """Convert a 3D box to its message, in the same frame. None gives one that is not `valid`."""
    if solid is None:
        return msg.Solid(valid=False)
    x, y, z = solid.size_m.tolist()
    pose, size = pose_message(solid.center_m, solid.rotation), Vector3(x=x, y=y, z=z)
    return msg.Solid(valid=True, pose=pose, size=size, points=float_array(solid.points_m))


def solid_from(message: msg.Solid) -> Box3D | None:
    """Convert a message to its 3D box, or to None if it is not `valid`.

    Raises:
        ValueError: The quaternion is all zero, or the points do not come in threes.
    """
    if not message.valid:
        return None
    matrix, points_m = pose_matrix(message.pose), np.reshape(message.points, (-1, 3))
    return Box3D(matrix[:3, 3], np.array(xyz(message.size)), matrix[:3, :3], points_m)


def object_message(seen: SeenObject, names: Sequence[str]) -> msg.Object:
    """Convert an object in view, with its taught `names`, newest first, to a message."""
    box, solid = np.array(seen.box, np.float32), solid_message(seen.solid)
    message = msg.Object(id=seen.id, box=box, label=seen.label, names=list(names), solid=solid)
    message.uncertain = seen.uncertain
    return message


def image_message(pixels: np.ndarray, encoding: str, header: Header) -> Image:
    """Pack height x width (x channels) pixels as an image. `encoding` must describe them."""
    height, width = pixels.shape[:2]
    data, step = array("B", pixels.tobytes()), pixels[0].nbytes
    return Image(header=header, height=height, width=width, encoding=encoding, step=step, data=data)


def camera_messages(frame: Frame, header: Header) -> tuple[Image, Image | None, CameraInfo | None]:
    """Give what a driver would publish for a frame: colour, depth in millimetres, and camera info.

    The last two are None if the frame lacks depth or intrinsics. All three get `header`.
    """
    colour = image_message(frame.rgb, "rgb8", header)
    if frame.depth_m is None or frame.intrinsics is None:
        return colour, None, None
    depth_mm = np.nan_to_num(frame.depth_m * 1000).round().clip(0, 65535).astype("<u2")
    fx, fy, cx, cy = frame.intrinsics
    info = CameraInfo(header=header, height=colour.height, width=colour.width)
    info.k = [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]
    info.p = [fx, 0.0, cx, 0.0, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0]
    info.r = np.eye(3).ravel()
    info.d = list(frame.lens.coefficients) or [0.0] * 5
    usual = "rational_polynomial" if len(info.d) > 5 else "plumb_bob"
    info.distortion_model = "equidistant" if frame.lens.is_fisheye else usual
    return colour, image_message(depth_mm, "16UC1", header), info


def float_array(values: Floats) -> "array[float]":
    """Flatten an array into the form that a `float32[]` field takes without checking each value."""
    return array("f", values.astype(np.float32).tobytes())
