"""Recognises a stop from the words alone, with no session and no model to wait for."""

from ref_memory_ros.conversation import Reply
from ref_memory_ros.conversation.wording import STOCK
from ref_memory_ros.core.text import clean_start
from ref_memory_ros.language.grammar.requests import parse_intent


def stop_reply(text: str, speaker: str) -> Reply | None:
    """The reply to an utterance that asks to stop, or None for any other.

    A text that is too long is not refused, but read as far as the limit.
    """
    text, speaker = clean_start(text), clean_start(speaker)
    intent = parse_intent(text)
    if intent.kind != "stop":
        return None
    return Reply(text, speaker, intent, STOCK["stop"], halts=True)
