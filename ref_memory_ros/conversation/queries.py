"""Turns that ask what the robot sees, knows or can do. They change nothing."""

from dataclasses import replace

from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.conversation.wording import Wording
from ref_memory_ros.language.object_descriptions import call
from ref_memory_ros.session import Session


def answer_query(session: Session, reply: Reply) -> Reply:
    """Give `reply` with the answer to its `ask_view`, `ask_known`, `count` or `help` intent."""
    wording, kind = Wording(session, reply), reply.intent.kind
    if kind == "help":
        return reply.saying("help")
    if kind == "ask_known":
        names = wording.quoted(session.known_names())
        return (
            reply.saying("known", names=wording.listing(names))
            if names
            else reply.saying("none_known")
        )
    seen, words = sorted(session.in_view, key=lambda each: each.box), wording.words
    if not seen:
        return reply.saying("nothing_in_view")
    if kind == "count":
        likely = session.match(reply.intent.reference, reply.speaker, reply.language).likely
        seen = [each for each in seen if each.id in likely]
    calls = [(call(session.traits(each.id), words), each.id) for each in seen]
    things = [words.say("object", thing=thing, id=object_id) for thing, object_id in calls]
    counted = words.say("counted", count=len(seen)) if kind == "count" else ""
    listed = words.say("in_view", things=wording.listing(things)) if things else ""
    return replace(reply, say=words.sentences(counted, listed))
