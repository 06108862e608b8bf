"""The simulated world as a robot and a camera: the robot's interfaces, RGB-D, tf and /clock."""

import time
from typing import Protocol

from geometry_msgs.msg import TransformStamped, Vector3
from rclpy.clock import Clock as WallClock
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.nodes import SimulatorNodeSettings
from ref_memory_ros.ros.common.camera_presets import OPTICAL_FRAME
from ref_memory_ros.ros.common.conversions import camera_messages, pose_message, time_message
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.common.topics import CAMERA_INFO, COLOR, DEPTH
from ref_memory_ros.ros.nodes.simulator.node_lag import NodeLag
from ref_memory_ros.ros.robots.baxter_names import BASE_FRAME
from ref_memory_ros.sim.demo_table import kitchen_items
from ref_memory_ros.sim.world import World

_TICK_S = 0.02
_WAITING_TICK_EVERY_S = 1.0
"""Time creeps on while it waits. The pick node takes a clock that stands still for a fault."""


class _Interfaces(Protocol):
    def publish(self, header: Header) -> None: ...

    def close(self) -> None: ...


class SimulatorNode(SettingsNode[SimulatorNodeSettings]):
    """The node that runs a `World`, and publishes its camera, its robot and its time.

    Simulated time never runs faster than real time, and falls behind on a slow computer. With
    `wait_for_nodes` it all but stops while the perception or pick node is behind.

    Attributes:
        world: For a script in this process, on the executor's thread.
        ticker: The timer that steps the world. While it is cancelled, time stands still.
        reporting: While False the robot's state topics are silent, and no goal gets its result.
    """

    def __init__(self) -> None:
        super().__init__("simulator", SimulatorNodeSettings)
        settings = self.settings
        items = kitchen_items(settings.scans_folder, settings.scene_seed)
        self.world = World(
            items,
            settings.scene_seed,
            robot=settings.robot,
            side=settings.side,
            depth_noise_m=settings.depth_noise_m,
        )
        self.reporting = True
        self._next_frame_s = self._ticked_s = 0.0
        self._lag = NodeLag(self, 1 / settings.camera_rate_hz) if settings.wait_for_nodes else None
        self._robot = self._serve_robot()
        self._time = self.create_publisher(Clock, "/clock", 1)
        self._camera = [
            self.create_publisher(kind, topic, 1)
            for kind, topic in ((Image, COLOR), (Image, DEPTH), (CameraInfo, CAMERA_INFO))
        ]
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._tf = self.create_publisher(TFMessage, "/tf_static", latched)
        self._tf.publish(TFMessage(transforms=[self._camera_mount()]))
        self.create_service(Trigger, "shuffle", self._serve_shuffle)
        self.ticker = self.create_timer(_TICK_S, self._tick, clock=WallClock())
        self.get_logger().info(f"Ready, with {len(items)} objects on the table.")

    def close(self) -> None:
        """Stop serving the robot's actions, and free the world's renderer."""
        self._robot.close()
        self.world.close()

    def _serve_robot(self) -> _Interfaces:
        """Only the messages of the robot that is simulated need to be installed."""
        if self.settings.robot == "baxter":
            from ref_memory_ros.ros.robots.simulated_baxter import BaxterInterfaces

            return BaxterInterfaces(self, self.world.robot)
        from ref_memory_ros.ros.robots.simulated_control import ControlInterfaces

        world, topic = self.world, self.settings.gripper_states_topic
        return ControlInterfaces(self, world.controllers, world.settings, topic)

    def _tick(self) -> None:
        is_waiting = self._lag is not None and self._lag.is_behind(self.world.time_s)
        if is_waiting and time.monotonic() - self._ticked_s < _WAITING_TICK_EVERY_S:
            return
        self._ticked_s = time.monotonic()
        self.world.step(_TICK_S)
        stamp = time_message(self.world.time_s)
        self._time.publish(Clock(clock=stamp))
        if self.reporting:
            self._robot.publish(Header(stamp=stamp, frame_id=BASE_FRAME))
        # The frame that it waits for may have been lost.
        is_due = is_waiting or self.world.time_s >= self._next_frame_s
        if is_due and any(publisher.get_subscription_count() for publisher in self._camera):
            self._next_frame_s = self.world.time_s + 1 / self.settings.camera_rate_hz
            header = Header(stamp=stamp, frame_id=OPTICAL_FRAME)
            messages = camera_messages(self.world.frame(), header)
            for publisher, message in reversed(list(zip(self._camera, messages, strict=True))):
                publisher.publish(message)

    def _camera_mount(self) -> TransformStamped:
        matrix = self.world.view.base_from_camera
        mount = TransformStamped(header=Header(frame_id=BASE_FRAME), child_frame_id=OPTICAL_FRAME)
        x, y, z = matrix[:3, 3].tolist()
        mount.transform.translation = Vector3(x=x, y=y, z=z)
        mount.transform.rotation = pose_message(matrix[:3, 3], matrix[:3, :3]).orientation
        return mount

    def _serve_shuffle(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            self.world.shuffle()
            response.success = True
        except InputError as error:
            response.message = str(error)
        return response


NODE = SimulatorNode
