"""Turns that ask for an object: to fetch it, to put it somewhere, or to be told where it is."""

from dataclasses import replace

from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.conversation.wording import Wording
from ref_memory_ros.core.types import SeenObject
from ref_memory_ros.grounding.dialogue.command import Command
from ref_memory_ros.grounding.scores.vocabulary import is_generic
from ref_memory_ros.grounding.types import Answer
from ref_memory_ros.language.intent import Intent
from ref_memory_ros.language.lexicon import in_english
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.session import Session


class Requests:
    """Grounds the requests of the dialogue in `session`, and words the replies to them."""

    def __init__(self, session: Session) -> None:
        self._session, self._state = session, session.dialogue

    def start(self, reply: Reply) -> Reply:
        """Take up a new request. The rest of a sequence waits until "next" is said."""
        if reply.intent.besides and reply.intent.kind != "locate":
            self._state.close_command()
            return reply.saying("cannot_do_all", words=reply.intent.besides)
        self._state.queue_steps(
            reply.intent.then if reply.intent.kind != "locate" else (), reply.speaker
        )
        return self.step(reply)

    def step(self, reply: Reply) -> Reply:
        """Ground the one object, or the several alike, that the reply's intent asks for."""
        intent = reply.intent
        if intent.object_id is not None:
            return self.for_object(reply, intent.object_id)
        if intent.quantity != "the" and (fitting := self._for_any_that_fit(reply)):
            return fitting
        is_lesson = intent.kind != "locate" and intent.quantity == "the"
        answer = self.ground(intent.reference, reply, self._session.candidates, learn=is_lesson)
        command = self._state.open_command(reply.text, reply.speaker, intent, answer)
        return self._answered(replace(reply, answer=answer), command)

    def for_object(self, reply: Reply, object_id: int) -> Reply:
        """Make the reply's intent a command for an object that is known. Nothing is learned."""
        if object_id not in self._session.candidates:
            self._state.close_command()
            return reply.saying("no_such_number", id=object_id)
        answer = self.point_at(object_id, reply.speaker)
        command = self._state.open_command(reply.text, reply.speaker, reply.intent, answer)
        return self._answered(replace(reply, answer=answer), command)

    def point_at(self, object_id: int, speaker: str) -> Answer:
        """Make an object what "it" means, and give the answer to that word."""
        self._session.drop_focus()
        self._state.focus_on(object_id)
        return self._session.ground("it", speaker, [object_id], learn=False)

    def ground(self, text: str, reply: Reply, among: list[int], learn: bool = False) -> Answer:
        """Ground words of the reply's speaker, who may use a name from another language."""
        session = self._session
        translation = session.translation(text, reply.speaker, reply.language)
        if translation and translation.is_sure:
            return session.ground(translation.name, reply.speaker, among, learn=learn)
        if translation is None or is_generic(parse_mention(in_english(text, reply.language))):
            return session.ground(text, reply.speaker, among, learn=learn)
        # The object whose name the words may translate is offered, and a "yes" teaches them.
        answer = session.ground(text, reply.speaker, among, learn=False)
        bearers = [each for each in among if translation.name in session.names(each)]
        if not bearers or answer.object_id in bearers:
            return answer
        session.drop_focus()
        others = [(each, chance / 20) for each, chance in answer.ranking if each != bearers[0]]
        ranking = [(bearers[0], 1 - sum(chance for _, chance in others)), *others]
        return replace(answer, status="ambiguous", ranking=ranking, doubts_identity=True)

    def ask(self, reply: Reply, command: Command) -> Reply:
        """Ask which object `command` means, and note the choices in the order they are named."""
        answer, wording = command.answer, Wording(self._session, reply)
        command.choices = offered = command.offered(self._session.candidates)
        if answer.doubts_identity and offered:
            return replace(reply, say=wording.doubt(command.words, offered))
        sides = [each for each in answer.by_side.values() if each in offered]
        if len(sides) == 2:
            command.choices = sides
            return replace(reply, say=wording.side_question(sides))
        return replace(reply, say=wording.question(offered))

    def with_object(self, reply: Reply, command: Command, object_id: int) -> Reply:
        """Complete a reply now that the object of `command` is known."""
        reply, wording = replace(reply, object_id=object_id), Wording(self._session, reply)
        words, seen = wording.words, self._seen(command.carried_id or object_id)
        if seen is None:
            return reply.saying("gone")
        found = words.say("found", thing=wording.described(seen))
        if command.intent.kind == "locate":
            return replace(reply, say=found)
        if seen.solid is None:
            return reply.saying("no_position", thing=wording.described(seen))
        if command.intent.places:
            return self._with_destination(replace(reply, say=found, places=True), command, seen)
        more = words.say("more_to_come") if self._state.has_steps else ""
        return replace(reply, say=words.sentences(found, more), target=seen)

    def _answered(self, reply: Reply, command: Command) -> Reply:
        if command.object_id is not None:
            return self.with_object(reply, command, command.object_id)
        if command.answer.status == "ambiguous":
            return self.ask(reply, command)
        wording = Wording(self._session, reply)
        return replace(reply, say=wording.absence(command.words, command.answer))

    def _for_any_that_fit(self, reply: Reply) -> Reply | None:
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
        return self.for_object(reply, first)

    def _with_destination(self, reply: Reply, command: Command, thing: SeenObject) -> Reply:
        """Find where `thing` is to go. If that is not clear, the open question is about that."""
        intent, wording, place_id = command.intent, Wording(self._session, reply), None
        words, refusal = wording.words, wording.words.say("cannot_place")
        if command.carried_id:
            place_id = command.object_id
        elif intent.destination:
            others = [each for each in self._session.candidates if each != thing.id]
            answer = self.ground(intent.destination, reply, others)
            self._state.focus_on(thing.id)
            if (place_id := answer.object_id) is None:
                about = self._state.open_command(command.text, command.speaker, intent, answer)
                about.carried_id = thing.id
                unclear = self._answered(replace(reply, answer=answer, object_id=None), about)
                return replace(unclear, say=words.sentences(reply.say, refusal, unclear.say))
        place = self._seen(place_id)
        where = words.say("destination", thing=wording.described(place)) if place else ""
        # A program that knows nothing of destinations would take the target of a fetch.
        target = thing if intent.kind == "place" else None
        say = words.sentences(reply.say, where, refusal)
        return replace(reply, say=say, object_id=thing.id, target=target, destination=place)

    def _seen(self, object_id: int | None) -> SeenObject | None:
        return next((each for each in self._session.in_view if each.id == object_id), None)


def as_request(follow_up: Intent, first: Intent | None) -> Intent:
    """The request that "no, the plate" makes after `first`: the same, of another object."""
    if first is None or follow_up.destination:
        return replace(follow_up, kind="fetch", is_bare=False)
    where = {"relation": first.relation, "destination": first.destination}
    return replace(follow_up, kind=first.kind, is_bare=False, **where)  # type: ignore[arg-type]
