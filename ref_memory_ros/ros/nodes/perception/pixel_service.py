"""Serves `locate_pixel`, which turns a click on the picture into a point in space."""

from collections.abc import Callable
from typing import Any

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.nodes import PerceptionNodeSettings
from ref_memory_ros.depth.pixel_points import point_at_pixel
from ref_memory_ros.ros.common.lifecycle_node import ManagedNode
from ref_memory_ros.ros.common.topics import LOCATE_PIXEL
from ref_memory_ros.ros.nodes.perception.camera_input import Capture
from ref_memory_ros.srv import LocatePixel


def serve_pixels(
    node: ManagedNode[PerceptionNodeSettings], last_capture: Callable[[], Capture | None]
) -> None:
    """Answer on the executor of `node`, from the frame that `last_capture` gives, if any."""

    def locate(request: LocatePixel.Request, response: LocatePixel.Response) -> Any:
        try:
            if (capture := last_capture()) is None:
                raise InputError("No images arrive, so a click cannot show a place.")
            if fault := capture.faults["transform"]:
                raise InputError(fault)
            point_m = point_at_pixel(capture.frame, request.pixel, node.settings.max_range_m)
        except InputError as error:
            response.message = str(error)
            return response
        response.success, response.point.header, point = True, capture.header, response.point.point
        point.x, point.y, point.z = point_m.tolist()
        return response

    node.create_service(LocatePixel, LOCATE_PIXEL, locate)
