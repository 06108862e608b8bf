"""Turns the page's requests into topics and service calls."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from std_srvs.srv import Trigger

from ref_memory_ros.console.liveness import Liveness
from ref_memory_ros.console.robot import Json
from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.msg import Utterance
from ref_memory_ros.ros.common.record_messages import message_fields
from ref_memory_ros.ros.common.topics import CLICKS, LOCATE_PIXEL
from ref_memory_ros.srv import AddObject, Correct, EditMemory, ListObjects, LocatePixel

_ANSWER_S = 30.0
_LOCATE_S = 2.0
"""A place that is found later than this may no longer be for the same command."""
_STOP_S = 0.7
"""Under the page's own limit for a stop, so that the page can say which node is silent."""
_POLL_S = 0.01


class RosRobot:
    """The console's `Robot`. Its requests run on the web server's thread.

    Args:
        node: Carries the publishers and clients. Its executor must be running.
        liveness: Says which nodes have fallen silent.
    """

    def __init__(self, node: Node, liveness: Liveness) -> None:
        self._node, self._liveness = node, liveness
        self._sent: deque[object] = deque(maxlen=20)
        self._utterance = node.create_publisher(Utterance, "utterance", 10)
        self._click = node.create_publisher(PointStamped, CLICKS, 10)
        self._correct = node.create_client(Correct, "correct")
        self._add = node.create_client(AddObject, "add_object")
        self._locate = node.create_client(LocatePixel, LOCATE_PIXEL)
        self._list = node.create_client(ListObjects, "list_objects")
        self._edit = node.create_client(EditMemory, "edit_memory")
        self._halt = node.create_client(Trigger, "halt")
        self._stop = node.create_client(Trigger, "stop")

    def is_echo(self, message: object) -> bool:
        """Whether a message that has just been heard is one that was published here."""
        if is_own := message in list(self._sent):
            self._sent.remove(message)
        return is_own

    async def say(self, text: str, speaker: str) -> None:
        """Publish an utterance. On a topic, no request is left open while a model runs."""
        self._publish(self._utterance, Utterance(text=text, speaker=speaker))

    async def correct(self, object_id: int) -> None:
        """Call `correct`. The robot gives a refusal, or a question in return, on `say`."""
        await self._ask(self._correct, _ANSWER_S, {"object_id": object_id})

    async def add(self, where: Sequence[float]) -> int:
        """Add the thing at a pixel or in a box, and give its ID."""
        return int((await self._call(self._add, where=list(where))).object_id)

    async def place(self, pixel: Sequence[float]) -> None:
        """Find the point that a pixel shows, and publish it as a click, as RViz would."""
        found = await self._call(self._locate, _LOCATE_S, pixel=list(pixel))
        self._publish(self._click, found.point)

    async def list_objects(self, request: Json) -> Json:
        """Call `list_objects`."""
        return dict(message_fields(await self._call(self._list, **request)))

    async def edit(self, request: Json) -> str:
        """Call `edit_memory`, and give its message."""
        return str((await self._call(self._edit, **request)).message)

    async def stop(self) -> None:
        """Tell both the pick node and the grounding node to stop.

        Raises:
            RefMemoryError: One of them did not confirm it within 0.7 s.
        """
        # The arm is told directly as well, in case the grounding node is down.
        has_arm = self._halt.service_is_ready() or self._liveness.is_gone("pick")
        clients = [self._halt] if has_arm else []
        if self._stop.service_is_ready() or not has_arm:
            clients.append(self._stop)
        calls = [self._call(client, _STOP_S) for client in clients]
        if faults := [
            str(each)
            for each in await asyncio.gather(*calls, return_exceptions=True)
            if isinstance(each, BaseException)
        ]:
            raise RefMemoryError(
                " ".join(["The stop did not arrive. Use the robot's emergency stop.", *faults])
            )

    def _publish(self, publisher: Any, message: object) -> None:
        if not self._correct.service_is_ready() or self._liveness.is_gone("grounding"):
            raise RefMemoryError("The grounding node is not running.")
        self._sent.append(message)
        publisher.publish(message)

    async def _call(self, client: Any, timeout_s: float = _ANSWER_S, /, **fields: object) -> Any:
        response = await self._ask(client, timeout_s, fields)
        if not response.success:
            raise RefMemoryError(response.message)
        return response

    async def _ask(self, client: Any, timeout_s: float, fields: Json) -> Any:
        name = self._node.resolve_service_name(client.srv_name)
        if not client.service_is_ready():
            raise RefMemoryError(f"Nothing serves {name}.")
        future = client.call_async(client.srv_type.Request(**fields))
        deadline_s = time.monotonic() + timeout_s
        while not future.done():
            if time.monotonic() > deadline_s or not client.service_is_ready():
                client.remove_pending_request(future)
                raise RefMemoryError(f"{name} did not answer.")
            await asyncio.sleep(_POLL_S)
        return future.result()
