"""Lifts a mask to a 3D box, and tells whether something hides a part of the thing."""

from functools import cached_property

import cv2
import numpy as np

from ref_memory_ros.core.types import Box3D, Floats, Mask
from ref_memory_ros.depth.box_fitting import locate_floating, locate_standing
from ref_memory_ros.depth.depth_maps import DepthMaps
from ref_memory_ros.depth.point_cloud import PointCloud, quantile, scattered
from ref_memory_ros.depth.table_plane import Plane

_LEAST_READINGS, _LEAST_SHARE = 4, 0.15
"""With fewer readings than these, the ones in a mask may all be of its surroundings."""
_FLAT_SHARE = 0.6
"""Glass returns a few readings of the table behind it. A flat thing returns this many."""
_RING_CELLS = 4
_LARGEST_M, _HIDDEN_FOOT_M = 0.8, 0.4
_EDGE_M = 0.1
"""How far a table may go on beyond its outermost readings."""
_HIDDEN_SHARE = 0.08
_SURFACE_STEP = 0.015
"""Neighbouring readings of one surface differ by less than this share of their depth."""


class Region:
    """What depth says of one thing. Its arrays cover the thing's cells and a ring around them.

    Args:
        mask: True on the thing, at the size of the whole picture.
        depth_maps: The points and the table of the same frame.
    """

    def __init__(self, mask: Mask, depth_maps: DepthMaps) -> None:
        cloud = self._cloud = depth_maps.cloud
        self._plane = depth_maps.plane
        whole = mask[: cloud.shape[0] * cloud.step, : cloud.shape[1] * cloud.step]
        small = cv2.resize(
            whole.astype("u1") * 255, cloud.shape[::-1], interpolation=cv2.INTER_AREA
        )
        cells = small >= max(min(128, int(small.max())), 1)
        x, y, width, height = cv2.boundingRect(cells.astype("u1"))
        reach = _RING_CELLS + 1
        area = np.s_[max(y - reach, 0) : y + height + reach, max(x - reach, 0) : x + width + reach]
        self._cells, self._points_m = cells[area], cloud.points_m.reshape(*cloud.shape, 3)[area]
        self._corner = area[0].start, area[1].start
        self._is_read = np.isfinite(self._points_m[..., 2])
        self._ring = _grown(self._cells, _RING_CELLS) & ~_grown(self._cells, 1) & self._is_read
        self._own = self._own_readings()

    @property
    def distance_m(self) -> float:
        """The thing's median depth along the camera's axis, or 0 if depth says nothing."""
        return quantile(self._points_m[self._own][:, 2], 0.5) if self._own.any() else 0.0

    def solid(self, may_be_flat: bool = True) -> Box3D | None:
        """Fit the thing's 3D box, in the optical frame.

        Args:
            may_be_flat: If False, readings that all lie on the table count as none, as for glass.

        Returns:
            The box. None without enough readings, and for a thing held in the air.
        """
        if not self._own.any():
            return None
        points_m, plane = self._points_m[self._own], self._plane
        if plane is None:
            return locate_floating(points_m, self._points_m[self._ring])
        if not may_be_flat and not self._is_off(plane)[self._own].any():
            return None
        if (base_m := self._base_m) is None:
            return None
        if quantile(plane.local_m(points_m)[:, 2], 0.02) - base_m > _HIDDEN_FOOT_M:
            return locate_floating(points_m, self._points_m[self._ring])
        return locate_standing(points_m, base_m, plane, self._cloud)

    def is_no_thing(self) -> bool:
        """Whether depth shows it to be an arm or in a hand, furniture, or the table itself."""
        if self._plane is None:
            return False
        if not self._own.any():
            return self._is_beyond_table(self._plane)
        local_m = self._plane.local_m(scattered(self._points_m[self._own], 100))
        beyond_m = np.array([self._plane.beyond_m(each) for each in local_m])
        is_beside = quantile(beyond_m, 0.25) > 0 and quantile(local_m[:, 2], 0.1) < -0.03
        area_m2 = cv2.contourArea(cv2.convexHull(local_m[:, :2].astype(np.float32)))
        is_table = not self._is_off(self._plane)[self._own].any() and (
            area_m2 > 0.5 * self._plane.area_m2
        )
        is_huge = np.ptp(local_m, axis=0).max() > _LARGEST_M
        return bool(is_beside or is_table or is_huge) or self._base_m is None

    def _is_beyond_table(self, plane: Plane) -> bool:
        """Whether no part of it is seen against the table."""
        rows, columns = (scattered(np.argwhere(self._cells), 100) + self._corner).T
        fx, fy, cx, cy = self._cloud.intrinsics
        seen = np.column_stack([(columns - cx) / fx, (rows - cy) / fy])
        rays = np.column_stack([self._cloud.lens.straightened(seen), np.ones(len(rows))])
        rays = rays[rays @ plane.up < -1e-3]
        on_plane_m = rays * (plane.camera_height_m / -(rays @ plane.up))[:, None]
        return all(plane.beyond_m(each) > _EDGE_M for each in plane.local_m(on_plane_m))

    def is_occluded(self) -> bool:
        """Whether something nearer, other than the table, borders on much of it."""
        if not self._own.any():
            return False
        depth_m, side = self._points_m[..., 2], 2 * _RING_CELLS + 5
        own_m = np.where(self._own, depth_m, np.inf).astype(np.float32)
        nearest_m = cv2.erode(own_m, np.ones((side, side), np.uint8))
        is_nearer = self._ring & (nearest_m < 1e6) & (depth_m < nearest_m - 0.01)
        if self._plane:
            is_nearer &= self._is_off(self._plane)
        return bool(is_nearer.sum() > _HIDDEN_SHARE * self._ring.sum())

    def _own_readings(self) -> Mask:
        """Depth is never exactly aligned, so a mask's rim holds readings of what is beside it."""
        cells, read = self._cells, self._cells & self._is_read
        least = max(_LEAST_READINGS, _LEAST_SHARE * cells.sum())
        if self._plane:
            off = read & self._is_off(self._plane)
            if off.sum() < max(least, 0.4 * read.sum()):
                is_flat = read.sum() >= max(least, _FLAT_SHARE * cells.sum())
                return np.asarray(read & is_flat)
            read = off
        if read.sum() < least:
            return np.zeros(read.shape, bool)
        inverse = np.where(read, 1 / self._points_m[..., 2], 0).astype(np.float32)
        farther = cv2.dilate(inverse, np.ones((3, 3), np.uint8)) - inverse
        is_smooth = read & (farther < 2 * _SURFACE_STEP * inverse)
        count, surfaces = cv2.connectedComponents(is_smooth.astype("u1"), connectivity=4)
        inside = cv2.distanceTransform(np.pad(cells, 1).astype("u1"), cv2.DIST_L2, 3)[1:-1, 1:-1]
        core = is_smooth & (inside >= min(3.5, 0.6 * inside.max()))
        in_core = np.bincount(surfaces[core], minlength=count)
        kept = np.asarray((in_core > 0.02 * core.sum())[surfaces] & is_smooth)
        return kept if kept.sum() >= _LEAST_READINGS else read

    def _is_off(self, plane: Plane) -> Mask:
        heights_m = plane.local_m(self._points_m)[..., 2]
        return np.abs(heights_m) > plane.margin_m(self._points_m[..., 2])

    @cached_property
    def _base_m(self) -> float | None:
        """The height of what it stands on: the table, a shelf or another thing. None in the air."""
        plane = self._plane
        assert plane
        local_m = plane.local_m(self._points_m[self._own])
        low_m, high_m = (quantile(local_m[:, 2], share) for share in (0.02, 0.98))
        if abs(low_m) < 0.015:
            return 0.0
        footprint = scattered(local_m, 300)[:, :2].astype(np.float32)
        outline, sides_m = cv2.convexHull(footprint), cv2.minAreaRect(footprint)[1]
        # Seen from above, a ball or a bowl shows nothing below its widest girth. At a slant, it
        # does not show its whole depth either.
        girth_m = min(max(sides_m), 1.5 * min(sides_m))
        around_m = scattered(plane.local_m(self._points_m[self._ring]), 200)
        under_m = [
            z_m
            for x_m, y_m, z_m in around_m.tolist()
            if z_m < low_m + 0.008 and cv2.pointPolygonTest(outline, (x_m, y_m), True) > -0.015
        ]
        if len(under_m) >= _LEAST_READINGS:
            base_m = min(quantile(np.array(under_m), 0.8), low_m)
            if low_m - base_m < max(0.03, 0.7 * girth_m):
                return base_m if abs(base_m) > 0.012 else 0.0
        if low_m < 0:
            return low_m
        stands = low_m < 0.7 * min(high_m, girth_m)
        lowest_m = local_m[local_m[:, 2] < low_m + 0.015]
        return 0.0 if stands or not _hangs(lowest_m, plane, self._cloud) else None


def _hangs(local_m: Floats, plane: Plane, cloud: PointCloud) -> bool:
    """Whether the camera sees empty space between most of these points and the table."""
    below = np.repeat(scattered(local_m, 60)[None], 3, axis=0)
    below[..., 2] *= np.array([[0.2], [0.45], [0.7]])
    return bool((cloud.clearance_m(plane.in_camera_m(below)) > 0.012).any(axis=0).mean() > 0.5)


def _grown(cells: Mask, by: int) -> Mask:
    return cv2.dilate(cells.astype("u1"), np.ones((2 * by + 1,) * 2, np.uint8)) > 0
