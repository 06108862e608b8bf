"""What the robot says of the things that a session knows."""

from collections.abc import Sequence
from dataclasses import replace

from ref_memory_ros.core.types import SeenObject
from ref_memory_ros.grounding.types import Answer
from ref_memory_ros.language.object_descriptions import Traits, ago, call, tell_apart, whereabouts
from ref_memory_ros.session import Session

STOCK = {
    "stop": "Stopped.",
    "cancel": "All right.",
    "decline": "All right, I will not pick anything up.",
    "release": "All right.",
    "home": "All right.",
    "resume": "There is nothing to continue.",
    "several": "I can take one thing at a time. Which comes first?",
    "unsupported": "I can pick a thing up or say where it is. Which thing do you mean?",
    "chat": "",
}
"""The fixed replies, by the kind of intent."""


class Wording:
    """Composes the robot's sentences about the objects of `session`."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._state = session.dialogue

    def found(self, seen: SeenObject) -> str:
        """Say which object was found and where it is, without a full stop."""
        traits = self._session.traits(seen.id)
        where = whereabouts(seen.box, traits.place.picture_size, self._state.is_facing)
        return f"That is {call(traits)} {where} (object {seen.id})"

    def learned(self, text: str, object_id: int) -> str:
        """Say that `text` now means this object or, if the memory is frozen, only "All right"."""
        if not self._session.learns:
            return "All right."
        return f'Got it: "{text}" is object {object_id}.'

    def confirmed(self) -> str:
        """Acknowledge a "yes", with a promise to remember unless the memory is frozen."""
        return "Good, I will remember that." if self._session.learns else "Good."

    def question(self, offered: Sequence[int]) -> str:
        """Ask which of the `offered` object IDs is meant or, with none, ask to be shown."""
        if not offered:
            return "Then I do not know which one it is. Show me."
        return self._which([self._session.traits(each) for each in offered], offered)

    def doubt(self, text: str, offered: Sequence[int]) -> str:
        """Say that the object named `text` is not recognised, and ask which of `offered` it is."""
        traits = [replace(self._session.traits(each), name="") for each in offered]
        return f'I am not sure that I recognise "{text}". {self._which(traits, offered)}'

    def _which(self, traits: Sequence[Traits], offered: Sequence[int]) -> str:
        options = tell_apart(traits, self._state.is_facing)
        *others, last = (f"{w} (object {each})" for w, each in zip(options, offered, strict=True))
        return f"Do you mean {', '.join(others)} or {last}?" if others else f"Do you mean {last}?"

    def absence(self, answer: Answer) -> str:
        """Say that what a `not_found` answer asked for is not there, and where it last was."""
        if last := answer.last_seen:
            where = whereabouts(last.box, last.picture_size, self._state.is_facing)
            when = ago(self._state.age_s(last.time_s))
            return f'I do not see "{answer.text}" now. I last saw it {where}, {when}.'
        if not answer.ranking:
            return "I do not see any objects."
        return f'I do not see "{answer.text}". If it is here, show me which one it is.'

    def names(self, object_id: int) -> str:
        """Say an object's newest names, at most three, or else how the robot describes it."""
        if names := self._session.names(object_id):
            return 'I call it "' + '" or "'.join(names[:3]) + '".'
        (words,) = tell_apart([self._session.traits(object_id)], self._state.is_facing)
        return f"It has no name yet. I would call it {words}."
