"""The services that edit the memory, so that a robot needs no restart for that."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from std_srvs.srv import Trigger

from ref_memory_ros.core.errors import InputError, RefMemoryError
from ref_memory_ros.memory import edit_requests
from ref_memory_ros.session import Session
from ref_memory_ros.srv import Forget, Merge, RestoreExpression


def serve(node: Node, session: Session) -> None:
    """Serve `forget`, `restore_expression`, `merge` and `reset_memory` on a session.

    The callbacks use the session, so `node` must run them where it runs its other such work.
    """

    def forget(asked: Forget.Request) -> str:
        if not asked.expression_id:
            return edit_requests.forget(session, asked.object_id, asked.text, asked.speaker)
        if asked.text or asked.speaker:
            raise InputError("Give expression_id with the object alone. Nothing has changed.")
        session.forget_expression(asked.object_id, asked.expression_id)
        return "Forgot 1 expression."

    def restore(asked: RestoreExpression.Request) -> str:
        session.restore_expression(asked.expression_id)
        return "The expression is back."

    def merge(asked: Merge.Request) -> str:
        return edit_requests.merge(session, asked.keep_id, asked.drop_id)

    node.create_service(Forget, "forget", partial(_respond, forget))
    node.create_service(RestoreExpression, "restore_expression", partial(_respond, restore))
    node.create_service(Merge, "merge", partial(_respond, merge))
    node.create_service(
        Trigger, "reset_memory", partial(_respond, lambda _: edit_requests.reset(session))
    )


def _respond(edit: Callable[[Any], str], request: Any, response: Any) -> Any:
    try:
        response.message, response.success = edit(request), True
    except RefMemoryError as error:
        response.message, response.success = str(error), False
    return response
