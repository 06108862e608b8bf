"""Above `Session`: works out what an utterance asks for, and what to say and do about it."""

from ref_memory_ros.conversation.conversation import Conversation
from ref_memory_ros.conversation.reply import Reply

__all__ = ["Conversation", "Reply"]
