"""Fits 3D boxes to depth readings."""

import math

import cv2
import numpy as np
from scipy.spatial import cKDTree

from ref_memory_ros.core.types import Box3D, Floats
from ref_memory_ros.depth.point_cloud import PointCloud, quantile, scattered
from ref_memory_ros.depth.table_plane import Plane

SURFACE_POINTS = 300
FITTED_POINTS = 500
MIN_SIZE_M = 0.003


def locate_standing(points_m: Floats, base_m: float, plane: Plane, cloud: PointCloud) -> Box3D:
    """Fit an upright box to a thing that stands on the table or on something else.

    Args:
        points_m: The thing's visible points, N x 3 in the optical frame.
        base_m: The height above the table down to which the box reaches.
        plane: The table.
        cloud: The whole frame, which shows where the thing's hidden back cannot be.

    Returns:
        The box in the optical frame.
    """
    points_m = _without_strays(scattered(points_m, FITTED_POINTS))
    local = plane.local_m(points_m)
    top_m = max(_top_m(local[:, 2]), base_m + MIN_SIZE_M)
    back = _far_side(local, top_m, plane, cloud)
    footprint = np.concatenate([local, back])[:, :2]

    angle = math.radians(cv2.minAreaRect(footprint.astype(np.float32))[2])
    along = np.array([math.cos(angle), math.sin(angle)])
    if np.ptp(footprint @ along) < np.ptp(footprint @ (-along[1], along[0])):
        along = np.array([-along[1], along[0]])
    along = -along if along[0] < 0 else along
    turn = np.array([[along[0], -along[1], 0], [along[1], along[0], 0], [0, 0, 1]])
    level = (footprint @ turn[:2, :2]).T
    low = np.array([*(quantile(each, 0.004) for each in level), base_m])
    high = np.array([*(quantile(each, 0.996) for each in level), top_m])
    # Readings are at the centres of cells, so on average half a cell inside each side.
    cell_m = float(points_m[:, 2].mean()) / cloud.intrinsics.fx
    return Box3D(
        plane.in_camera_m(turn @ (low + high) / 2),
        np.maximum(high - low + (cell_m, cell_m, 0), MIN_SIZE_M),
        plane.axes @ turn,
        scattered(np.vstack([points_m, plane.in_camera_m(back)]), SURFACE_POINTS).astype(
            np.float64
        ),
    )


def locate_floating(points_m: Floats, around_m: Floats) -> Box3D:
    """Fit a box with the camera's axes to a thing whose support is not known.

    The hidden back is taken to make the thing at least as deep as its narrower side, unless its
    surroundings show that there is no room for that.

    Args:
        points_m: The thing's visible points, N x 3 in the optical frame.
        around_m: The points just outside its outline, M x 3 in the same frame.

    Returns:
        The box in the optical frame.
    """
    points_m = _without_strays(scattered(points_m, FITTED_POINTS).astype(np.float64))
    low = np.array([quantile(each, 0.01) for each in points_m.T])
    high = np.array([quantile(each, 0.99) for each in points_m.T])
    back_m = low[2] + min(high[:2] - low[:2])
    behind_m = around_m[around_m[:, 2] > low[2], 2]
    high[2] = max(high[2], min(back_m, quantile(behind_m, 0.5)) if len(behind_m) else back_m)
    size_m = np.maximum(high - low, MIN_SIZE_M)
    return Box3D((low + high) / 2, size_m, np.eye(3), scattered(points_m, SURFACE_POINTS))


def _without_strays(points_m: Floats) -> Floats:
    """Drops flying pixels: they have no close neighbours, as points of a surface do."""
    if len(points_m) < 20:
        return points_m
    spacing_m = cKDTree(points_m, balanced_tree=False).query(points_m, k=[4])[0][:, 0]
    kept: Floats = points_m[spacing_m <= 3.5 * quantile(spacing_m, 0.5)]
    return kept


def _top_m(heights_m: Floats) -> float:
    """The middle of the topmost readings, as the very highest is mostly noise."""
    return quantile(heights_m[heights_m > quantile(heights_m, 0.99) - 0.004], 0.6)


def _far_side(local_m: Floats, top_m: float, plane: Plane, cloud: PointCloud) -> Floats:
    """The back of a ball, a bottle or a lying can, mirrored from its front about its summit.

    A flat top or a rim shows the whole footprint, so then nothing is added.
    """
    nothing = local_m[:0]
    summit = local_m[local_m[:, 2] > top_m - 0.003, :2]
    if len(summit) < 3:
        return nothing
    center = (summit.min(axis=0) + summit.max(axis=0)) / 2
    away = center / (np.linalg.norm(center) + 1e-9)
    reach_m = (local_m[:, :2] - center) @ away
    front_m, back_m = -reach_m.min(), reach_m.max()
    if not 0.25 * front_m < back_m < front_m:
        return nothing
    if np.ptp(summit @ away) > 1.4 * front_m:
        return nothing
    across_m = (local_m[:, :2] - center) @ (-away[1], away[0])
    if abs(across_m.min() + across_m.max()) > 0.25 * np.ptp(across_m):
        return nothing
    mirrored = local_m[reach_m < -0.5 * back_m]
    mirrored[:, :2] = 2 * center - mirrored[:, :2]
    # The true back grazes the outline, so the test is made a little inside it.
    inner = mirrored.copy()
    inner[:, :2] = center + 0.8 * (inner[:, :2] - center)
    hidden = ~(cloud.clearance_m(plane.in_camera_m(inner)) > 0.005)
    return mirrored[hidden] if len(mirrored) and hidden.mean() > 0.8 else nothing
