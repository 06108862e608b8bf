"""Works out which object an answer to a question, or a spoken correction, means."""

from ref_memory_ros.conversation.finder import Finder
from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.grounding.dialogue.command import Command
from ref_memory_ros.grounding.scores.vocabulary import is_literal
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.session import Session


def narrow(command: Command, session: Session, finder: Finder, reply: Reply) -> int | None:
    """Work out which object a follow-up such as "the blue one" or "the left one" means.

    A place is read first among the objects that the command may have meant, and from the side that
    the robot itself speaks from. Looks are read among all in view first, so that "the red ball" is
    not forced onto one of two mugs. Nothing is learned.

    Args:
        command: The command that is followed up.
        session: Has the objects.
        finder: Grounds the words.
        reply: Has the follow-up's intent and speaker.

    Returns:
        The object's ID, or None if it is not clear.
    """
    in_view, text = session.candidates, reply.intent.reference
    if reply.intent.object_id is not None:
        return reply.intent.object_id if reply.intent.object_id in in_view else None
    running = command.in_the_running(in_view)
    if session.description(text).is_plain:
        out = {*command.rejected, command.object_id}
        pools = [[each for each in pool if each not in out] for pool in (in_view, running)]
        is_repeat = command.object_id and is_literal(parse_mention(text))
        pools.append([command.object_id] if command.object_id and is_repeat else [])
    else:
        pools = [running if len(running) > 1 else [], in_view]
    with session.dialogue.in_the_robots_words():
        answers = (finder.ground(text, reply, pool) for pool in pools if pool)
        return next((answer.object_id for answer in answers if answer.object_id), None)
