"""Turns that give, take away or ask for a name. None of them moves an arm."""

from dataclasses import replace

from ref_memory_ros.conversation.finder import Finder
from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.conversation.wording import Wording
from ref_memory_ros.session import Session


def about_names(session: Session, finder: Finder, reply: Reply) -> Reply:
    """Carry out a `teach`, `forget` or `ask_name` intent, and give `reply` with what to say.

    If it is not clear which object in view is meant, nothing changes and the reply says so.

    Raises:
        InputError: The new name names nothing, or a name would change in a frozen memory.
    """
    intent, wording = reply.intent, Wording(session, reply)
    if intent.kind == "forget" and intent.name:
        return _forget(session, reply, intent.name, reply.speaker)
    if intent.object_id is None:
        object_id = finder.ground(intent.reference, reply, session.candidates).object_id
    else:
        object_id = intent.object_id if intent.object_id in session.candidates else None
    if object_id is None:
        return reply.saying("unclear_which", words=intent.mention)
    if intent.kind == "teach":
        object_id = session.name(object_id, intent.name, reply.speaker)
        return replace(reply, object_id=object_id, say=wording.learned(intent.name, object_id))
    reply = replace(reply, object_id=object_id)
    if intent.kind == "forget" and (names := session.written_names(object_id)):
        return _forget(session, reply, names[0], "")
    return replace(reply, say=wording.names(object_id))


def _forget(session: Session, reply: Reply, name: str, speaker: str) -> Reply:
    was_known = session.unname(name, speaker)
    return reply.saying("name_forgotten" if was_known else "name_unknown", words=name)
