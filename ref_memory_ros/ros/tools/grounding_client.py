"""Calls a running grounding node."""

from typing import Any

import rclpy
from rclpy.node import Node

from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.srv import Correct, Ground


def say(text: str, speaker: str, timeout_s: float) -> Any:
    """The Grounding that comes of an utterance."""
    return call(Ground, "ground", timeout_s, text=text, speaker=speaker).grounding


def correct(object_id: int, grounding_id: int, timeout_s: float) -> str:
    """The robot's words, which are raised if it refuses."""
    response = call(Correct, "correct", timeout_s, object_id=object_id, grounding_id=grounding_id)
    if not response.success:
        raise RefMemoryError(response.message)
    return str(response.message)


def call(service: Any, name: str, timeout_s: float, **fields: object) -> Any:
    node = Node("ref_memory_client")
    try:
        client = node.create_client(service, name)
        if client.wait_for_service(timeout_s):
            future = client.call_async(service.Request(**fields))
            rclpy.spin_until_future_complete(node, future, timeout_sec=timeout_s)
            if future.done():
                return future.result()
        raise RefMemoryError(
            f"{node.resolve_service_name(name)} did not answer in {timeout_s:g} s. "
            "Start the robot with `ref-memory run`, in the same namespace and ROS domain."
        )
    finally:
        node.destroy_node()
