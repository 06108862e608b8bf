"""Hands on the lines of the `say` topic."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import String

from ref_memory_ros.core.text import clean_start


def subscribe_to_say(node: Node, take: Callable[[str], object]) -> None:
    """Have the executor of `node` call `take` with each line, cleaned."""
    node.create_subscription(String, "say", lambda message: take(clean_start(message.data)), 10)


@contextmanager
def following_say(take: Callable[[str], object]) -> Iterator[None]:
    """Call `take` with each line from a thread of its own, while the `with` block runs.

    It is for a program that spins no node. rclpy must be running.
    """
    node, executor = (
        Node("ref_memory_echo", start_parameter_services=False),
        SingleThreadedExecutor(),
    )
    subscribe_to_say(node, take)
    executor.add_node(node)
    is_over = threading.Event()

    def spin() -> None:
        with suppress(ExternalShutdownException):
            while node.context.ok() and not is_over.is_set():
                executor.spin_once(timeout_sec=0.2)

    thread = threading.Thread(target=spin, name="say", daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
        node.destroy_node()
