"""Real nodes on the test's own executor, so that a test can reach into the world behind them."""

from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import replace
from functools import cache
from unittest.mock import patch

from rclpy.action import ActionClient
from rendering import render
from ros_tools import Probe, new_namespace
from scenes import TABLE
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from ref_memory_ros.action import Pick, Place
from ref_memory_ros.core.pictures import to_jpeg
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.models.loader import Models
from ref_memory_ros.msg import Tracks
from ref_memory_ros.perception.pipeline import Perceiver
from ref_memory_ros.ros.bringup import sandbox
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.processes import ros_arguments
from ref_memory_ros.ros.common.topics import PREVIEW
from ref_memory_ros.ros.common.track_messages import TrackWriter

THREADS = 1
"""Models are loaded once a process for each number of threads."""


def new_perceiver(**values):
    settings = Settings(threads=THREADS, **values)
    return Perceiver(settings, Models(settings))


@cache
def _table_tracks():
    view = render(TABLE)
    frame = replace(view.frame, target_from_camera=view.world_from_camera)
    tracked = new_perceiver().perceive(frame)
    preview = CompressedImage(format="jpeg", data=to_jpeg(frame.rgb, 640))
    return TrackWriter().message(tracked, Header(frame_id="base")), preview


class Host(Probe):
    def __init__(self, namespace, closing):
        super().__init__(namespace)
        self._closing = closing
        self.stages = []
        self._clients = {}

    def start(self, kind):
        node = kind()
        self._executor.add_node(node)
        self._closing.callback(node.destroy_node)
        self._closing.callback(node.close)
        node.start()
        return node

    def show_table(self):
        """Stand in for the perception node, by publishing `self.tracks` again and again."""
        self.tracks, preview = map(copy, _table_tracks())
        self.node.create_timer(0.2, lambda: self.publisher(Tracks, "tracks").publish(self.tracks))
        self.node.create_timer(
            0.2, lambda: self.publisher(CompressedImage, PREVIEW).publish(preview)
        )
        return self.next("objects", lambda m: len(m.objects) == 3)

    def send_goal(self, kind=Pick, **fields):
        if kind not in self._clients:
            self._clients[kind] = ActionClient(self.node, kind, kind.__name__.lower())
        self.until(self._clients[kind].server_is_ready)
        sent = self._clients[kind].send_goal_async(
            kind.Goal(**fields), lambda message: self.stages.append(message.feedback.stage)
        )
        self.until(sent.done)
        return sent.result()

    def result_of(self, handle):
        ended = handle.get_result_async()
        self.until(ended.done)
        self.status = ended.result().status
        return ended.result().result

    def pick(self, **fields):
        return self.result_of(self.send_goal(**fields))

    def place(self, **fields):
        return self.result_of(self.send_goal(Place, **fields))


@contextmanager
def hosted(remappings=(), **parameters):
    """Its nodes get the demo's parameters, and these. With None, one has its default."""
    namespace = new_namespace()
    simulated = sandbox.simulated_parameters(parameters.get("robot", "baxter"))
    parameters = simulated | {"threads": THREADS} | parameters
    parameters = {name: value for name, value in parameters.items() if value is not None}
    remappings = [*sandbox.simulated_remappings(), *remappings]
    with (
        ros_context(ros_arguments(namespace, None, parameters, remappings)),
        # It would lower the priority of every later test.
        patch("ref_memory_ros.ros.nodes.perception.node._give_way"),
        ExitStack() as closing,
        Host(namespace, closing) as host,
    ):
        yield host
