"""Finds the object that some words mean, or words the question that is left."""

from dataclasses import replace

from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.conversation.wording import Wording
from ref_memory_ros.core.types import SeenObject
from ref_memory_ros.grounding.dialogue.command import Command
from ref_memory_ros.grounding.scores.vocabulary import is_generic
from ref_memory_ros.grounding.types import Answer
from ref_memory_ros.language.lexicon import in_english
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.session import Session


class Finder:
    """Grounds the words of a turn among the objects of `session`."""

    def __init__(self, session: Session) -> None:
        self._session, self._state = session, session.dialogue

    def seen(self, object_id: int | None) -> SeenObject | None:
        """The object with this ID, if it is in view."""
        return next((each for each in self._session.in_view if each.id == object_id), None)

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

    def unsettled(self, reply: Reply, command: Command) -> Reply:
        """Ask about a command that has no object, or say that nothing fits its words."""
        if command.answer.status != "not_found":
            return self.ask(reply, command)
        wording = Wording(self._session, reply)
        return replace(reply, say=wording.absence(command.words, command.answer))
