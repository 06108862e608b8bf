"""Works out which object an answer to a question, or a spoken correction, means."""

from ref_memory_ros.grounding.dialogue.command import Command
from ref_memory_ros.grounding.scores.vocabulary import is_literal
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.language.references.relations import parse_description
from ref_memory_ros.session import Session


def narrow(command: Command, session: Session, text: str, speaker: str) -> int | None:
    """Work out which object a follow-up such as "the blue one" or "the left one" means.

    A place is read first among the objects that the command may have meant. Looks are read among
    all in view first, so that "the red ball" is not forced onto one of two mugs.

    Args:
        command: The command that is followed up.
        session: Grounds the words, and learns nothing from them.
        text: The follow-up's description.
        speaker: Who said it.

    Returns:
        The object's ID, or None if it is not clear.
    """
    in_view = [each.id for each in session.in_view]
    running = command.in_the_running(in_view)
    mention = parse_mention(text)
    if parse_description(mention.phrase).is_plain:
        out = {*command.rejected, command.object_id}
        pools = [[each for each in pool if each not in out] for pool in (in_view, running)]
        pools.append([command.object_id] if command.object_id and is_literal(mention) else [])
    else:
        pools = [running if len(running) > 1 else [], in_view]
    answers = (session.ground(text, speaker, pool, learn=False) for pool in pools if pool)
    return next((answer.object_id for answer in answers if answer.object_id), None)
