"""Publishes the table and the objects in view on `collision_object`, for MoveIt 2."""

import time
from collections.abc import Sequence

import numpy as np
from moveit_msgs.msg import CollisionObject
from rclpy.node import Node
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import Header

from ref_memory_ros.core.types import Box3D, SeenObject
from ref_memory_ros.core.upright import upright_frame
from ref_memory_ros.ros.common.conversions import pose_message

_TABLE = "ref_memory_table"
_EVERY_S = 1.0
_QUEUED = 500
"""Each object is a message of its own, and a lost removal would never be made up for."""
_MARGIN_M, _THICKNESS_M = 0.15, 0.02
_SUNK_M = 0.005
"""The table's box ends this far under the things, so that one that is lifted is not in contact."""
_SAME_LEVEL_M = 0.02


class CollisionPublisher:
    """Keeps a planning scene up with the view, while anybody subscribes. It needs `moveit_msgs`."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(CollisionObject, "collision_object", _QUEUED)
        self._shown: set[str] = set()
        self._due_s = 0.0

    def show(self, in_view: Sequence[SeenObject], header: Header) -> None:
        """Remove what has gone and add what is new. The rest is renewed once a second."""
        if not self._publisher.get_subscription_count():
            return
        boxes = {f"ref_memory_object_{each.id}": each.solid for each in in_view if each.solid}
        if self._shown == set(boxes) and time.monotonic() < self._due_s:
            return
        for name in self._shown - set(boxes):
            gone = CollisionObject(header=header, id=name, operation=CollisionObject.REMOVE)
            self._publisher.publish(gone)
        self._shown, self._due_s = set(boxes), time.monotonic() + _EVERY_S
        if boxes:  # With nothing on it, the table stays as it was last seen.
            boxes[_TABLE] = _table_under(list(boxes.values()))
        for name, box in boxes.items():
            self._publisher.publish(_added(name, box, header))


def _table_under(solids: Sequence[Box3D]) -> Box3D:
    """A slab under the lowest things, that reaches a little past them all."""
    up = solids[0].rotation[:, 2]
    # Its sides follow the frame's axes, and not those of a thing that someone may turn.
    side = np.eye(3)[int(abs(up[0]) > 0.9)]
    x = (side - (side @ up) * up) / np.sqrt(1 - (side @ up) ** 2)
    upright = upright_frame(np.column_stack([x, np.cross(up, x), up]))
    level = [each.transformed(upright) for each in solids]
    centres_m = np.array([each.center_m for each in level])
    halves_m = np.array([np.abs(each.rotation) @ each.size_m / 2 for each in level])
    bottoms_m = (centres_m - halves_m)[:, 2]
    top_m = np.median(bottoms_m[bottoms_m < bottoms_m.min() + _SAME_LEVEL_M]) - _SUNK_M
    low_m = (centres_m - halves_m).min(axis=0) - _MARGIN_M
    high_m = (centres_m + halves_m).max(axis=0) + _MARGIN_M
    low_m[2], high_m[2] = top_m - _THICKNESS_M, top_m
    return Box3D((low_m + high_m) / 2, high_m - low_m).transformed(upright.T)


def _added(name: str, box: Box3D, header: Header) -> CollisionObject:
    shape = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=box.size_m.clip(0.001).tolist())
    return CollisionObject(
        header=header,
        id=name,
        pose=pose_message(box.center_m, box.rotation),
        primitives=[shape],
        primitive_poses=[pose_message(np.zeros(3), np.eye(3))],
        operation=CollisionObject.ADD,
    )
