"""Serves the web console, and turns its requests into topics and service calls."""

import asyncio
import time
from collections import deque
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import String
from std_srvs.srv import Trigger

from ref_memory_ros.console.guard import LOOPBACK_NAMES
from ref_memory_ros.console.liveness import Liveness
from ref_memory_ros.console.robot import Json
from ref_memory_ros.console.server import Server, make_app
from ref_memory_ros.conversation.stop_requests import stop_reply
from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.core.settings.nodes import ConsoleNodeSettings
from ref_memory_ros.msg import Grounding, Objects, Utterance
from ref_memory_ros.ros.common.diagnostics import DIAGNOSTICS
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.common.topics import OBJECTS, PREVIEW
from ref_memory_ros.srv import Correct, Forget, ListExpressions, RestoreExpression

_LINES = 12
_ANSWER_S = 60.0
_STOP_S = 0.7
"""Under the page's own limit for a stop, so that the page can say which node is silent."""
_POLL_S = 0.01


class ConsoleNode(SettingsNode[ConsoleNodeSettings]):
    """The console's `Robot`. The executor's thread fills it, and the web server's reads it.

    A request that is refused, or gets no answer, raises a RefMemoryError.

    Attributes:
        server: The web server, which runs from the start.
    """

    def __init__(self) -> None:
        super().__init__("console", ConsoleNodeSettings)
        self._preview, self._objects = CompressedImage(), Objects()
        self._grounding: Grounding | None = None
        self._dialogue: deque[tuple[str, str]] = deque(maxlen=_LINES)
        self._frames = self._turns = 0
        self._arm = ""
        self._liveness = Liveness()
        self.create_subscription(DiagnosticArray, DIAGNOSTICS, self._on_diagnostics, 50)
        self.create_subscription(CompressedImage, PREVIEW, self._on_preview, 1)
        self.create_subscription(Objects, OBJECTS, self._on_objects, 1)
        self.create_subscription(Grounding, "grounding", self._on_grounding, 10)
        self.create_subscription(Utterance, "utterance", self._on_utterance, 10)
        self.create_subscription(String, "command", lambda m: self._note("Someone", m.data), 10)
        self.create_subscription(String, "say", lambda m: self._note("Robot", m.data), 10)
        self.create_subscription(String, "arm_status", self._on_arm_status, 10)
        self._utterance = self.create_publisher(Utterance, "utterance", 10)
        self._correct = self.create_client(Correct, "correct")
        self._forget = self.create_client(Forget, "forget")
        self._restore = self.create_client(RestoreExpression, "restore_expression")
        self._list = self.create_client(ListExpressions, "list_expressions")
        self._halt = self.create_client(Trigger, "halt")
        self._stop = self.create_client(Trigger, "stop")
        host, names = self.settings.console_host, self.settings.console_names.split(",")
        self.server = Server(make_app(self, [host, *names]), host, self.settings.console_port)
        self.get_logger().info(f"Ready. The console is at {self.server.url}")
        if host not in LOOPBACK_NAMES:
            self.get_logger().warning("It has no login: whoever reaches it can move the arm.")

    def close(self) -> None:
        """Stop the web server."""
        self.server.close()

    def state(self) -> Json:
        """Give what the page shows. Each object's box is in shares of the picture, from 0 to 1."""
        size = [max(self._objects.width, 1), max(self._objects.height, 1)] * 2
        age_s = self._liveness.picture_age_s
        is_old = age_s is not None and age_s > self.settings.stale_after_s
        in_view = [] if self._liveness.is_gone("grounding") else self._objects.objects
        objects = [
            {
                "id": each.id,
                "box": np.nan_to_num(each.box / size).clip(0, 1).tolist(),
                "label": each.label,
                "names": list(each.names),
                "uncertain": each.uncertain,
            }
            for each in sorted(in_view, key=lambda each: each.id)
        ]
        return {
            "frames": self._frames,
            "turns": self._turns,
            "objects": objects,
            "grounding": _explained(self._grounding) if self._grounding else None,
            "dialogue": list(self._dialogue),
            "arm": "" if self._liveness.is_gone("pick") else self._arm,
            "old_picture_s": age_s if is_old else None,
            "warnings": self._liveness.warnings(),
        }

    def picture_jpeg(self) -> bytes:
        """Give the newest camera picture, which is empty before the first."""
        return bytes(self._preview.data)

    async def say(self, text: str, speaker: str) -> None:
        """Publish an utterance for the grounding node or, if it asks for a stop, call `stop`."""
        if stop_reply(text, speaker):
            self._note(speaker or "Someone", text)
            await self.stop()
            return
        # A topic, so that no request is left open while a model runs.
        if not self._correct.service_is_ready() or self._liveness.is_gone("grounding"):
            raise RefMemoryError("The grounding node is not running.")
        self._utterance.publish(Utterance(text=text, speaker=speaker))

    async def correct(self, object_id: int) -> None:
        """Tell the robot that the latest command meant this object."""
        await self._call(self._correct, object_id=object_id)

    async def expressions(self, object_id: int) -> list[Json]:
        """List all that an object has been called, with each one's ID, speaker and origin."""
        response = await self._call(self._list, object_id=object_id)
        return [_fields(each, "id", "text", "speaker", "origin") for each in response.expressions]

    async def forget(self, object_id: int, expression_id: int) -> None:
        """Forget one expression of an object or, with 0 for `expression_id`, the whole object."""
        await self._call(self._forget, object_id=object_id, expression_id=expression_id)

    async def restore(self, expression_id: int) -> None:
        """Bring back the expression that was just forgotten."""
        await self._call(self._restore, expression_id=expression_id)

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

    async def _call(self, client: Any, timeout_s: float = _ANSWER_S, /, **fields: object) -> Any:
        name = self.resolve_service_name(client.srv_name)
        if not client.service_is_ready():
            raise RefMemoryError(f"Nothing serves {name}.")
        future = client.call_async(client.srv_type.Request(**fields))
        deadline_s = time.monotonic() + timeout_s
        while not future.done():
            if time.monotonic() > deadline_s or not client.service_is_ready():
                client.remove_pending_request(future)
                raise RefMemoryError(f"{name} did not answer.")
            await asyncio.sleep(_POLL_S)
        if not future.result().success:
            raise RefMemoryError(future.result().message)
        return future.result()

    def _on_preview(self, preview: CompressedImage) -> None:
        self._preview = preview
        self._frames += 1
        self._liveness.note_picture()

    def _on_diagnostics(self, diagnostics: DiagnosticArray) -> None:
        for status in diagnostics.status:
            if status.hardware_id == self.get_namespace():
                fault = "" if status.level == DiagnosticStatus.OK else status.message
                self._liveness.note_report(status.name.rpartition("/")[2], fault)

    def _on_objects(self, objects: Objects) -> None:
        self._objects = objects

    def _on_grounding(self, grounding: Grounding) -> None:
        self._turns += 1
        if grounding.id:
            self._grounding = grounding

    def _on_utterance(self, utterance: Utterance) -> None:
        self._note(utterance.speaker or "Someone", utterance.text)

    def _on_arm_status(self, status: String) -> None:
        self._arm = status.data

    def _note(self, speaker: str, text: str) -> None:
        self._dialogue.append((speaker, text))


def _explained(grounding: Grounding) -> Json:
    evidence = ("object_id", "probability", "visual", "memory", "recalled")
    ranking = [_fields(each, *evidence) for each in grounding.ranking]
    return _fields(grounding, "mention", "status", "object_id", "corrected") | {"ranking": ranking}


def _fields(message: object, *names: str) -> Json:
    return {name: getattr(message, name) for name in names}


NODE = ConsoleNode
