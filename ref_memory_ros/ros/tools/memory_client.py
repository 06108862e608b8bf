"""Calls a running robot's `forget`, `merge` and `reset_memory`."""

from typing import Any

from std_srvs.srv import Trigger

from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.processes import ros_arguments
from ref_memory_ros.ros.tools.grounding_client import call
from ref_memory_ros.srv import Forget, Merge

_SERVICES = {
    "forget": (Forget, "forget"),
    "merge": (Merge, "merge"),
    "reset": (Trigger, "reset_memory"),
}


def edit(name: str, namespace: str, timeout_s: float, **fields: Any) -> str:
    """Have the robot in a namespace edit its memory, and return its words.

    Args:
        name: "forget", "merge" or "reset".
        namespace: The robot's ROS namespace.
        timeout_s: How long to wait for the service, and again for its answer.
        fields: The fields of the service's request.

    Raises:
        RefMemoryError: It refused, or did not answer.
    """
    with ros_context(ros_arguments(namespace)):
        response = call(*_SERVICES[name], timeout_s, **fields)
    if not response.success:
        raise RefMemoryError(response.message)
    return str(response.message)
