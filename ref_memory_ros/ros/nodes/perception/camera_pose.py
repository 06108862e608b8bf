"""Finds where the camera stood when it took a frame, and what is wrong with frames and clocks."""

from dataclasses import replace

from rclpy.node import Node
from std_msgs.msg import Header

from ref_memory_ros.core.errors import TransformError
from ref_memory_ros.core.settings.nodes import CameraSettings
from ref_memory_ros.core.types import Floats
from ref_memory_ros.ros.common.transform_tree import HISTORY_S
from ref_memory_ros.ros.common.transforms import CLOCK_ADVICE, Transforms
from ref_memory_ros.ros.nodes.perception.camera_input import Capture

_TRANSFORM_WAIT_S = 0.3
_LEVEL = 0.1
"""An axis counts as level if the sine of its slope is below this."""


class CameraPose:
    """Looks up the camera in the `target_frame` of the settings.

    Attributes:
        transforms: What `node` hears of the transforms. None if there is no target frame.
    """

    def __init__(self, node: Node, settings: CameraSettings) -> None:
        self._clock, self._settings = node.get_clock(), settings
        self.transforms = Transforms(node) if settings.target_frame else None

    def place(self, capture: Capture) -> Capture:
        """Give the capture with its camera's pose, and with the target frame in its header.

        It adds the faults `transform`, `clock` and `optical_frame`. With the first, the capture
        stays in the camera's frame. It may wait, so call it off the executor's thread.
        """
        frame, header, target = capture.frame, capture.header, self._settings.target_frame
        faults = {"transform": "", "clock": self._clock_fault(frame.stamp_s)}
        matrix = None
        if self.transforms:
            try:
                stamp_s, source = frame.stamp_s or None, header.frame_id
                matrix = self.transforms.lookup(target, source, stamp_s, _TRANSFORM_WAIT_S)
                frame = replace(frame, target_from_camera=matrix)
                header = Header(stamp=header.stamp, frame_id=target)
            except TransformError as error:
                faults["transform"] = f"{error} Until then there are no 3D positions."
        faults["optical_frame"] = self._frame_fault(capture.header.frame_id, matrix)
        return Capture(frame, header, capture.faults | faults, capture.heard_s)

    def _clock_fault(self, stamp_s: float) -> str:
        now_s = self._clock.now().nanoseconds / 1e9
        if not stamp_s or abs(now_s - stamp_s) <= HISTORY_S:
            return ""
        return (
            f"The clocks are mixed: images are stamped {stamp_s:.0f} s, and this node's clock "
            f"reads {now_s:.0f} s. {CLOCK_ADVICE}"
        )

    def _frame_fault(self, name: str, target_from_camera: Floats | None) -> str:
        """Not every optical frame says so in its name (REP 103), so its axes are heard too."""
        if self._settings.camera_frame or "optical" in name:
            return ""
        is_x_forward = name.endswith("link")
        if target_from_camera is not None:
            _, y_up, z_up = target_from_camera[2, :3]
            # Taken as optical, this would be a camera on its side that cannot see the table.
            is_turned = name.lstrip("/") != self._settings.target_frame.lstrip("/")
            is_x_forward = abs(y_up) < _LEVEL and z_up > -_LEVEL if is_turned else is_x_forward
        if not is_x_forward:
            return ""
        return (
            f"Images are stamped with '{name}', which does not look like an optical frame (z "
            "forward, y down), so poses may be wrong. Set camera_frame to the optical frame."
        )
