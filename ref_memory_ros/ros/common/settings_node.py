"""What every node has: the settings as ROS parameters, and warnings that do not flood."""

import math
import time
from typing import Generic

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from ref_memory_ros.core.settings.base import GroupT
from ref_memory_ros.ros.common.parameter_names import is_owned_by_ros
from ref_memory_ros.ros.common.parameters import own_settings

_WARN_EVERY_S, _REPEAT_EVERY_S = 5.0, 30.0


class SettingsNode(Node, Generic[GroupT]):
    """A node that checks its own settings, and declares them as read-only ROS parameters.

    It passes over the settings of other nodes, so that one parameter file serves all.

    Args:
        name: The node's name.
        kind: The model of its settings.
        ros_arguments: ROS command-line arguments for this node alone.

    Attributes:
        settings: The checked values.

    Raises:
        SettingsError: One of its own has a bad value, or a name is no setting of any node.
    """

    def __init__(
        self, name: str, kind: type[GroupT], ros_arguments: list[str] | None = None
    ) -> None:
        super().__init__(
            name, cli_args=ros_arguments, automatically_declare_parameters_from_overrides=True
        )
        self._warned: dict[str, tuple[str, float]] = {}
        given = {
            key: parameter.value
            for key, parameter in self.get_parameters_by_prefix("").items()
            if not is_owned_by_ros(key)
        }
        self.settings: GroupT = own_settings(kind, given)
        for key in given:
            self.undeclare_parameter(key)
        for key, field in kind.model_fields.items():
            descriptor = ParameterDescriptor(description=field.description, read_only=True)
            value = getattr(self.settings, key)
            value = list(value) if isinstance(value, tuple) else value
            self.declare_parameter(key, value, descriptor, ignore_override=True)

    def warn(self, subject: str, text: str) -> None:
        """Log a warning: at most one in 5 s on a subject, and the same text once in 30 s."""
        said, said_s = self._warned.get(subject, ("", -math.inf))
        if time.monotonic() - said_s >= (_REPEAT_EVERY_S if text == said else _WARN_EVERY_S):
            self._warned[subject] = text, time.monotonic()
            self.get_logger().warning(text)

    def start(self) -> None:
        """Begin any work of the node's own. It is called once the node is on its executor."""

    def close(self) -> None:
        """End that work and free what it holds. It is called once the node has stopped spinning."""
