"""What the robot says of the things that a session knows."""

from collections.abc import Sequence
from dataclasses import replace

from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.core.types import SeenObject
from ref_memory_ros.grounding.types import Answer
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.language.object_descriptions import Traits, ago, call, tell_apart, whereabouts
from ref_memory_ros.session import Session

_MOST_LISTED = 12


class Wording:
    """Composes sentences about the objects of `session`, for the speaker of `reply`.

    Attributes:
        words: The catalogue of the speaker's language.
    """

    def __init__(self, session: Session, reply: Reply) -> None:
        self._session, self.words = session, catalogue(reply.language)
        self._facing = bool(session.dialogue.side_of(reply.speaker))

    def described(self, seen: SeenObject) -> str:
        """The words for an object in view, with its place and its number."""
        traits, words = self._session.traits(seen.id), self.words
        where = whereabouts(seen.box, traits.place.picture_size, self._facing, words)
        thing = words.say("thing_where", thing=call(traits, words), where=where)
        return words.say("object", thing=thing, id=seen.id)

    def learned(self, text: str, object_id: int) -> str:
        """Say that `text` now means this object or, if the memory is frozen, only "All right"."""
        key = "learned" if self._session.learns else "all_right"
        return self.words.say(key, words=text, id=object_id)

    def question(self, offered: Sequence[int]) -> str:
        """Ask which of the `offered` object IDs is meant or, with none, ask to be shown."""
        if not offered:
            return self.words.say("show_me")
        traits = [self._session.traits(each) for each in offered]
        return self._which(tell_apart(traits, self._facing, self.words), offered)

    def side_question(self, offered: Sequence[int]) -> str:
        """Ask which of two objects is meant, in words that hold on either side of the table."""
        traits, words = [self._session.traits(each) for each in offered], self.words
        calls = [call(each, words) for each in traits]
        left, right = (each.place.box[0] + each.place.box[2] for each in traits)
        sides = ("my_left", "my_right")[:: 1 if left < right else -1]
        pairs = zip(calls, sides, strict=True)
        choices = [words.say("thing_where", thing=one, where=words.say(key)) for one, key in pairs]
        return self._which(choices, offered)

    def doubt(self, text: str, offered: Sequence[int]) -> str:
        """Say that the object named `text` is not recognised, and ask which of `offered` it is."""
        traits: list[Traits] = [replace(self._session.traits(each), name="") for each in offered]
        question = self._which(tell_apart(traits, self._facing, self.words), offered)
        return self.words.sentences(self.words.say("doubt", words=text), question)

    def absence(self, text: str, answer: Answer) -> str:
        """Say that `text`, which got a `not_found` answer, is not there, and where it last was."""
        if last := answer.last_seen:
            where = whereabouts(last.box, last.picture_size, self._facing, self.words)
            when = ago(self._session.dialogue.age_s(last.time_s), self.words)
            return self.words.say("last_seen", words=text, where=where, when=when)
        return self.words.say("absent" if answer.ranking else "nothing_in_view", words=text)

    def names(self, object_id: int) -> str:
        """Say an object's newest names, at most three, or else how the robot describes it."""
        if names := self._session.written_names(object_id):
            return self.words.say("called", names=self.words.series(self.quoted(names[:3]), "or"))
        (thing,) = tell_apart([self._session.traits(object_id)], self._facing, self.words)
        return self.words.say("no_name", thing=thing)

    def quoted(self, names: Sequence[str]) -> list[str]:
        """Each name in quotation marks."""
        return [self.words.say("quoted", words=each) for each in names]

    def listing(self, items: Sequence[str]) -> str:
        """The first twelve of some items in a series, and how many more there are."""
        more = len(items) - _MOST_LISTED
        ending = [self.words.say("and_more", count=more)] if more > 0 else []
        return self.words.series([*items[:_MOST_LISTED], *ending], "and")

    def _which(self, things: Sequence[str], offered: Sequence[int]) -> str:
        pairs = zip(things, offered, strict=True)
        choices = [self.words.say("object", thing=thing, id=each) for thing, each in pairs]
        return self.words.say("question", choices=self.words.series(choices, "or"))
