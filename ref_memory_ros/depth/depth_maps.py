"""What depth says of a frame: its points, the table among them, and maps of both for a network."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.types import Floats, Frame
from ref_memory_ros.depth.point_cloud import PointCloud, make_cloud
from ref_memory_ros.depth.table_plane import Plane, find_support

CHANNELS = 13


@dataclass(frozen=True, eq=False)
class DepthMaps:
    """A frame's depth as points, and the table if one is in view."""

    cloud: PointCloud
    plane: Plane | None

    @classmethod
    def of(cls, frame: Frame, max_range_m: float) -> "DepthMaps | None":
        """Make the points of a frame and find its table, which is sought up to `max_range_m`.

        Returns:
            None if the frame has no depth or no usable calibration.

        Raises:
            InputError: The depth and the colour differ in size.
        """
        depth_m, intrinsics = frame.depth_m, frame.intrinsics
        if depth_m is None or intrinsics is None:
            return None
        if not all(map(math.isfinite, intrinsics)) or min(intrinsics[:2]) <= 0:
            return None
        if depth_m.shape != frame.rgb.shape[:2]:
            raise InputError(
                f"The depth picture has shape {depth_m.shape} and the colour picture "
                f"{frame.rgb.shape[:2]}; align the depth to the colour camera."
            )
        cloud, turn = make_cloud(depth_m, intrinsics, frame.lens), frame.target_from_camera[:3, :3]
        # The target frame's z axis points up on most robots.
        up_hint = None if np.allclose(turn, np.eye(3)) else turn[2]
        return cls(cloud, find_support(cloud, max_range_m, up_hint))

    def maps(self, size: tuple[int, int]) -> Floats:
        """The depth as input to the segmenter's network, at `size`, which is width and height.

        Returns:
            `CHANNELS` x height x width, each about -1 to 1, and 0 where there is no reading. They
            are the presence of a reading, its distance, the steps and the normal there, and then
            its place and slope with respect to the table.
        """
        grid_m = self.cloud.points_m.reshape(*self.cloud.shape, 3)
        points_m = cv2.resize(grid_m, size, interpolation=cv2.INTER_NEAREST_EXACT).astype("f4")
        down_m, across_m = np.gradient(points_m, axis=(0, 1))
        normals = np.cross(down_m, across_m)
        normals /= np.linalg.norm(normals, axis=2, keepdims=True) + 1e-12
        depth_m = points_m[..., 2]
        steps = (np.diff(depth_m, axis=axis, prepend=np.nan) / depth_m for axis in (0, 1))
        layers = [
            np.isfinite(depth_m),
            np.log(depth_m).clip(-1.5, 1.5),
            *(np.tanh(50 * each) for each in steps),
            *normals.transpose(2, 0, 1),
        ]
        if plane := self.plane:
            local_m = plane.local_m(points_m)
            sides = np.roll(plane.outline_m, -1, axis=0) - plane.outline_m
            outwards = sides[:, ::-1] * (1, -1) / np.linalg.norm(sides, axis=1)[:, None].clip(1e-6)
            beyond_m = (local_m[..., :2] @ outwards.T - (plane.outline_m * outwards).sum(1)).max(2)
            layers += [np.tanh(local_m[..., 2] / scale_m) for scale_m in (0.01, 0.05, 0.3)]
            layers += [np.isfinite(depth_m), np.tanh(beyond_m / 0.1), normals @ plane.up]
        maps = np.zeros((CHANNELS, *depth_m.shape), np.float32)
        maps[: len(layers)] = np.nan_to_num(np.array(layers, np.float32))
        return maps
