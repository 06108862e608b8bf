"""Turns a pick or place goal, and perception's tracks, into what the pick sequence looks at."""

import math

import numpy as np
from std_msgs.msg import Header

from ref_memory_ros.action import Pick, Place
from ref_memory_ros.core.errors import TransformError
from ref_memory_ros.core.settings.nodes import PickNodeSettings
from ref_memory_ros.core.types import Box3D, Floats, Track
from ref_memory_ros.io.image_messages import stamp_s_of
from ref_memory_ros.manipulation.arm import Cancelled, Clock
from ref_memory_ros.manipulation.outcome import PickCode, PickError
from ref_memory_ros.manipulation.sighting import Destination, Look, Sighting
from ref_memory_ros.ros.common.conversions import pose_matrix, seconds_of, xyz, xyzw
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.common.transforms import Transforms
from ref_memory_ros.ros.nodes.pick.followed_thing import FollowedThing
from ref_memory_ros.ros.nodes.pick.recent_tracks import HeardFrame, RecentTracks

_TRANSFORM_WAIT_S = 0.3
_LARGEST_M = 1.0
_SAME_POSE_M = 0.001
_POLL_S = 0.05


class Targets:
    """The pick node's view of the table. Call its methods off the executor's thread.

    Args:
        node: Hears `tracks`, `objects` and the transforms. Every box is in its `base_frame`.
        clock: The time base of the stamps.

    Attributes:
        transforms: What `node` hears of the transforms.
    """

    def __init__(self, node: SettingsNode[PickNodeSettings], clock: Clock) -> None:
        self._settings, self._clock = node.settings, clock
        self.transforms, self._recent = Transforms(node), RecentTracks(node)

    def look_for(self, goal: Pick.Goal, cancelled: Cancelled) -> Look:
        """Give the function with which the pick sequence sees the goal's target.

        Args:
            goal: Names the target by its object ID, its pose, or its box.
            cancelled: Ends the first look, which may wait for identity.

        Raises:
            PickError: The goal's pose or size cannot be used, or nothing is seen at its pose.
        """
        if goal.object_id:
            thing = FollowedThing(self._recent, self._track_at_pose_of(goal), goal.object_id)
            return self._look_at_thing(thing, cancelled)
        box = self._box(goal)
        if box.size_m.any():
            return self._look_at_box(box, stamp_s_of(goal.pose) or self._clock.now_s())
        frame = self._recent.at(stamp_s_of(goal.pose)) or self._recent.newest()
        thing = FollowedThing(self._recent, self._track_near(box.center_m, frame))
        return self._look_at_thing(thing, cancelled)

    def destination_of(self, goal: Place.Goal, cancelled: Cancelled) -> Destination:
        """Give a place goal's destination, whose thing is followed as a pick's target is.

        Raises:
            PickError: The relation or the pose cannot be used, or nothing is seen at that pose.
        """
        there = Pick.Goal(object_id=goal.destination_id, pose=goal.destination_pose)
        if goal.relation in (goal.ON, goal.IN, goal.BY):
            return Destination(goal.relation, self.look_for(there, cancelled))
        if goal.relation == goal.AT:
            return Destination("at", point_m=self._box(there).center_m)
        if goal.relation in (goal.FREE, goal.PERSON):
            return Destination(goal.relation)
        message = f"The relation is '{goal.relation}'; it may be on, in, by, at, free or person."
        raise PickError(PickCode.INVALID_GOAL, message)

    def _track_at_pose_of(self, goal: Pick.Goal) -> Track | None:
        """The grounding node's goal has the stamp of a frame, and the centre of a track in it."""
        frame, center_m = self._recent.at(stamp_s_of(goal.pose)), xyz(goal.pose.pose.position)
        if frame is None or frame.header.frame_id != goal.pose.header.frame_id:
            return None
        there = (
            track
            for track in frame.tracked.tracks
            if track.solid and math.dist(track.solid.center_m, center_m) < _SAME_POSE_M
        )
        return next(there, None)

    def _track_near(self, point_m: Floats, frame: HeardFrame | None) -> Track:
        # Where boxes overlap, the point is in both; the nearer centre then decides.
        gaps_m = {
            track: (solid.distance_m(point_m), math.dist(solid.center_m, point_m))
            for track, solid in self._solids(frame).items()
        }
        nearest = min(gaps_m, key=lambda track: gaps_m[track], default=None)
        if nearest is None or gaps_m[nearest][0] > self._settings.click_radius_m:
            raise PickError(PickCode.OBJECT_GONE, "No object is seen at that pose.")
        return nearest

    def _look_at_thing(self, thing: FollowedThing, cancelled: Cancelled) -> Look:
        firsts = iter([True])

        def look() -> Sighting | None:
            # The sequence gives up if its first look fails, and repeats the later ones itself.
            is_first = next(firsts, False)
            return self._first_sighting(thing, cancelled) if is_first else self._sighting(thing)

        return look

    def _first_sighting(self, thing: FollowedThing, cancelled: Cancelled) -> Sighting | None:
        """If perception does not vouch for it, wait until identity has judged the newest frame."""
        if (frame := self._recent.newest()) is None:
            return None
        start_s = self._clock.now_s()
        while True:
            is_judged = self._recent.identified().stamp_s >= frame.tracked.stamp_s
            is_late = abs(self._clock.now_s() - start_s) >= self._settings.look_timeout_s
            if (sighting := self._sighting(thing)) or is_judged or is_late:
                return sighting
            if cancelled():
                raise PickError(PickCode.CANCELLED, "Cancelled.")
            self._clock.sleep(_POLL_S)

    def _sighting(self, thing: FollowedThing) -> Sighting | None:
        frame = self._recent.newest()
        if frame is None or (track := thing.track_in(frame)) is None:
            return None
        solids = self._solids(frame)
        target = solids.pop(track, None)
        return Sighting(target, list(solids.values()), frame.tracked.stamp_s) if target else None

    def _look_at_box(self, box: Box3D, stamp_s: float) -> Look:
        """The goal's stamp is checked once. After that the box is trusted: nothing can see it."""
        stamps_s = iter([stamp_s])

        def look() -> Sighting:
            solids = self._solids(self._recent.newest()).values()
            neighbours = [solid for solid in solids if box.distance_m(solid.center_m) > 0]
            return Sighting(box, neighbours, next(stamps_s, self._clock.now_s()))

        return look

    def _box(self, goal: Pick.Goal) -> Box3D:
        pose, size_m = goal.pose.pose, np.array(xyz(goal.size))
        numbers = [*xyz(pose.position), *xyzw(pose.orientation)]
        is_sized = not size_m.any() or ((size_m > 0) & (size_m <= _LARGEST_M)).all()
        if not (np.isfinite(numbers).all() and any(numbers[3:]) and is_sized):
            raise PickError(
                PickCode.INVALID_GOAL,
                f"A goal needs an object ID, or a finite pose and three sides up to {_LARGEST_M} m;"
                f" got pose {numbers} and size {size_m.tolist()}.",
            )
        box = Box3D(np.zeros(3), size_m).transformed(pose_matrix(pose))
        return box.transformed(self._base_from(goal.pose.header))

    def _solids(self, frame: HeardFrame | None) -> dict[Track, Box3D]:
        if frame is None:
            return {}
        solids = {track: track.solid for track in frame.tracked.tracks if track.solid}
        matrix = self._base_from(frame.header) if solids else np.eye(4)
        return {track: solid.transformed(matrix) for track, solid in solids.items()}

    def _base_from(self, header: Header) -> Floats:
        base, stamp_s = self._settings.base_frame, seconds_of(header.stamp)
        source = header.frame_id or base
        try:
            return self.transforms.lookup(base, source, stamp_s or None, _TRANSFORM_WAIT_S)
        except TransformError as error:
            raise PickError(PickCode.INVALID_GOAL, str(error)) from error
