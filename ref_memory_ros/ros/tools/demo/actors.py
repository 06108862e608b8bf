"""The people of the demo: they speak and click on ROS topics, and see the simulated room."""

import time
from collections.abc import Callable, Sequence
from subprocess import Popen
from typing import TypeVar

import numpy as np
from geometry_msgs.msg import Point, PointStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header, String

from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.io.image_messages import decode_colour, stamp_s_of
from ref_memory_ros.msg import Grounding, Objects, Utterance
from ref_memory_ros.ros.common.conversions import xyz
from ref_memory_ros.ros.common.topics import CLICKS, COLOR, OBJECTS
from ref_memory_ros.ros.nodes.simulator.node import SimulatorNode
from ref_memory_ros.ros.robots.baxter_names import BASE_FRAME
from ref_memory_ros.viz.demo_film import Film

T = TypeVar("T")
_PATIENCE_S = 900.0
_NEAR_M = 0.04
_SHOT_EVERY_S = 0.6
_STILL = ("idle", "holding")


class Actors:
    """Plays the people beside a simulator node, and films what happens.

    That node runs in this process, so that what truly happens can be checked. Items go by their
    names in its world. A method that waits raises RefMemoryError if a node ends or 15 minutes pass.

    Args:
        tell: Prints a line of the story.

    Attributes:
        simulator: The simulator node, which runs only while a method waits.
        world: Its world.
        film: The shots so far.
        watched: Processes that must not end while it waits.
    """

    def __init__(self, tell: Callable[[str], None]) -> None:
        self.simulator = SimulatorNode()
        self.world, self.film = self.simulator.world, Film()
        self.watched: list[Popen[bytes]] = []
        self._tell = tell
        self._lines: list[str] = []
        self._said: list[str] = []
        self._groundings: list[Grounding] = []
        self._objects, self._view = Objects(), Image()
        self._arm, self._shot_s = "idle", 0.0
        self._turn_lines = 0
        self._node = node = Node("people")
        self._utterance = node.create_publisher(Utterance, "utterance", 10)
        self._click = node.create_publisher(PointStamped, CLICKS, 10)
        node.create_subscription(Grounding, "grounding", self._on_grounding, 10)
        node.create_subscription(String, "say", self._on_say, 10)
        node.create_subscription(String, "arm_status", self._on_arm_status, 10)
        node.create_subscription(Objects, OBJECTS, self._on_objects, 1)
        node.create_subscription(Image, "debug_image", self._on_view, 1)
        self._executor = SingleThreadedExecutor()
        for each in (self.simulator, node):
            self._executor.add_node(each)

    def close(self) -> None:
        """Shut down the simulator and the people's node."""
        self._executor.shutdown()
        self.simulator.close()
        for node in (self.simulator, self._node):
            node.destroy_node()

    def narrate(self, line: str) -> None:
        """Print a line of the story, and keep it for the film's captions."""
        self._tell(line)
        self._lines.append(line)

    def shoot(self, duration_s: float = 2.5) -> None:
        """Add the room and the robot's view to the film, to be shown for `duration_s`."""
        self._shot_s = self.world.time_s
        if self._view.data:
            room = self.world.spectator_picture()
            self.film.add(room, decode_colour(self._view), self._lines, duration_s)

    def look(self, names: Sequence[str]) -> None:
        """Wait until the robot is all there and has seen these items in a new frame."""
        start_s = self.world.time_s

        def is_up() -> bool:
            # Each node makes its own of these once it has loaded.
            node = self._node
            has_eyes = node.count_subscribers(f"/{COLOR}") and node.count_services("/ground")
            return bool(has_eyes and node.count_publishers("/arm_status"))

        def has_seen() -> bool:
            is_new = min(stamp_s_of(self._objects), stamp_s_of(self._view)) > start_s
            is_heard = self._utterance.get_subscription_count()
            return bool(is_new and is_heard and all(map(self.id_of, names)))

        self.simulator.ticker.cancel()  # Loading the models needs the processor more.
        self._until(is_up, "the nodes to start")
        self.simulator.ticker.reset()
        self._until(has_seen, f"the robot to see {', '.join(names)}")

    def id_of(self, name: str) -> int:
        """Give the robot's ID for what stands where this item truly is, or 0 if it sees none."""
        center_m = self.world.center_m(name)
        near = (
            each.id
            for each in self._objects.objects
            if each.solid.valid
            and np.linalg.norm(xyz(each.solid.pose.position) - center_m) < _NEAR_M
        )
        return next(near, 0)

    def say(self, speaker: str, text: str) -> Grounding:
        """Have a person say something, and wait for the robot's answer."""
        self.narrate(f"{speaker}: {text}")
        return self._turn(lambda: self._utterance.publish(Utterance(speaker=speaker, text=text)))

    def click(self, name: str) -> Grounding:
        """Click the middle of an item, as in RViz, and wait for the robot's answer."""
        x, y, z = self.world.center_m(name).tolist()
        click = PointStamped(header=Header(frame_id=BASE_FRAME), point=Point(x=x, y=y, z=z))
        return self._turn(lambda: self._click.publish(click))

    def watch_arm(self) -> None:
        """Film the arm until the robot reports on it."""
        count = self._turn_lines

        def has_reported() -> bool:
            if self._arm not in _STILL and self.world.time_s - self._shot_s >= _SHOT_EVERY_S:
                self.shoot(_SHOT_EVERY_S / 2)
            return len(self._said) > count and self._arm in _STILL

        self._until(has_reported, "the arm")

    def _turn(self, send: Callable[[], None]) -> Grounding:
        groundings, self._turn_lines = len(self._groundings), len(self._said) + 1
        send()
        self._until(lambda: len(self._said) >= self._turn_lines, "an answer")
        return self._until(lambda: self._groundings[groundings:], "a grounding")[0]

    def _until(self, condition: Callable[[], T], what: str) -> T:
        deadline_s = time.monotonic() + _PATIENCE_S
        while not (result := condition()):
            if any(child.poll() is not None for child in self.watched):
                raise RefMemoryError(f"A node ended while the demo waited for {what}.")
            if time.monotonic() > deadline_s:
                raise RefMemoryError(f"The demo waited {_PATIENCE_S:.0f} s for {what}.")
            self._executor.spin_once(0.1)
        return result

    def _on_grounding(self, grounding: Grounding) -> None:
        self._groundings.append(grounding)

    def _on_say(self, words: String) -> None:
        self._said.append(words.data)
        self.narrate(f"Robot: {words.data}")

    def _on_arm_status(self, status: String) -> None:
        self._arm = status.data

    def _on_objects(self, objects: Objects) -> None:
        self._objects = objects

    def _on_view(self, view: Image) -> None:
        self._view = view
