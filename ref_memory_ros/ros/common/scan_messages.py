"""Converts between a depth scan and the point cloud on `obstacles`."""

from array import array

import numpy as np
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from ref_memory_ros.core.depth_scan import DepthScan
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.io.image_messages import stamp_s_of

_POINT_BYTES = 12


def scan_message(scan: DepthScan, header: Header) -> PointCloud2:
    """Pack a scan whose points are in the camera's optical frame, which `header` names."""
    return PointCloud2(
        header=header,
        height=1,
        width=len(scan.points_m),
        fields=[
            PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
            for index, name in enumerate("xyz")
        ],
        point_step=_POINT_BYTES,
        row_step=_POINT_BYTES * len(scan.points_m),
        data=array("B", scan.points_m.astype("<f4").tobytes()),
        is_dense=True,
    )


def scan_from(cloud: PointCloud2) -> DepthScan:
    """Unpack a cloud, in its own frame, whose origin is taken for the camera.

    Raises:
        InputError: It has no float32 `x`, `y` and `z`, or no point with a reading.
    """
    offsets = {
        each.name: each.offset for each in cloud.fields if each.datatype == PointField.FLOAT32
    }
    number, shape = ">f4" if cloud.is_bigendian else "<f4", (cloud.height, cloud.width)
    steps = cloud.row_step, cloud.point_step
    try:
        axes = [np.ndarray(shape, number, cloud.data, offsets[name], steps) for name in "xyz"]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"A cloud needs float32 x, y and z for each point: {error}.") from error
    points_m = np.stack(axes, axis=-1).reshape(-1, 3).astype(float)
    points_m = points_m[np.isfinite(points_m).all(axis=1) & points_m.any(axis=1)]
    if not len(points_m):
        raise InputError("The cloud is empty.")
    return DepthScan(points_m, np.zeros(3), stamp_s_of(cloud))
