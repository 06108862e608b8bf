"""Publishes `grasp_width` and `grasp_pose`, for a program that plans the arm's path itself."""

import threading
from collections.abc import Sequence
from concurrent import futures

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Float64, Header

from ref_memory_ros.core.settings.nodes import GroundingNodeSettings
from ref_memory_ros.core.types import Box3D, SeenObject
from ref_memory_ros.core.upright import upright_frame
from ref_memory_ros.manipulation.grasp import choose_grasp
from ref_memory_ros.manipulation.outcome import PickError
from ref_memory_ros.ros.common.conversions import pose_message
from ref_memory_ros.ros.common.lifecycle_node import ManagedNode


class GraspPublisher:
    """Chooses grasps for `node` on a thread of its own, so that no command or stop waits."""

    def __init__(self, node: ManagedNode[GroundingNodeSettings]) -> None:
        self._node, self._thread = node, futures.ThreadPoolExecutor(1)
        self._width = node.create_publisher(Float64, "grasp_width", 10)
        self._pose = node.create_publisher(PoseStamped, "grasp_pose", 10)
        self._lock, self._wanted = threading.Lock(), 0

    def cancel(self) -> None:
        """Keep any grasp that is being chosen from being published."""
        with self._lock:
            self._wanted += 1

    def publish_soon(
        self, target: SeenObject, in_view: Sequence[SeenObject], header: Header
    ) -> None:
        """Begin to choose a grasp in place of any earlier one, if anybody subscribes."""
        self.cancel()
        is_heard = self._pose.get_subscription_count() or self._width.get_subscription_count()
        if is_heard and target.solid:
            others = [each.solid for each in in_view if each.solid and each.id != target.id]
            self._thread.submit(self._publish, target.solid, others, header, self._wanted)

    def _publish(self, target: Box3D, others: Sequence[Box3D], header: Header, turn: int) -> None:
        if turn != self._wanted:
            return
        upright = upright_frame(target.rotation)
        neighbours = [each.transformed(upright) for each in others]
        try:
            grasp = choose_grasp(target.transformed(upright), neighbours, self._node.settings)
        except PickError as error:
            self._node.get_logger().warning(f"There is no grasp for the target. {error}")
            return
        pose = upright.T @ grasp.pose
        message = PoseStamped(header=header, pose=pose_message(pose[:3, 3], pose[:3, :3]))
        with self._lock:
            if turn == self._wanted:
                self._width.publish(Float64(data=float(grasp.width_m)))
                self._pose.publish(message)
