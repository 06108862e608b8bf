"""The grounding node's part in a user study: the experimenter's services, and the log's inputs."""

import json
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from pydantic import ValidationError
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from sensor_msgs.msg import CompressedImage
from std_srvs.srv import Trigger

from ref_memory_ros.conversation import Conversation, Reply
from ref_memory_ros.core.errors import InputError, RefMemoryError
from ref_memory_ros.core.settings.nodes import GroundingNodeSettings
from ref_memory_ros.core.settings.study import Trial
from ref_memory_ros.memory.study_log import StudyLog
from ref_memory_ros.msg import Grounding
from ref_memory_ros.ros.common.futures import finished
from ref_memory_ros.ros.common.lifecycle_node import ManagedNode
from ref_memory_ros.ros.common.topics import PREVIEW
from ref_memory_ros.ros.nodes.grounding.arm_client import ArmResult
from ref_memory_ros.srv import Correct, Ground


class StudyServices:
    """Serves `study/*`, and gives the study log the camera's pictures and the arm's results.

    Without a `study_log`, it serves only `study/status`, which then says so.

    Args:
        node: Carries the services.
        start_trial: Is called on the worker with a trial, and whether to reset the memory first.
        take_turn: Queues a turn as for any command, so that a stop holds it back.
    """

    def __init__(
        self,
        node: ManagedNode[GroundingNodeSettings],
        start_trial: Callable[[Trial | None, bool], None],
        take_turn: Callable[[Callable[[Conversation], Reply]], Future[Grounding]],
    ) -> None:
        self._node, self._start_trial, self._take_turn = node, start_trial, take_turn
        self._log: StudyLog | None = None
        self._preview = CompressedImage(), 0.0
        self._closed_log: StudyLog | None = None
        node.create_service(Trigger, "study/status", self._serve_status)
        if not node.settings.study_log:
            return
        for kind, name, callback in (
            (SetParametersAtomically, "start_trial", self._serve_start),
            (Correct, "mark", self._serve_mark),
            (Correct, "override", partial(self._serve_override, False)),
            (Correct, "override_destination", partial(self._serve_override, True)),
            (Ground, "announce", self._serve_announce),
        ):
            node.create_service(kind, f"study/{name}", callback, callback_group=node.waiting)
        if node.settings.study_pictures:
            node.create_subscription(CompressedImage, PREVIEW, self._keep, 1)

    def open(self, log: StudyLog) -> None:
        """Work with this log from now on."""
        log.go_on_from(self._closed_log)
        self._log, self._closed_log, log.camera = log, None, self._picture_jpeg

    def close(self) -> None:
        """Have the services refuse until `open` is called again."""
        self._log, self._closed_log = None, self._log or self._closed_log

    def note_arm_result(self, result: ArmResult) -> None:
        """Log how a pick or a place ended. Any thread may call it."""

        def note() -> None:
            if self._log:
                self._log.note_arm_result(*result)

        if self._node.settings.study_log:
            self._node.submit(note)

    def _keep(self, preview: CompressedImage) -> None:
        self._preview = preview, time.monotonic()

    def _picture_jpeg(self) -> bytes:
        preview, heard_s = self._preview
        is_fresh = time.monotonic() - heard_s <= self._node.settings.stale_after_s
        return bytes(preview.data) if is_fresh else b""

    def _serve_status(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        log = self._log
        if not self._node.settings.study_log:
            response.message = "The robot keeps no study log. Start it with --set study_log=FILE."
        elif log is None:
            response.message = self._node.idle or "The robot is changing to another condition."
        else:
            trial = log.trial
            status = {"log": str(log.path), "trial": trial and trial.model_dump()}
            response.success, response.message = True, json.dumps(status)
        return response

    async def _serve_start(self, request: SetParametersAtomically.Request, response: Any) -> Any:
        def start(_: StudyLog) -> None:
            try:
                given = map(Parameter.from_parameter_msg, request.parameters)
                fields = {each.name: each.value for each in given}
                reset = fields.pop("reset", False) is True
                trial = Trial.model_validate(fields) if fields else None
            except (ValidationError, ValueError) as error:
                raise InputError(f"That is no trial, so nothing has changed. {error}") from None
            self._start_trial(trial, reset)

        response.result.reason = await self._refusal_of(start)
        response.result.successful = not response.result.reason
        return response

    async def _serve_mark(self, request: Correct.Request, response: Any) -> Any:
        response.message = await self._refusal_of(lambda log: log.mark(request.object_id or None))
        response.success = not response.message
        return response

    async def _serve_override(
        self, as_destination: bool, request: Correct.Request, response: Any
    ) -> Any:
        turn = self._take_turn(lambda talk: talk.override(request.object_id, as_destination))
        grounding = await finished(self._node, turn)
        response.success, response.message = bool(grounding.intent), grounding.say
        return response

    async def _serve_announce(self, request: Ground.Request, response: Any) -> Any:
        turn = self._take_turn(lambda talk: talk.announce(request.text))
        response.grounding = await finished(self._node, turn)
        return response

    async def _refusal_of(self, work: Callable[[StudyLog], None]) -> str:
        """Have the worker do this, and give the reason why it could not, or ""."""

        def attempt() -> str:
            if self._log is None:
                return self._node.idle
            try:
                work(self._log)
            except RefMemoryError as error:
                return str(error)
            return ""

        return await finished(self._node, self._node.submit(attempt))
