"""The Wizard of Oz: an experimenter who chooses in the robot's place, unseen by the participant."""

from dataclasses import replace

from ref_memory_ros.conversation.follow_ups import FollowUps
from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.conversation.requests import Requests
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.language.intent import Intent
from ref_memory_ros.session import Session

_NEVER_HELD_BACK = ("stop", "cancel", "decline", "release", "home")


def held_back(reply: Reply) -> Reply:
    """What is left of a reply while a wizard decides: it may halt an arm, empty it or park it."""
    if reply.intent.kind in _NEVER_HELD_BACK:
        return reply
    return Reply(
        reply.text, reply.speaker, reply.intent, halts=reply.halts, language=reply.language
    )


class Overrides:
    """Applies an experimenter's choices to the dialogue in `session`."""

    def __init__(self, session: Session, follow_ups: FollowUps, requests: Requests) -> None:
        self._session, self._state = session, session.dialogue
        self._follow_ups, self._requests = follow_ups, requests

    def choose(self, object_id: int, speaker: str, as_destination: bool) -> Reply:
        """Give the reply that takes this object. See `Conversation.override`."""
        if self._requests.finder.seen(object_id) is None:
            raise InputError(f"Object {object_id} is not in view, so nothing has changed.")
        fetch = Reply("", speaker, Intent("fetch"), language=self._state.language_of(speaker))
        command = self._state.latest
        placement = command.placement if command else None
        if as_destination:
            if placement is None or placement.thing.object_id in (None, object_id):
                raise InputError("Nothing is to be put there. Choose the thing to take first.")
            return self._requests.placing.change(fetch, placement, placement.intent, object_id)
        if command is None:
            return replace(self._requests.for_object(fetch, object_id), halts=True)
        command = placement.thing if placement else command
        self._state.reopen_command(command.answer)
        taught = self._follow_ups.correct(object_id, anew=True)
        # Worded again, since "Got it" would give the wizard away.
        return self._requests.with_object(taught, command, command.object_id or object_id)
