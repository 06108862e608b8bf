"""Calls a running grounding node."""

from typing import Any

import rclpy
from rclpy.node import Node

from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.srv import Correct, Ground


def say(text: str, speaker: str, timeout_s: float) -> Any:
    """Give the robot an utterance, and return the `Grounding` message that comes of it.

    Raises:
        RefMemoryError: The node did not appear, or did not answer, within `timeout_s`.
    """
    return call(Ground, "ground", timeout_s, text=text, speaker=speaker).grounding


def correct(object_id: int, grounding_id: int, timeout_s: float) -> str:
    """Tell the robot which object a command meant, and return its words.

    A `grounding_id` of 0 means the latest command.

    Raises:
        RefMemoryError: It refused, or did not appear or answer within `timeout_s`.
    """
    response = call(Correct, "correct", timeout_s, object_id=object_id, grounding_id=grounding_id)
    if not response.success:
        raise RefMemoryError(response.message)
    return str(response.message)


def call(service: Any, name: str, timeout_s: float, **fields: object) -> Any:
    """Call a service of this type and name with a request of these fields, and give the response.

    rclpy must be running.

    Raises:
        RefMemoryError: The service did not appear, or did not answer, within `timeout_s`.
    """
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
