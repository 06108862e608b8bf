"""Puts a reply into its line of the study log."""

from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.memory.study_log import LogLine
from ref_memory_ros.session import Session


def note_reply(line: LogLine, reply: Reply, session: Session) -> Reply:
    """Fill in `line` from a reply of the dialogue in `session`, and give that reply."""
    if session.study_log.path is None:
        return reply
    line.speaker, line.text, line.reply = reply.speaker, line.text or reply.text, reply.say
    line.mention = reply.intent.mention
    line.object_id, line.has_target = reply.object_id, reply.target is not None
    line.destination_id = reply.destination.id if reply.destination else None
    line.quotes = _quotes(reply, session)
    if answer := reply.answer:
        command = session.dialogue.command(answer.id)
        if command and command.placement:  # The line is about the thing, even if the reply is not.
            thing = command.placement.thing
            answer, line.object_id = thing.answer, thing.object_id
        line.answer_id, line.ranking, line.outcome = answer.id, answer.ranking, answer.status
    if reply.corrected:
        line.correction, line.outcome = line.object_id, "corrected"
    return reply


def _quotes(reply: Reply, session: Session) -> dict[str, str | None]:
    """The names in the robot's words that others taught, each with its teacher if that is known."""
    listed = session.known_names() if reply.intent.kind == "ask_known" else []
    teachers: dict[str, str | None] = dict.fromkeys(listed)
    for seen in session.in_view:
        for said in session.expressions(seen.id):
            if said.is_name:
                teachers[parse_mention(said.text, said.speaker).shared_form] = said.speaker
    return {
        name: teacher
        for name, teacher in teachers.items()
        if teacher not in ("", reply.speaker) and name.casefold() in reply.say.casefold()
    }
