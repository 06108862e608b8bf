"""Services whose callbacks use the session, and so run on the grounding node's worker."""

from collections.abc import Callable
from typing import Any

from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.core.settings.nodes import GroundingNodeSettings
from ref_memory_ros.msg import Expression
from ref_memory_ros.ros.common.futures import finished
from ref_memory_ros.ros.common.lifecycle_node import ManagedNode
from ref_memory_ros.ros.nodes.grounding import memory_services
from ref_memory_ros.session import Session
from ref_memory_ros.srv import AddObject, ListExpressions


class SessionServices:
    """The services of `node` that answer while the memory is open, whether or not it is active."""

    def __init__(self, node: ManagedNode[GroundingNodeSettings]) -> None:
        self._node = node
        self._callbacks: dict[str, Callable[..., Any] | None] = {}

    def open(self, session: Session) -> None:
        """Serve `add_object`, `list_expressions` and the memory's edits from this session."""

        def list_expressions(request: ListExpressions.Request, response: Any) -> Any:
            try:
                response.expressions = [
                    Expression(id=said.id, text=said.text, speaker=said.speaker, origin=said.origin)
                    for said in session.expressions(request.object_id)
                ]
                response.success = True
            except RefMemoryError as error:
                response.message = str(error)
            return response

        def add_object(request: AddObject.Request, response: Any) -> Any:
            try:
                response.object_id = session.add_missed(list(request.where))
                response.success, response.message = True, f"It is object {response.object_id}."
            except RefMemoryError as error:
                response.message = str(error)
            return response

        self.create_service(AddObject, "add_object", add_object)
        self.create_service(ListExpressions, "list_expressions", list_expressions)
        memory_services.serve(self, session)

    def close(self) -> None:
        """Have every service refuse, with the reason, until `open` is called again."""
        self._callbacks = dict.fromkeys(self._callbacks)

    def create_service(self, kind: Any, name: str, callback: Callable[..., Any]) -> None:
        """Serve `name` as a node would, but run `callback` on the worker.

        A second call replaces the callback. The service stays when the session goes, since a call
        may be under way.
        """

        def respond(request: Any, response: Any) -> Any:
            if current := self._callbacks[name]:
                return current(request, response)
            return kind.Response(success=False, message=self._node.idle)

        async def serve(request: Any, response: Any) -> Any:
            return await finished(self._node, self._node.submit(lambda: respond(request, response)))

        is_new, self._callbacks[name] = name not in self._callbacks, callback
        if is_new:
            self._node.create_service(kind, name, serve, callback_group=self._node.waiting)
