"""A running robot, as the experimenter of a study commands it over ROS."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from sensor_msgs.msg import CompressedImage
from std_srvs.srv import Trigger

from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.core.settings.study import Trial
from ref_memory_ros.memory.study_log import LoggedObject
from ref_memory_ros.msg import Objects
from ref_memory_ros.ros.common.topics import OBJECTS, PREVIEW
from ref_memory_ros.srv import Correct, Forget, Ground
from ref_memory_ros.study.robot import Status

_SERVICES = {
    "study/status": Trigger,
    "study/start_trial": SetParametersAtomically,
    "study/mark": Correct,
    "study/override": Correct,
    "study/override_destination": Correct,
    "study/announce": Ground,
    "forget": Forget,
    "stop": Trigger,
    "halt": Trigger,
}
_ANSWER_S, _STATUS_S, _STOP_S = 60.0, 3.0, 0.7
_FRESH_S = 5.0
"""A picture or a view that is older than this is not shown."""


class RosRobot:
    """The `LiveRobot` in the namespace of `node`, which must be spinning. Any thread may use it."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._clients = {name: node.create_client(kind, name) for name, kind in _SERVICES.items()}
        self._heard: dict[str, tuple[Any, float]] = {}
        for kind, topic in ((Objects, OBJECTS), (CompressedImage, PREVIEW)):
            node.create_subscription(kind, topic, self._keeper(topic), 1)

    def wait(self, timeout_s: float) -> None:
        """Wait until the robot has loaded its models, or raise after about `timeout_s`."""
        deadline_s = time.monotonic() + timeout_s
        # The node serves `ground` once it is ready. An answer may be lost until it has found us.
        ready = self._node.create_client(Ground, "ground")
        while not (ready.wait_for_service(_STATUS_S) and self._answers()):
            if time.monotonic() > deadline_s:
                raise RefMemoryError(
                    f"No robot answered in {timeout_s:g} s. Start it with `ref-memory run`, in the "
                    "same namespace and ROS domain."
                )

    def status(self) -> Status:
        """Where the robot's log is, and which trial is under way."""
        status = json.loads(self._ask("study/status", _STATUS_S))
        return Status(Path(status["log"]), status["trial"] and Trial(**status["trial"]))

    def start_trial(self, trial: Trial | None, reset: bool = False) -> None:
        """Begin a trial or, with None, leave the study. With `reset`, erase the memory first."""
        fields = (trial.model_dump() if trial else {}) | {"reset": reset}
        given = [Parameter(name, value=value).to_parameter_msg() for name, value in fields.items()]
        result = self._call("study/start_trial", _ANSWER_S, parameters=given).result
        if not result.successful:
            raise RefMemoryError(result.reason)

    def mark(self, object_id: int | None) -> None:
        """Log which object is intended, or with None that the robot does not see it."""
        self._ask("study/mark", _ANSWER_S, object_id=object_id or 0)

    def override(self, object_id: int, as_destination: bool = False) -> None:
        """Have the robot take this object, or put the thing of the request on, in or by it."""
        name = "study/override_destination" if as_destination else "study/override"
        self._ask(name, _ANSWER_S, object_id=object_id)

    def announce(self, words: str) -> None:
        """Have the robot say these words."""
        grounding = self._call("study/announce", _ANSWER_S, text=words).grounding
        if not grounding.intent:
            raise RefMemoryError(grounding.say)

    def withdraw(self, participant: str) -> None:
        """Erase all of a participant's from the memory and the logs."""
        self._ask("forget", _ANSWER_S, speaker=participant)

    def in_view(self) -> list[LoggedObject]:
        """The objects in view, each with the detector's class or its newest name as its looks."""
        view = self._fresh(OBJECTS) or Objects()
        size = [max(view.width, 1), max(view.height, 1)] * 2
        return [
            LoggedObject(
                each.id,
                each.names[0] if each.names else each.label,
                tuple(np.nan_to_num(each.box / size).clip(0, 1).tolist()),
            )
            for each in view.objects
        ]

    def picture_jpeg(self) -> bytes:
        """The newest camera picture, or no bytes if the camera is silent."""
        return bytes((self._fresh(PREVIEW) or CompressedImage()).data)

    def stop(self) -> None:
        """Halt the arm, directly as well as through the grounding node."""
        if self._clients["halt"].service_is_ready():
            self._clients["halt"].call_async(Trigger.Request())
        try:
            self._ask("stop", _STOP_S)
        except RefMemoryError as error:
            raise RefMemoryError(
                f"The stop was not confirmed. Use the robot's emergency stop. {error}"
            ) from error

    def _answers(self) -> bool:
        try:
            self._clients["study/status"].wait_for_service(_STATUS_S)
            return self._call("study/status", _STATUS_S) is not None
        except RefMemoryError:
            return False

    def _keeper(self, topic: str) -> Any:
        return lambda message: self._heard.update({topic: (message, time.monotonic())})

    def _fresh(self, topic: str) -> Any:
        message, heard_s = self._heard.get(topic, (None, 0.0))
        return message if time.monotonic() - heard_s <= _FRESH_S else None

    def _ask(self, name: str, timeout_s: float, **fields: object) -> str:
        response = self._call(name, timeout_s, **fields)
        if not response.success:
            raise RefMemoryError(response.message)
        return str(response.message)

    def _call(self, name: str, timeout_s: float, **fields: object) -> Any:
        client, answered = self._clients[name], threading.Event()
        if client.service_is_ready():
            future = client.call_async(_SERVICES[name].Request(**fields))
            future.add_done_callback(lambda _: answered.set())
            if answered.wait(timeout_s):
                return future.result()
            client.remove_pending_request(future)
        raise RefMemoryError(
            f"The robot does not answer on {self._node.resolve_service_name(name)}."
        )


@contextmanager
def connected(timeout_s: float) -> Iterator[RosRobot]:
    """Give the robot once it is ready, from a node that spins meanwhile. rclpy must be running.

    Raises:
        RefMemoryError: No robot was ready within `timeout_s`.
    """
    node, executor = Node("ref_memory_study"), SingleThreadedExecutor()
    robot, is_done = RosRobot(node), threading.Event()
    executor.add_node(node)

    def spin() -> None:
        while not is_done.is_set():
            executor.spin_once(timeout_sec=0.2)

    spinner = threading.Thread(target=spin, daemon=True)
    spinner.start()
    try:
        robot.wait(timeout_s)
        yield robot
    finally:
        is_done.set()
        spinner.join()
        node.destroy_node()
