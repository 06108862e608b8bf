"""Turns that give, take away or ask for a name. None of them moves an arm."""

import re
from dataclasses import replace

from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.conversation.wording import Wording
from ref_memory_ros.grounding.scores.vocabulary import KINDS
from ref_memory_ros.session import Session

_NOUN = rf"(?:one|thing|{'|'.join(KINDS)})"
_PAST_THE_NOUN = re.compile(
    rf"(?i)((?:the|my|this|that) (?:\w+ )*?{_NOUN}) (?!{_NOUN}\b|(?:on|in|at|to|by|with|of|for|next"
    r"|near\w*|behind|beside|between|under|from|that|which|there|here|over|closest)\b)(.+)"
)


def about_names(session: Session, reply: Reply) -> Reply:
    """Carry out a `teach`, `forget` or `ask_name` intent, and give `reply` with what to say.

    If it is not clear which object in view is meant, nothing changes and the reply says so.

    Raises:
        InputError: The new name names nothing, or a name would change in a frozen memory.
    """
    kind, mention, name = reply.intent.kind, reply.intent.mention, reply.intent.name
    if kind == "forget" and name:
        return replace(reply, say=_forget(session, name, reply.speaker))
    # In "call the blue box lucky charm", only the noun shows where the name starts.
    if kind == "teach" and (split := _PAST_THE_NOUN.fullmatch(mention)):
        mention, name = split[1], f"{split[2]} {name}"
    in_view = [each.id for each in session.in_view]
    object_id = session.ground(mention, reply.speaker, in_view, learn=False).object_id
    if object_id is None:
        return replace(
            reply, say=f'I am not sure which one "{mention}" is, so nothing has changed.'
        )
    if kind == "teach":
        object_id = session.name(object_id, name, reply.speaker)
        say = Wording(session).learned(name, object_id)
    elif kind == "forget" and (names := session.names(object_id)):
        say = _forget(session, names[0], "")
    else:
        say = Wording(session).names(object_id)
    return replace(reply, object_id=object_id, say=say)


def _forget(session: Session, name: str, speaker: str) -> str:
    if session.unname(name, speaker):
        return f'I have forgotten the name "{name}".'
    return f'I know nothing by the name "{name}".'
