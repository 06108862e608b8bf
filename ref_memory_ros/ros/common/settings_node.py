"""What every node has: the settings as ROS parameters, and warnings that do not flood."""

import math
import time
from collections.abc import Iterable

from pydantic import BaseModel
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from ref_memory_ros.core.settings.nodes import NodeSettings
from ref_memory_ros.core.settings.session import parse_settings
from ref_memory_ros.ros.common.topics import OPTION

_WARN_EVERY_S, _REPEAT_EVERY_S = 5.0, 30.0
_OWNED_BY_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides.")


class SettingsNode(Node):
    def __init__(self, name: str, groups: Iterable[type[BaseModel]]) -> None:
        """Checks every parameter it is given, and declares those of `groups`, read-only."""
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self._warned: dict[str, tuple[str, float]] = {}
        given = {
            key: parameter.value
            for key, parameter in self.get_parameters_by_prefix("").items()
            if not key.startswith(_OWNED_BY_ROS)
        }
        options_last = sorted(given, key=lambda key: key.startswith(OPTION))
        chosen = {key.removeprefix(OPTION): given[key] for key in options_last}
        self.settings = parse_settings(NodeSettings, chosen)
        for key in given:
            self.undeclare_parameter(key)
        for group in groups:
            for key, field in group.model_fields.items():
                descriptor = ParameterDescriptor(description=field.description, read_only=True)
                value = getattr(self.settings, key)
                value = list(value) if isinstance(value, tuple) else value
                self.declare_parameter(key, value, descriptor, ignore_override=True)

    def warn(self, subject: str, text: str) -> None:
        """Log a warning: one on a subject every few seconds, and the same one less often."""
        said, said_s = self._warned.get(subject, ("", -math.inf))
        if time.monotonic() - said_s >= (_REPEAT_EVERY_S if text == said else _WARN_EVERY_S):
            self._warned[subject] = text, time.monotonic()
            self.get_logger().warning(text)

    def start(self) -> None:
        """Called once the node is on its executor."""

    def close(self) -> None:
        """Called once the node has stopped spinning."""
