"""Judges a camera's pose in the arm's base frame by what the camera sees. It imports no ROS."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import least_squares
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from ref_memory_ros.core.depth_scan import CELL_M, DepthScan
from ref_memory_ros.core.settings.arm import ArmSettings
from ref_memory_ros.core.types import Floats, Frame, Mask
from ref_memory_ros.depth.point_cloud import make_cloud
from ref_memory_ros.depth.scanning import scan_of
from ref_memory_ros.depth.table_plane import Plane, find_support
from ref_memory_ros.manipulation.planning.robot_model import load_robot
from ref_memory_ros.ros.tools.doctor_findings import Finding

MOST_TILT_DEG = 1.5
"""That is 13 mm of height over half a metre of table."""
MOST_OFFSET_M = 0.02
_RANGE_M, _TABLE_BAND_M, _STANDS_M = 2.5, 0.015, 0.04
_HAND_RADIUS_M, _SEARCH_M, _FIT_SCALE_M = 0.25, 0.1, 0.006
_LEAST_POINTS, _LEAST_SHARE = 30, 0.5
_THIN_M = 0.002
_RECALIBRATE = "Repeat the hand-eye calibration."


class _Body:
    """Where the robot's surface may be.

    The planner's palm is a box around the true one, which a URDF may lack. So the surface lies
    between that model and one with hardly any gripper beyond the URDF's.
    """

    def __init__(self, description: str, settings: ArmSettings, positions: Mapping[str, float]):
        thin = ("palm_radius_m", "palm_thickness_m", "finger_width_m")
        slim = settings.model_copy(update=dict.fromkeys(thin, _THIN_M))
        self._outer, self._inner = (load_robot(description, each) for each in (settings, slim))
        self._qpos = self._outer.qpos(positions)
        tool = self._outer.tool_pose(self._qpos[self._outer.indices])
        self.palm_m: Floats = tool[:3, 3] - (settings.finger_length_m + 0.03) * tool[:3, 2]

    def misfit_m(self, points_m: Floats, camera_m: Floats) -> Floats:
        """How far each point is from being on the side of the robot that faces the camera."""
        rays = (camera_m - points_m) / np.linalg.norm(camera_m - points_m, axis=1, keepdims=True)
        outside_m = self._outer.distances_m(points_m, self._qpos, _SEARCH_M)[0]
        in_line_m = np.vstack([points_m, points_m + 2 * CELL_M * rays])
        inside_m = -self._inner.distances_m(in_line_m, self._qpos, 0)[0].reshape(2, -1).min(axis=0)
        return np.asarray(np.clip(np.maximum(outside_m, inside_m), 0, _SEARCH_M))


def check_calibration(
    frame: Frame,
    base_from_camera: Floats,
    description: str,
    settings: ArmSettings,
    positions: Mapping[str, float],
) -> list[Finding]:
    """Check that the table is level, and that the gripper is seen where the arm says it is.

    Args:
        frame: A picture with depth and intrinsics.
        base_from_camera: The 4x4 pose of its optical frame in the arm's base frame.
        description: The robot's URDF.
        settings: The arm and its gripper.
        positions: Where the joints were, by name. If it is empty, only the table is checked.

    Raises:
        ModelError: The URDF cannot be used.
    """
    assert frame.depth_m is not None and frame.intrinsics is not None
    cloud = make_cloud(frame.depth_m, frame.intrinsics, frame.lens)
    table = find_support(cloud, _RANGE_M, base_from_camera[2, :3])
    findings = [_of_table(table, base_from_camera)]
    if positions:
        body = _Body(description, settings, positions)
        findings.append(_of_gripper(frame, base_from_camera, table, body))
    return findings


def _of_table(table: Plane | None, base_from_camera: Floats) -> Finding:
    if table is None:
        return Finding("table", "fault", "No table is seen. Aim the camera at it.")
    tilt_deg = np.degrees(np.arccos(np.clip(base_from_camera[2, :3] @ table.up, -1, 1)))
    if tilt_deg > MOST_TILT_DEG:
        text = f"It is {tilt_deg:.1f} degrees off level in the base frame. {_RECALIBRATE}"
        return Finding("table", "fault", text)
    middle_m = table.axes @ (*table.outline_m.mean(axis=0), -table.camera_height_m)
    z_m = base_from_camera[2] @ (*middle_m, 1)
    return Finding("table", "ok", f"It is {tilt_deg:.1f} degrees off level, at z = {z_m:.3f} m.")


def _of_gripper(
    frame: Frame, base_from_camera: Floats, table: Plane | None, body: _Body
) -> Finding:
    scan = scan_of(frame, _RANGE_M)
    if scan is None or not _is_in_view(frame, np.linalg.inv(base_from_camera), body.palm_m):
        text = "It is out of the camera's view. Jog it over the table, and run this again."
        return Finding("gripper", "note", text)
    in_base = scan.transformed(base_from_camera)
    is_near = np.linalg.norm(in_base.points_m - body.palm_m, axis=1) < _HAND_RADIUS_M
    if table:
        is_near &= _is_aloft(scan, table)
    offset_m = _offset_m(in_base.points_m[is_near], in_base.camera_m, body)
    if offset_m is None:
        text = "It is not seen where the arm says it is. If it is in plain view and touches nothing"
        return Finding("gripper", "fault", f"{text}, repeat the hand-eye calibration.")
    distance_m = float(np.linalg.norm(offset_m))
    text = f"It is seen {distance_m * 1e3:.0f} mm from where the arm says it is."
    if distance_m > MOST_OFFSET_M:
        return Finding("gripper", "fault", f"{text} {_RECALIBRATE}")
    return Finding("gripper", "ok", text)


def _is_in_view(frame: Frame, camera_from_base: Floats, point_in_base: Floats) -> bool:
    assert frame.intrinsics is not None
    (x_m, y_m, z_m, _), (fx, fy, cx, cy) = camera_from_base @ (*point_in_base, 1), frame.intrinsics
    height, width = frame.rgb.shape[:2]
    if not 0 < z_m < _RANGE_M:
        return False
    return bool(0 <= fx * x_m / z_m + cx < width and 0 <= fy * y_m / z_m + cy < height)


def _is_aloft(scan: DepthScan, table: Plane) -> Mask:
    """Which points belong to nothing that stands on the table."""
    heights_m = table.local_m(scan.points_m)[:, 2]
    is_aloft = np.asarray(heights_m > _TABLE_BAND_M)
    tree = cKDTree(scan.points_m[is_aloft])
    _, groups = connected_components(tree.sparse_distance_matrix(tree, 1.5 * CELL_M))
    standing = groups[heights_m[is_aloft] < _STANDS_M]
    is_aloft[is_aloft.copy()] = ~np.isin(groups, standing)
    return is_aloft


def _offset_m(points_m: Floats, camera_m: Floats, body: _Body) -> Floats | None:
    """The least shift of the robot that lays its surface on the points. None if none does."""

    def residuals_m(shift_m: Floats) -> Floats:
        return np.append(body.misfit_m(points_m - shift_m, camera_m - shift_m), 0.1 * shift_m)

    if len(points_m) < _LEAST_POINTS:
        return None
    # One start is not enough: points may settle on the wrong face of a link.
    starts_m = _SEARCH_M / 2 * np.vstack([np.zeros(3), np.eye(3), -np.eye(3)])
    fits = [
        least_squares(residuals_m, start_m, loss="cauchy", f_scale=_FIT_SCALE_M, max_nfev=20)
        for start_m in starts_m
    ]
    best = min(fits, key=lambda fit: fit.cost)
    return np.asarray(best.x) if np.mean(best.fun < _FIT_SCALE_M) >= _LEAST_SHARE else None
