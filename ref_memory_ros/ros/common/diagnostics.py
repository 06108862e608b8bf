"""Tells `/diagnostics` what a node is doing, and why not."""

import threading
from collections.abc import Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from std_msgs.msg import Header

from ref_memory_ros.ros.common.settings_node import SettingsNode

DIAGNOSTICS = "/diagnostics"
_ERRORS = frozenset({"setup", "images", "tracks", "memory", "names"})
"""With a fault on one of these subjects the robot cannot work. With any other, it works in part."""


class Diagnostics:
    """Keeps the faults of `node`, and publishes them as its status. Any thread may use it."""

    def __init__(self, node: SettingsNode[Any]) -> None:
        self._node = node
        self._faults: dict[str, str] = {}
        self._lock = threading.Lock()
        self._publisher = node.create_publisher(DiagnosticArray, DIAGNOSTICS, 10)

    def report(self, **faults: str) -> None:
        """Note and log the fault of each subject. It stands until it is reported as ""."""
        with self._lock:
            self._faults |= faults
        for subject, text in faults.items():
            if text:
                self._node.warn(subject, text)

    def clear(self) -> None:
        """Forget every fault."""
        with self._lock:
            self._faults.clear()

    def publish(self, idle: str, figures: Mapping[str, object]) -> None:
        """Publish one status with the standing faults.

        Args:
            idle: Why the node is not at work, or "" if it is.
            figures: Further values to show, by name.
        """
        with self._lock:
            faults = {subject: text for subject, text in self._faults.items() if text}
        message = " ".join(filter(None, [*faults.values(), idle]))
        level = DiagnosticStatus.WARN if message else DiagnosticStatus.OK
        status = DiagnosticStatus(
            level=level if _ERRORS.isdisjoint(faults) else DiagnosticStatus.ERROR,
            name=self._node.get_fully_qualified_name(),
            message=message or "Working.",
            hardware_id=self._node.get_namespace(),
            values=[
                KeyValue(key=key, value=str(each)) for key, each in {**figures, **faults}.items()
            ],
        )
        header = Header(stamp=self._node.get_clock().now().to_msg())
        self._publisher.publish(DiagnosticArray(header=header, status=[status]))
