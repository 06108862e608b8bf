"""Converts replies to messages. It is apart from `conversions`, whose imports are light."""

from std_msgs.msg import Header

from ref_memory_ros import msg
from ref_memory_ros.conversation import Reply


def grounding_message(reply: Reply, header: Header) -> msg.Grounding:
    """Convert a reply to a message. Its ID, status and ranking stay empty if it has no answer."""
    message = msg.Grounding(
        header=header,
        speaker=reply.speaker,
        text=reply.text,
        intent=reply.intent.kind,
        mention=reply.intent.mention,
        object_id=reply.object_id or 0,
        corrected=reply.corrected,
        halts=reply.halts,
        say=reply.say,
        language=reply.language,
        destination_id=reply.destination.id if reply.destination else 0,
        relation=reply.relation,
    )
    if answer := reply.answer:
        message.id = answer.id
        message.status = "grounded" if reply.object_id else answer.status
        message.ranking = [
            msg.Candidate(object_id=each, probability=chance, **vars(answer.evidence[each]))
            for each, chance in answer.ranking
        ]
    return message
