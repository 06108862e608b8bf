"""A camera, a person and a listener for the ROS tests, and nodes in processes of their own."""

import signal
import subprocess
import sys
import time
import uuid
from collections import defaultdict

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped, PoseStamped, TransformStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rendering import render
from scenes import BLUE_BOX, GREEN_CAN, TABLE
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage

from ref_memory_ros.msg import Grounding, Objects, Tracks
from ref_memory_ros.ros.common.conversions import camera_messages, xyz

PATIENCE_S = 240
"""Only a test that is about to fail waits this long."""


def new_namespace():
    return f"/test_{uuid.uuid4().hex[:8]}"


class Process:
    def __init__(self, log, module, *arguments, on=()):
        """`on` goes before the command, to run it elsewhere."""
        self._log = log
        with log.open("w") as file:
            command = [*on, sys.executable, "-m", module, *map(str, arguments)]
            self.child = subprocess.Popen(command, stdout=file, stderr=subprocess.STDOUT)

    @property
    def output(self):
        return self._log.read_text()

    def end(self, number=signal.SIGINT):
        self.child.send_signal(number)
        return self.child.wait(PATIENCE_S)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.end(signal.SIGTERM)
        print(self.output)


class Probe:
    """Its camera is best-effort, as many drivers are. `alter` may spoil each frame's messages."""

    def __init__(self, namespace):
        self.node = rclpy.create_node("probe", namespace=namespace)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self.heard = defaultdict(list)
        self._publishers, self._greeted = {}, set()
        self.view = None
        self.alter = lambda colour, depth, info: (colour, depth, info)
        for kind, topic in (
            (Tracks, "tracks"),
            (Objects, "objects"),
            (Grounding, "grounding"),
            (PoseStamped, "target_pose"),
            (String, "say"),
            (DiagnosticArray, "/diagnostics"),
        ):
            self.listen(kind, topic)
        for kind, topic in (
            (Image, "depth/image_raw"),
            (CameraInfo, "color/camera_info"),
            (Image, "color/image_raw"),
        ):
            self.publisher(kind, topic, qos_profile_sensor_data)
        self.node.create_timer(0.2, self.film)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._executor.shutdown()
        self.node.destroy_node()

    def join(self, name):
        """A bare node on the same executor."""
        node = rclpy.create_node(name, namespace=self.node.get_namespace())
        self._executor.add_node(node)
        return node

    def listen(self, kind, topic):
        self.node.create_subscription(kind, topic, lambda m: self.heard[topic].append(m), 50)

    def publisher(self, kind, topic, qos=10):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(kind, topic, qos)
        return self._publishers[topic]

    def film(self):
        if self.view:
            header = Header(stamp=self.node.get_clock().now().to_msg(), frame_id="camera")
            colour, depth, info = self.alter(*camera_messages(self.view.frame, header))
            for topic, message in (
                ("color/camera_info", info),
                ("depth/image_raw", depth),
                ("color/image_raw" + "/compressed" * hasattr(colour, "format"), colour),
            ):
                if message:
                    self.publisher(type(message), topic, qos_profile_sensor_data).publish(message)

    def link(self, parent, child, matrix, stamp=None):
        link = TransformStamped(header=Header(frame_id=parent), child_frame_id=child)
        shift, turn = link.transform.translation, link.transform.rotation
        shift.x, shift.y, shift.z = matrix[:3, 3].tolist()
        turn.x, turn.y, turn.z, turn.w = Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist()
        if stamp:
            link.header.stamp = stamp
            publisher = self.publisher(TFMessage, "/tf")
        else:
            latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            publisher = self.publisher(TFMessage, "/tf_static", latched)
        publisher.publish(TFMessage(transforms=[link]))

    def until(self, condition):
        deadline_s = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            assert time.monotonic() < deadline_s, "what the test waits for never happened"
            self._executor.spin_once(0.05)
        return result

    def next(self, topic, condition=lambda _: True):
        """The first message from now on that meets the condition."""
        start = len(self.heard[topic])
        return self.until(lambda: next(filter(condition, self.heard[topic][start:]), None))

    def send(self, topic, message):
        publisher = self.publisher(type(message), topic)
        self.until(publisher.get_subscription_count)
        listeners = self.node.get_subscriptions_info_by_topic(publisher.topic_name)
        gids = {bytes(each.endpoint_gid) for each in listeners}
        if not gids or gids - self._greeted:
            # Discovery has two sides, and a new listener's may be a moment behind.
            settled_s = time.monotonic() + 0.5
            self.until(lambda: time.monotonic() > settled_s)
            self._greeted |= gids
        publisher.publish(message)

    def click(self, frame_id, point):
        click = PointStamped(header=Header(frame_id=frame_id))
        click.point.x, click.point.y, click.point.z = map(float, point)
        self.send("/clicked_point", click)

    def call(self, service, name, **fields):
        client = self.node.create_client(service, name)
        self.until(client.service_is_ready)
        future = client.call_async(service.Request(**fields))
        self.until(future.done)
        self.node.destroy_client(client)
        return future.result()

    def change(self, node, *labels):
        """Whether each lifecycle transition in turn succeeds."""
        return all(
            self.call(
                ChangeState, f"{node}/change_state", transition=Transition(label=each)
            ).success
            for each in labels
        )

    def diagnosed(self, node, words):
        """The node's next status that says these words."""
        name = self.node.resolve_topic_name(node)

        def says_so(message):
            return message.status[0].name == name and words in message.status[0].message

        return self.next("/diagnostics", says_so).status[0]

    def film_table(self):
        """Film three objects, with `base` in the middle of the table."""
        self.view = render(TABLE)
        self.link("base", "camera", self.view.world_from_camera)

    def show_table(self):
        """`film_table`, and wait until the objects are seen."""
        self.film_table()
        return self.next("objects", lambda m: sum(each.solid.valid for each in m.objects) == 3)


def is_at(pose, shape):
    return np.linalg.norm(xyz(pose.position) - shape.center) < 0.015


def correct_once_and_restart(probe, restart):
    """Frames in, command, pose, click, new pose, restart, same command, corrected object."""
    command = String(data="Pick up the blue box, please!")
    before = probe.show_table()
    probe.send("command", command)
    target = probe.next("target_pose")
    assert target.header.frame_id == "base"
    assert is_at(target.pose, BLUE_BOX)

    # RViz clicks in its own fixed frame, here one metre under the table.
    floor_from_base = np.eye(4)
    floor_from_base[2, 3] = 1.0
    probe.link("floor", "base", floor_from_base)
    probe.click("floor", np.add(GREEN_CAN.center, (0, 0, 1.05)))
    assert is_at(probe.next("target_pose").pose, GREEN_CAN)
    can_id = next(each.id for each in before.objects if is_at(each.solid.pose, GREEN_CAN))

    restart()
    restarted_s = probe.node.get_clock().now().to_msg().sec
    after = probe.next("objects", lambda m: m.objects and m.header.stamp.sec > restarted_s)
    assert {each.id: each.names for each in after.objects if each.names} == {
        can_id: ["the blue box"]
    }
    probe.send("command", command)
    assert is_at(probe.next("target_pose").pose, GREEN_CAN)
