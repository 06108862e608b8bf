"""Finds the surface that things stand on."""

from dataclasses import dataclass

import cv2
import numpy as np

from ref_memory_ros.core.types import Floats, Mask
from ref_memory_ros.depth.point_cloud import PointCloud, quantile

STRIDE = 4
MIN_SHARE = 0.04
"""The least share of the readings in range. A smaller plane is a face of some object."""
MIN_SPAN_M = 0.25
MIN_READ_SHARE = 0.35
"""With less depth within it, a plane is the tops of things on a table that returns none."""
MAX_BEND_PER_M = 0.025
PARALLEL = 0.96
LIKELY_UP = np.array([0.0, -0.8, -0.6])
"""Which way is up in the optical frame of a camera that is upright and looks down."""
TABLE_HEIGHT_M = 0.3
LOW_TABLE_HEIGHT_M = 0.08
TABLE_AREA_M2 = 0.2
BEND_M = 0.03
"""How far a depth camera may bend a table. Its far corner can then look like another plane."""


@dataclass(frozen=True, eq=False)
class Plane:
    """A flat surface in the camera's optical frame.

    Its local frame has its origin on the plane, straight below the camera.

    Attributes:
        axes: The local frame's axes as the columns of a right-handed 3x3 matrix. The last is the
            normal, on the camera's side.
        camera_height_m: The camera's distance from the plane.
        outline_m: The N x 2 convex hull of what is seen of it, along the first two axes.
        noise_m: The standard deviation of its readings at one metre.
        share: The share of the usable readings in range that lie on it.
    """

    axes: Floats
    camera_height_m: float
    outline_m: Floats
    noise_m: float
    share: float

    @property
    def up(self) -> Floats:
        """The unit normal on the camera's side, in the optical frame."""
        return self.axes[:, 2]

    @property
    def area_m2(self) -> float:
        """The area within the outline."""
        return float(cv2.contourArea(self.outline_m))

    def local_m(self, points_m: Floats) -> Floats:
        """Take ... x 3 points from the optical frame to the local one, where z is the height."""
        local: Floats = points_m @ self.axes.astype(points_m.dtype)
        local[..., 2] += self.camera_height_m
        return local

    def in_camera_m(self, local_m: Floats) -> Floats:
        """Take ... x 3 points from the local frame to the optical one."""
        points: Floats = local_m @ self.axes.T - self.camera_height_m * self.up
        return points

    def beyond_m(self, place_m: Floats) -> float:
        """How far a point in the local frame is outside the outline. It is negative inside."""
        return -cv2.pointPolygonTest(self.outline_m, (float(place_m[0]), float(place_m[1])), True)

    def margin_m(self, depth_m: Floats) -> Floats:
        """The height below which a reading at this depth may be the plane itself."""
        margin: Floats = 0.004 + 3 * self.noise_m * np.maximum(np.square(depth_m), 0.5)
        return margin


def find_support(
    cloud: PointCloud, max_range_m: float, up_hint: Floats | None = None
) -> Plane | None:
    """Find the table, rather than a wall, the floor under it or the lid of a box on it.

    Args:
        cloud: The frame's points.
        max_range_m: Readings at a greater depth are left out.
        up_hint: A unit vector in the optical frame that may point up. It is believed only if some
            plane agrees with it.

    Returns:
        The table, or None if no plane in view is large enough.
    """
    found = _find_planes(cloud, max_range_m)
    planes = [each for each in found if not any(_is_part_of(each, other) for other in found)]
    if not planes:
        return None
    hinted = [] if up_hint is None else [each for each in planes if each.up @ up_hint > PARALLEL]
    level = max(hinted or planes, key=lambda each: each.share * np.exp(5 * each.up @ LIKELY_UP))
    support, *higher = sorted(
        (each for each in planes if each.up @ level.up > PARALLEL),
        key=lambda each: -each.camera_height_m,
    )
    for plane in higher:
        rise_m = support.camera_height_m - plane.camera_height_m
        is_main = plane.area_m2 > TABLE_AREA_M2 and plane.share > support.share
        if rise_m > TABLE_HEIGHT_M or (is_main and rise_m > LOW_TABLE_HEIGHT_M):
            support = plane
    return support


def _is_part_of(plane: Plane, larger: Plane) -> bool:
    if larger.share <= plane.share or larger.up @ plane.up < PARALLEL:
        return False
    outline_m = plane.in_camera_m(np.pad(plane.outline_m, ((0, 0), (0, 1))))
    heights_m = larger.local_m(outline_m)[:, 2]
    return bool(heights_m.min() < BEND_M and heights_m.max() > -BEND_M)


def _find_planes(cloud: PointCloud, max_range_m: float) -> list[Plane]:
    grid = cloud.points_m.reshape(*cloud.shape, 3)[::STRIDE, ::STRIDE]
    normals = np.cross(grid[2:, 1:-1] - grid[:-2, 1:-1], grid[1:-1, 2:] - grid[1:-1, :-2])
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-12
    usable = np.isfinite(normals[..., 0]) & (grid[1:-1, 1:-1, 2] < max_range_m)
    # Across an outline the normal is that of no real surface.
    inverse = 1 / grid[..., 2]
    middle = 2 * inverse[1:-1, 1:-1]
    usable &= np.abs(inverse[2:, 1:-1] + inverse[:-2, 1:-1] - middle) < MAX_BEND_PER_M
    usable &= np.abs(inverse[1:-1, 2:] + inverse[1:-1, :-2] - middle) < MAX_BEND_PER_M
    points, normals = grid[1:-1, 1:-1][usable], normals[usable]
    cells, is_read = np.argwhere(usable), np.isfinite(grid[1:-1, 1:-1, 2])
    total = len(points)
    least = max(MIN_SHARE * total, 30)
    planes = []
    for _ in range(5):
        if len(points) < least:
            break
        inliers = _largest_plane(points, normals)
        if inliers.sum() < least:
            break
        plane = _describe(points, normals, inliers, total)
        is_wide = max(cv2.minAreaRect(plane.outline_m)[1]) > MIN_SPAN_M
        if is_wide and _read_share(cells[inliers], is_read) > MIN_READ_SHARE:
            planes.append(plane)
        rest = ~inliers & (np.abs(plane.local_m(points)[:, 2]) > plane.margin_m(points[:, 2]))
        points, normals, cells = points[rest], normals[rest], cells[rest]
    return planes


def _read_share(cells: np.ndarray, is_read: Mask) -> float:
    """The share of the picture between these cells that has depth."""
    between = np.zeros(is_read.shape, np.uint8)
    cv2.fillConvexPoly(between, cv2.convexHull(cells[:, ::-1].astype(np.int32)), 1)
    return float(is_read[between > 0].mean())


def _largest_plane(points: Floats, normals: Floats) -> Mask:
    """Tries the tangent planes of evenly spaced points, then refines the best."""
    tolerance_m = 0.003 + 0.005 * np.square(points[:, 2])
    seeds, voters = slice(None, None, len(points) // 80 + 1), slice(None, None, 4)
    offsets = (points[seeds] * normals[seeds]).sum(axis=1)
    near = np.abs(points[voters] @ normals[seeds].T - offsets) < 2 * tolerance_m[voters, None]
    best = (near & (normals[voters] @ normals[seeds].T > 0.9)).sum(axis=0).argmax()
    normal, offset = normals[seeds][best], offsets[best]
    for _ in range(2):
        inliers: Mask = np.abs(points @ normal - offset) < 2 * tolerance_m
        inliers &= normals @ normal > 0.85
        if inliers.sum() < 10:
            return inliers
        normal, offset = _fit(points[inliers])
    normal, offset = _tightest_fit(points[inliers], tolerance_m[inliers] / 3)
    return (np.abs(points @ normal - offset) < tolerance_m) & (normals @ normal > 0.85)


def _tightest_fit(points: Floats, tolerance_m: Floats) -> tuple[Floats, float]:
    """Least squares alone would lean the plane between the table and a thin book on it."""
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, 100))]
    normals = np.cross(b - a, c - a)
    lengths = np.linalg.norm(normals, axis=1)
    normals /= np.maximum(lengths, 1e-12)[:, None]
    offsets = np.where(lengths > 1e-9, (a * normals).sum(axis=1), np.inf)
    votes = np.abs(points[::3] @ normals.T - offsets) < tolerance_m[::3, None]
    best = votes.sum(axis=0).argmax()
    close = np.abs(points @ normals[best] - offsets[best]) < 1.5 * tolerance_m
    return _fit(points[close] if close.sum() >= 3 else points)


def _fit(points: Floats) -> tuple[Floats, float]:
    """Least squares, trusting near readings more. The normal faces the camera."""
    weights = 1 / np.square(points[:, 2].astype(np.float64))
    center = weights @ points / weights.sum()
    centered = points - center
    normal = np.linalg.eigh((centered.T * weights) @ centered)[1][:, 0]
    normal = -normal if normal @ center > 0 else normal
    return normal, float(normal @ center)


def _describe(points: Floats, normals: Floats, inliers: Mask, total: int) -> Plane:
    up, offset = _fit(points[inliers])
    side = np.eye(3)[0 if abs(up[0]) < 0.9 else 1]
    side = side - up * (side @ up)
    side /= np.linalg.norm(side)
    axes = np.column_stack([side, np.cross(up, side), up])
    residuals = np.abs(points @ up - offset) / np.maximum(np.square(points[:, 2]), 0.5)
    noise_m = 1.48 * quantile(residuals[inliers], 0.5)
    # A depth camera bends a plane a little towards its far end and the picture's corners.
    extent = points[inliers | ((residuals < 0.012) & (normals @ up > 0.85))]
    outline = cv2.convexHull((extent @ axes[:, :2]).astype(np.float32)).reshape(-1, 2)
    return Plane(axes, -offset, outline.astype(np.float32), noise_m, float(inliers.sum() / total))
