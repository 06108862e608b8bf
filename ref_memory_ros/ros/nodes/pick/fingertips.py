"""Publishes where the fingertips are, so that the gripper is not taken for an object."""

from concurrent.futures import Future, ThreadPoolExecutor

from geometry_msgs.msg import Point, PointStamped
from std_msgs.msg import Header

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.settings.nodes import PickNodeSettings
from ref_memory_ros.manipulation.outcome import PickError
from ref_memory_ros.manipulation.planning.robot_model import RobotModel
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.common.topics import FINGERTIPS
from ref_memory_ros.ros.robots.drivers import Driver

_PERIOD_S = 0.1


class Fingertips:
    """Has `node` publish `fingertips`, by forward kinematics, while the driver knows the joints.

    Attributes:
        fault: Why the robot's URDF cannot be used, or "".
    """

    def __init__(self, node: SettingsNode[PickNodeSettings], driver: Driver) -> None:
        self._node, self._driver = node, driver
        self._publisher = node.create_publisher(PointStamped, FINGERTIPS, 10)
        # Reading the meshes takes seconds, in which the executor must go on hearing the robot.
        self._loader = ThreadPoolExecutor(1)
        self._description, self.fault = "", ""
        self._model: Future[RobotModel] = Future()
        node.create_timer(_PERIOD_S, self._publish)

    def close(self) -> None:
        """Load no more."""
        self._loader.shutdown(wait=False)

    def _publish(self) -> None:
        settings = self._node.settings
        try:
            model, positions = self._loaded_model(), self._driver.positions()
        except PickError:
            return
        if model and all(name in positions for name in settings.joint_names):
            angles_rad = model.qpos(positions)[model.indices]
            x, y, z = model.tool_pose(angles_rad)[:3, 3].tolist()
            stamp = self._node.get_clock().now().to_msg()
            header = Header(stamp=stamp, frame_id=settings.base_frame)
            self._publisher.publish(PointStamped(header=header, point=Point(x=x, y=y, z=z)))

    def _loaded_model(self) -> RobotModel | None:
        """It is not the planner's, since a model serves one thread."""
        if (description := self._driver.arm.urdf()) and description != self._description:
            self._description, self.fault = description, ""
            self._model = self._loader.submit(RobotModel, description, self._node.settings)
        if self.fault or not self._model.done():
            return None
        try:
            return self._model.result()
        except ModelError as error:
            self.fault = str(error)
            return None
