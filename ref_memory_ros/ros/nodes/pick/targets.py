"""Turns a pick goal, and the newest `objects`, into what the pick sequence looks at."""

import numpy as np
from std_msgs.msg import Header

from ref_memory_ros.action import Pick
from ref_memory_ros.core.errors import TransformError
from ref_memory_ros.core.types import Box3D, Floats
from ref_memory_ros.io.image_messages import stamp_s_of
from ref_memory_ros.manipulation.arm import Clock
from ref_memory_ros.manipulation.outcome import PickCode, PickError
from ref_memory_ros.manipulation.sighting import Look, Sighting
from ref_memory_ros.msg import Objects
from ref_memory_ros.ros.common.conversions import pose_matrix, solid_from, xyz, xyzw
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.common.topics import BASE_FRAME
from ref_memory_ros.ros.common.transforms import Transforms

_TRANSFORM_WAIT_S = 0.3
_LARGEST_M = 1.0


class Targets:
    def __init__(self, node: SettingsNode, clock: Clock) -> None:
        self._settings, self._clock = node.settings, clock
        self._transforms = Transforms(node)
        self._objects = Objects()
        self._target_id = 0
        node.create_subscription(Objects, "objects", self._on_objects, 1)

    def look_for(self, goal: Pick.Goal) -> Look:
        """Raises PickError if the goal names nothing. Call it off the executor's thread."""
        if goal.object_id:
            return lambda: self._sighting(goal.object_id)
        box = self._box(goal)
        if box.size_m.any():
            return self._look_at_box(box, stamp_s_of(goal.pose) or self._clock.now_s())
        near = [
            (solid.distance_m(box.center_m), np.linalg.norm(solid.center_m - box.center_m), each)
            for each, solid in self._solids(self._objects).items()
        ]
        if not near or min(near)[0] > self._settings.click_radius_m:
            raise PickError(PickCode.OBJECT_GONE, "No object is seen at that pose.")
        return lambda: self._sighting(min(near)[2])

    def survey(self) -> tuple[list[Box3D], float] | None:
        """What is in view besides the last target. None if `objects` has never come."""
        objects = self._objects
        others = [solid for key, solid in self._solids(objects).items() if key != self._target_id]
        return (others, stamp_s_of(objects)) if stamp_s_of(objects) else None

    def _on_objects(self, objects: Objects) -> None:
        self._objects = objects

    def _sighting(self, object_id: int) -> Sighting | None:
        objects, self._target_id = self._objects, object_id
        solids = self._solids(objects)
        target = solids.pop(object_id, None)
        return Sighting(target, list(solids.values()), stamp_s_of(objects)) if target else None

    def _look_at_box(self, box: Box3D, stamp_s: float) -> Look:
        """The goal's stamp is checked once. After that the box is trusted: nothing can see it."""
        stamps_s = iter([stamp_s])

        def look() -> Sighting:
            self._target_id = 0
            solids = self._solids(self._objects).values()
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

    def _solids(self, objects: Objects) -> dict[int, Box3D]:
        solids = {each.id: solid for each in objects.objects if (solid := solid_from(each.solid))}
        matrix = self._base_from(objects.header) if solids else np.eye(4)
        return {each: solid.transformed(matrix) for each, solid in solids.items()}

    def _base_from(self, header: Header) -> Floats:
        stamp_s = header.stamp.sec + header.stamp.nanosec / 1e9
        source = header.frame_id or BASE_FRAME
        try:
            return self._transforms.lookup(BASE_FRAME, source, stamp_s or None, _TRANSFORM_WAIT_S)
        except TransformError as error:
            raise PickError(PickCode.INVALID_GOAL, str(error)) from error
