"""Turns that ask for an object: to fetch it, to put it somewhere, or to be told where it is."""

from dataclasses import replace

from ref_memory_ros.conversation.finder import Finder
from ref_memory_ros.conversation.placing import Placing
from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.conversation.wording import Wording
from ref_memory_ros.grounding.dialogue.command import Command, Placement
from ref_memory_ros.grounding.types import Answer
from ref_memory_ros.language.destination_words import hands_over, says_other
from ref_memory_ros.language.intent import Intent
from ref_memory_ros.language.references.cues import points_back
from ref_memory_ros.session import Session


class Requests:
    """Grounds the requests of the dialogue in `session`, and words the replies to them.

    A method that is given a `placement` changes that one's thing, and keeps its destination.

    Attributes:
        finder: Grounds words.
        placing: Finds destinations.
    """

    def __init__(self, session: Session) -> None:
        self._session, self._state = session, session.dialogue
        self.finder = Finder(session)
        self.placing = Placing(session, self.finder)

    def start(self, reply: Reply, placement: Placement | None = None) -> Reply:
        """Take up a new request. The rest of a sequence waits for its turn."""
        intent = reply.intent
        if intent.kind != "locate" and (words := _beyond_the_arm(intent)):
            self._state.close_command()
            return reply.saying("cannot_do_all", words=words)
        if intent.kind != "locate":
            self._state.note_request(None)  # "Continue" no longer means the request before it.
        self._state.queue_steps(intent.then if intent.kind != "locate" else (), reply.speaker)
        return self.step(reply, placement)

    def step(self, reply: Reply, placement: Placement | None = None) -> Reply:
        """Ground the one object, or the several alike, that the reply's intent asks for."""
        intent, held_id = reply.intent, self._state.held_id
        if intent.object_id is not None:
            return self.for_object(reply, intent.object_id, placement)
        if held_id and points_back(intent.reference) and not says_other(intent.mention):
            if intent.kind == "fetch" and hands_over(reply.text):
                reply = replace(reply, intent=intent.going(Intent("place", spot="person")))
            if reply.intent.kind == "place":
                return self.for_object(reply, held_id, placement)
        if intent.quantity != "the" and (fitting := self._for_any_that_fit(reply, placement)):
            return fitting
        is_lesson = intent.kind != "locate" and intent.quantity == "the"
        answer = self.finder.ground(intent.reference, reply, self._among(intent), learn=is_lesson)
        return self._answered(reply, answer, placement)

    def for_object(self, reply: Reply, object_id: int, placement: Placement | None = None) -> Reply:
        """Make the reply's intent a command for an object that is known. Nothing is learned."""
        if object_id not in self._among(reply.intent):
            self._state.close_command()
            return reply.saying("no_such_number", id=object_id)
        return self._answered(reply, self.finder.point_at(object_id, reply.speaker), placement)

    def with_object(self, reply: Reply, command: Command, object_id: int) -> Reply:
        """Complete a reply now that the object of `command` is known."""
        if placement := command.placement:
            placement.adopt(command)
            if placement.thing.object_id is None:
                self._state.reopen_command(placement.thing.answer)
                return self.finder.unsettled(replace(reply, object_id=None), placement.thing)
            return self.placing.complete(reply, placement)
        reply, wording = replace(reply, object_id=object_id), Wording(self._session, reply)
        words, seen = wording.words, self.finder.seen(object_id)
        if seen is None:
            return reply.saying("gone")
        found = words.say("found", thing=wording.described(seen))
        if command.intent.kind == "locate":
            return replace(reply, say=found)
        if seen.solid is None:
            return reply.saying("no_position", thing=wording.described(seen))
        more = words.say("more_to_come") if self._state.has_steps else ""
        return replace(reply, say=words.sentences(found, more), target=seen)

    def _among(self, intent: Intent) -> list[int]:
        """What is held can be placed, even while the hand hides it."""
        ids, held_id = self._session.candidates, self._state.held_id
        return [*ids, held_id] if intent.kind == "place" and held_id and held_id not in ids else ids

    def _answered(self, reply: Reply, answer: Answer, placement: Placement | None) -> Reply:
        reply = replace(reply, answer=answer)
        command = self._state.open_command(reply.text, reply.speaker, reply.intent, answer)
        if reply.intent.kind == "place":
            (placement or Placement(command, reply.intent)).adopt(command)
        if command.object_id is None:
            return self.finder.unsettled(reply, command)
        return self.with_object(reply, command, command.object_id)

    def _for_any_that_fit(self, reply: Reply, placement: Placement | None) -> Reply | None:
        """The reply to "a bowl", "both mugs" or "three pens". None if nothing plainly fits."""
        intent, quantity = reply.intent, reply.intent.quantity
        match = self._session.match(intent.reference, reply.speaker, reply.language)
        is_singled_out = (
            quantity == "any" and not self._session.description(intent.reference).is_plain
        )
        if not match.sure or intent.owner is not None or is_singled_out:
            return None
        count = {"any": 1, "both": 2, "all": len(match.likely)}.get(str(quantity)) or int(quantity)
        if len(match.sure) < count or (quantity == "both" and len(match.likely) > 2):
            if quantity == "all" or len(match.likely) == count:
                return None
            self._state.close_command()
            return reply.saying("other_count", words=intent.mention, count=len(match.likely))
        first, *rest = match.sure[:count]
        if intent.kind != "locate":
            steps = (replace(intent, object_id=each, then=()) for each in rest)
            self._state.queue_steps(tuple(steps), reply.speaker, before_others=True)
        return self.for_object(reply, first, placement)


def as_request(follow_up: Intent, first: Intent | None) -> Intent:
    """The request that "no, the plate" makes after `first`: the same, of another object."""
    request = replace(follow_up, kind=first.kind if first else "fetch", is_bare=False)
    if follow_up.destination:
        places = follow_up.is_instead or request.kind == "place"
        return replace(request, kind="place" if places else "fetch")
    return request.going(first) if first and first.kind == "place" else request


def _beyond_the_arm(intent: Intent) -> str:
    """The words for what no arm here can do, such as "the kitchen" to bring a thing to."""
    errands = (it for it in (intent, *intent.then) if it.kind == "fetch" and it.spot != "person")
    return intent.besides or next((it.destination for it in errands if it.destination), "")
