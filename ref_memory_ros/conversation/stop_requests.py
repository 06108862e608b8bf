"""Recognises a stop from the words alone, with no session and no model to wait for."""

from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.core.text import clean_start
from ref_memory_ros.language.intent import Intent
from ref_memory_ros.language.stop_words import stop_language


def stop_reply(text: str, speaker: str, language: str = "en") -> Reply | None:
    """The reply to an utterance that asks to stop, or None for any other.

    It is in `language` unless the words show another. A text that is too long is not refused, but
    read as far as the limit.
    """
    text, speaker = clean_start(text), clean_start(speaker)
    if (own := stop_language(text)) is None:
        return None
    intent = Intent("stop", language=own)
    return Reply(text, speaker, intent, language=own or language, halts=True).saying("stopped")
