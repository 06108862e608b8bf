"""Services whose callbacks use the session, and so run on the grounding node's worker."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ref_memory_ros.console.memory_view import MemoryView
from ref_memory_ros.console.robot import Json
from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.core.settings.nodes import GroundingNodeSettings
from ref_memory_ros.ros.common.futures import finished
from ref_memory_ros.ros.common.lifecycle_node import ManagedNode
from ref_memory_ros.ros.common.record_messages import message_fields, record_message
from ref_memory_ros.ros.nodes.grounding import memory_services
from ref_memory_ros.ros.nodes.grounding.situation_publisher import SituationPublisher
from ref_memory_ros.session import Session
from ref_memory_ros.srv import AddObject, EditMemory, ListExpressions, ListObjects


class SessionServices:
    """The services of `node` that answer while the memory is open, whether or not it is active."""

    def __init__(self, node: ManagedNode[GroundingNodeSettings]) -> None:
        self._node, self._situation = node, SituationPublisher(node)
        self._callbacks: dict[str, Callable[..., Any] | None] = {}

    def open(self, session: Session) -> None:
        """Serve `add_object`, the lists and the edits, and publish `situation`, of this session."""
        view = MemoryView(session)

        def add_object(request: AddObject.Request) -> Json:
            object_id = session.add_missed(list(request.where))
            return {"object_id": object_id, "message": f"It is object {object_id}."}

        def list_expressions(request: ListExpressions.Request) -> Json:
            return {"expressions": record_message(view.expressions(request.object_id))}

        def list_objects(request: ListObjects.Request) -> Json:
            objects, total = view.page(**message_fields(request))
            now_s = session.inventory.clock()
            return {"objects": record_message(objects), "total": total, "now_s": now_s}

        def edit_memory(request: EditMemory.Request) -> Json:
            edit = view.edit(**message_fields(request))
            return {"edit_id": edit.id, "message": edit.summary}

        for kind, name, work in (
            (AddObject, "add_object", add_object),
            (ListExpressions, "list_expressions", list_expressions),
            (ListObjects, "list_objects", list_objects),
            (EditMemory, "edit_memory", edit_memory),
        ):
            self.create_service(kind, name, partial(_respond, work))
        memory_services.serve(self, session)
        self._situation.open(session, view)

    def close(self) -> None:
        """Have every service refuse, with the reason, until `open` is called again."""
        self._callbacks = dict.fromkeys(self._callbacks)
        self._situation.close()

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


def _respond(work: Callable[[Any], Json], request: Any, response: Any) -> Any:
    try:
        return type(response)(success=True, **work(request))
    except RefMemoryError as error:
        return type(response)(success=False, message=str(error))
