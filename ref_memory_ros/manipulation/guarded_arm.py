"""Moves an arm along planned paths, and halts it when the camera sees something come near."""

import itertools
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

from ref_memory_ros.core.depth_scan import DepthScan
from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Box3D, Floats, Mask
from ref_memory_ros.manipulation.arm import Arm, Cancelled, Clock
from ref_memory_ros.manipulation.footprint import both_sides_m, hull_m
from ref_memory_ros.manipulation.outcome import PickCode, PickError, raise_if
from ref_memory_ros.manipulation.planning.collision import CollisionChecker, Obstacles
from ref_memory_ros.manipulation.planning.paths import PathFinder
from ref_memory_ros.manipulation.planning.robot_model import RobotModel, load_robot
from ref_memory_ros.manipulation.planning.timing import timed
from ref_memory_ros.manipulation.plans import Planner
from ref_memory_ros.manipulation.sighting import Scan, Sighting
from ref_memory_ros.manipulation.surroundings import Surroundings

POLL_S = 0.1
_SKEW_S = 0.1
"""A picture's stamp and the joints' may be this far apart."""
_LEAST_POINTS = 6
"""About three fingers' worth of a scan's points."""
_ON_BODY_M, _STILL_RAD = 0.012, 0.003
_KEPT_STATES = 2000


class GuardedArm:
    """An arm, and what it knows of its surroundings. Its methods raise `PickError`.

    Args:
        arm: The driver.
        clock: The clock of the scans' stamps.
        settings: The robot, its speeds and its distances.
        scan: Gives the newest depth scan.

    Attributes:
        surroundings: What has been seen.
        expected: Boxes besides those of `surroundings` at which readings are no surprise.
        cancelled: Ends the request that is under way.
        planning_s: The CPU time that planning has taken since `prepare`.
    """

    def __init__(self, arm: Arm, clock: Clock, settings: PickSettings, scan: Scan) -> None:
        self._arm, self._clock, self._settings, self._scan = arm, clock, settings, scan
        self.surroundings = Surroundings(settings)
        self.expected: list[Box3D] = []
        self.cancelled: Cancelled = lambda: False
        self.planning_s = 0.0
        self._states: deque[tuple[float, Floats]] = deque(maxlen=_KEPT_STATES)
        self._load_planes: Floats | None = None
        self._watched_s = np.inf
        """Scans up to this stamp have been looked through."""

    def prepare(self, cancelled: Cancelled) -> None:
        """Begin a request."""
        self.cancelled, self.planning_s, self._watched_s = cancelled, 0.0, np.inf
        self._arm.prepare(cancelled)
        self._states.clear()
        self._note_state()
        if np.allclose(self.angles_rad(), self._settings.rest_angles_rad, atol=0.05):
            self.surroundings.forget_points()  # A parked arm hides nothing.

    @property
    def robot(self) -> RobotModel:
        """The robot's model."""
        try:
            return load_robot(self._arm.urdf(), self._settings)
        except ModelError as error:
            raise PickError(PickCode.ROBOT_DISABLED, str(error)) from error

    @property
    def is_watching(self) -> bool:
        """Whether this request has had a scan, with which later ones are compared."""
        return bool(np.isfinite(self._watched_s))

    def angles_rad(self) -> Floats:
        """Where the arm's joints are."""
        positions = self._arm.joint_positions()
        return np.array([positions[name] for name in self._settings.joint_names])

    def tool_pose(self) -> Floats:
        """The 4x4 pose of the point between the fingertips."""
        return self.robot.tool_pose(self.angles_rad())

    def carry(self, thing: Box3D | None, grasp_pose: Floats | None = None) -> None:
        """Count a thing that was taken at this 4x4 tool pose as a part of the robot, or none."""
        self._load_planes = None
        if thing is not None and grasp_pose is not None:
            corners_m = (hull_m(thing, both_sides_m(thing)) - grasp_pose[:3, 3]) @ grasp_pose[
                :3, :3
            ]
            self._load_planes = ConvexHull(corners_m).equations
        self._watched_s = max(self._watched_s, self._clock.now_s())

    def without_robot(self, sighting: Sighting) -> Sighting | None:
        """Take the robot and its load out of the boxes. None if the target is a part of it."""

        def stripped(solid: Box3D) -> Box3D | None:
            points_m = solid.points_m[np.isfinite(solid.points_m).all(axis=1)]
            is_own = self._distances_m(points_m, sighting.stamp_s)[0] < _ON_BODY_M
            if not is_own.any():
                return solid
            return replace(solid, points_m=points_m[~is_own]) if is_own.mean() < 0.6 else None

        target, neighbours = stripped(sighting.target), map(stripped, sighting.neighbours)
        return Sighting(target, [*filter(None, neighbours)], sighting.stamp_s) if target else None

    def survey(self) -> DepthScan | None:
        """Wait for a scan taken from now on, and add it to what is known. None with no camera."""
        start_s = self._clock.now_s()
        while (scan := self._scan()) and not scan.stamp_s >= start_s:
            if abs(self._clock.now_s() - start_s) >= self._settings.look_timeout_s:
                raise PickError(
                    PickCode.STALE_POSE, "No new depth picture comes. Check the camera."
                )
            self.wait(POLL_S)
        if scan:
            self._watch(scan)
            self.surroundings.note_scan(scan, self._is_robot(scan.points_m, scan.stamp_s))
            self._watched_s = scan.stamp_s
        return scan

    @contextmanager
    def planner(self, obstacles: Obstacles) -> Iterator[Planner]:
        """Give a planner that starts from where the arm is. The block's time counts as planning."""
        robot, qpos = self.robot, self._note_state()
        with self.timing():
            checker = CollisionChecker(robot, qpos, obstacles, self._settings.clearance_m)
            yield Planner(PathFinder(robot, checker, qpos[robot.indices]), self._settings)

    def travel(self, corners_rad: Floats) -> None:
        """Go along straight lines in joint space, coming to rest at each corner."""
        for leg_rad in itertools.pairwise(corners_rad):
            self._follow(np.linspace(*leg_rad, 10), self._settings.travel_speed_m_s)

    def creep(self, path_rad: Floats) -> None:
        """Go slowly along a straight line of the hand."""
        self._follow(path_rad, self._settings.near_speed_m_s)

    def wait(self, duration_s: float) -> None:
        """Stand still, and keep watch."""
        self._clock.sleep(duration_s)
        raise_if(self._poll)

    def _follow(self, path_rad: Floats, speed_m_s: float) -> None:
        robot, settings = self.robot, self._settings
        off_rad = self.angles_rad() - path_rad[0]
        if np.abs(off_rad).max() > 4 * settings.joint_tolerance_rad:
            raise PickError(PickCode.ABORTED, "The arm is not where its path starts. Was it moved?")
        if np.abs(path_rad - path_rad[0]).max() < _STILL_RAD:
            return
        with self.timing():
            path_rad = path_rad + np.outer(np.linspace(1, 0, len(path_rad)), off_rad)
            tips_m = np.array([robot.tool_pose(each)[:3, 3] for each in path_rad])
            least_s = float(np.linalg.norm(np.diff(tips_m, axis=0), axis=1).sum()) / speed_m_s
            speeds_rad_s = settings.speed_ratio * robot.top_speeds_rad_s
            trajectory = timed(path_rad, speeds_rad_s, settings.acceleration_rad_s2, least_s)
        raise_if(self._poll)
        self._arm.follow(trajectory, self._poll)

    def _poll(self) -> bool:
        if self.cancelled():
            return True
        self._note_state()
        if self.is_watching and (scan := self._scan()):
            if (age_s := self._clock.now_s() - scan.stamp_s) > self._settings.max_pose_age_s:
                message = f"No depth picture for {age_s:.1f} s, so the arm halts. Check the camera."
                raise PickError(PickCode.STALE_POSE, message)
            self._watch(scan)
        return False

    def _watch(self, scan: DepthScan) -> None:
        if scan.stamp_s <= self._watched_s:
            return
        self._watched_s = scan.stamp_s
        new_m = scan.points_m[self.surroundings.is_new(scan.points_m, self.expected)]
        new_m = new_m[~self._is_robot(new_m, scan.stamp_s)]
        gaps_m = self._distances_m(new_m, self._clock.now_s())[1]
        if (gaps_m < self._settings.halt_distance_m).sum() >= _LEAST_POINTS:
            message = (
                "Something has come near the arm, so it has halted. Stand clear and ask again."
            )
            raise PickError(PickCode.HAND_NEAR, message)

    def _is_robot(self, points_m: Floats, stamp_s: float) -> Mask:
        at_times_m = [
            self._distances_m(points_m, stamp_s + each)[0] for each in (-_SKEW_S, 0, _SKEW_S)
        ]
        return np.asarray(np.min(at_times_m, axis=0) < self._settings.body_margin_m)

    def _distances_m(self, points_m: Floats, stamp_s: float) -> tuple[Floats, Floats]:
        """As `RobotModel.distances_m`, at that time and with the load."""
        robot, qpos = self.robot, min(self._states, key=lambda each: abs(each[0] - stamp_s))[1]
        whole_m, moving_m = robot.distances_m(points_m, qpos, self._settings.halt_distance_m)
        if self._load_planes is None:
            return whole_m, moving_m
        pose = robot.tool_pose(qpos[robot.indices])
        local_m = (points_m - pose[:3, 3]) @ pose[:3, :3]
        load_m = (local_m @ self._load_planes[:, :3].T + self._load_planes[:, 3]).max(axis=1)
        return np.minimum(whole_m, load_m), np.minimum(moving_m, load_m)

    def _note_state(self) -> Floats:
        qpos = self.robot.qpos(self._arm.joint_positions())
        self._states.append((self._clock.now_s(), qpos))
        return qpos

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Count the block's CPU time as planning."""
        start_s = time.thread_time()
        try:
            yield
        finally:
            self.planning_s += time.thread_time() - start_s
