"""Where a dialogue stands: what "it", "the last command" and "continue" refer to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import SeenObject
from ref_memory_ros.grounding.dialogue.command import Command
from ref_memory_ros.grounding.types import Answer, Focus
from ref_memory_ros.language.intent import Intent

T = TypeVar("T")
_MAX_COMMANDS = _MOST_SPEAKERS = 1000


@dataclass(frozen=True)
class ArmRequest:
    """What an arm was asked to do. `answer` and `target` are set if that was to take an object."""

    intent: Intent
    answer: Answer | None
    target: SeenObject | None


class DialogueState:
    """All that the next utterance depends on, apart from the memory. A session has one.

    Args:
        timeout_s: After so long, what "it", "the last command" and "continue" refer to lapses.
        is_facing: Whether speakers face the camera, so that their left is its right. With None,
            that is learned for each speaker.
        clock: Gives the time in seconds.

    Attributes:
        held_id: The object that the arm holds, in view or not. None unless the arm has said so.
    """

    def __init__(
        self, timeout_s: float, is_facing: bool | None, clock: Callable[[], float]
    ) -> None:
        self._timeout_s, self._is_facing, self._clock = timeout_s, is_facing, clock
        self.held_id: int | None = None
        self._sides: dict[str, bool] = {}
        self._languages: dict[str, str] = {}
        self._steps: tuple[Intent, ...] = ()
        self._steps_s, self._steps_speaker, self._is_step_taken = 0.0, "", False
        self._focus: Focus | None = None
        self._previous: tuple[Mention, Focus | None] | None = None
        self._commands: dict[int, Command] = {}
        self._last: Command | None = None
        self._under_way: tuple[ArmRequest, float] | None = None
        self._stopped: tuple[ArmRequest, float] | None = None

    def age_s(self, time_s: float) -> float:
        """How many seconds ago a time of the session's clock was."""
        return self._clock() - time_s

    def side_of(self, speaker: str) -> bool | None:
        """Whether a speaker faces the camera; None while that is not known."""
        return self._sides.get(speaker.casefold(), self._is_facing)

    def learn_side(self, speaker: str, is_facing: bool) -> None:
        """A correction has shown on which side of the table a speaker is."""
        _remember(self._sides, speaker, is_facing)

    @contextmanager
    def in_the_robots_words(self) -> Iterator[None]:
        """Meanwhile a speaker whose side is not known has the camera's, as the robot's words do."""
        before, self._is_facing = self._is_facing, bool(self._is_facing)
        try:
            yield
        finally:
            self._is_facing = before

    def language_of(self, speaker: str) -> str:
        """The code of the language that a speaker last used; at first English."""
        return self._languages.get(speaker.casefold(), "en")

    def note_language(self, speaker: str, language: str) -> None:
        """A speaker has used this language. An empty code changes nothing."""
        if language:
            _remember(self._languages, speaker, language)

    def forget_speaker(self, speaker: str | None) -> None:
        """Drop all that is held of a speaker or, with None, of all, and whatever is under way."""
        self._last = self._previous = self._under_way = self._stopped = None
        self.queue_steps((), "")
        self._commands = {
            key: replace(each, lesson=None)
            for key, each in self._commands.items()
            if speaker is not None and each.speaker.casefold() != speaker.casefold()
        }
        for known in (self._sides, self._languages):
            for each in list(known) if speaker is None else [speaker.casefold()]:
                known.pop(each, None)

    @property
    def has_steps(self) -> bool:
        """Whether a sequence has objects left, which "next" asks for."""
        return bool(self._steps) and self._is_recent(self._steps_s)

    def queue_steps(
        self, steps: tuple[Intent, ...], speaker: str, before_others: bool = False
    ) -> None:
        """Keep the rest of a speaker's sequence, in place of any other or, if asked, before it."""
        self._steps, self._steps_s = steps + self._steps * before_others, self._clock()
        self._steps_speaker, self._is_step_taken = speaker, False

    def redirect_steps(self, old: Intent, new: Intent) -> None:
        """Send the objects of a sequence that were to go where `old` says to where `new` says."""
        self._steps = tuple(it.going(new) if it == it.going(old) else it for it in self._steps)

    def next_step(self) -> tuple[Intent, str] | None:
        """Take the next request of a sequence and its speaker, if an arm went for the last."""
        if not (self.has_steps and self._is_step_taken):
            return None
        step = self._steps[0]
        self.queue_steps(self._steps[1:], self._steps_speaker)
        return step, self._steps_speaker

    def focus_for(self, mention: Mention) -> Focus | None:
        """The focus that `mention` is said in, if it is recent.

        A mention that repeats the one before gets the focus of its first time, unless it is a
        pronoun.
        """
        repeated = self._previous and self._previous[0] == mention and not mention.is_pronoun
        focus = self._previous[1] if self._previous and repeated else self._focus
        self._previous = mention, focus
        return focus if focus and self._is_recent(focus.time_s) else None

    def focus_on(self, object_id: int | None) -> None:
        """Note that the last mention meant this object. With None, nobody knows what it meant."""
        self._focus = None if object_id is None else Focus(object_id, self._clock())

    def hear(self) -> None:
        """Note an utterance that asked for nothing, which weakens the focus."""
        self._previous = None
        if self._focus:
            self._focus = replace(self._focus, heard_since=self._focus.heard_since + 1)

    @property
    def latest(self) -> Command | None:
        """The command that a follow-up or a click is about, if there is one."""
        return self._last if self._last and self._is_recent(self._last.time_s) else None

    def command(self, answer_id: int) -> Command | None:
        """The command that got this answer. None unless it is among the last 1,000."""
        return self._commands.get(answer_id)

    def open_command(self, text: str, speaker: str, intent: Intent, answer: Answer) -> Command:
        """Record an utterance and its answer, and give the command, which is now the latest."""
        command = Command(text, speaker, intent, answer, self._clock(), answer.object_id)
        self._last = self._commands[answer.id] = command
        if len(self._commands) > _MAX_COMMANDS:
            del self._commands[next(iter(self._commands))]
        return command

    def reopen_command(self, answer: Answer | None) -> None:
        """Make the command that got this answer the latest again. With None, none is."""
        self._last = self.command(answer.id) if answer else None

    def close_command(self) -> None:
        """Leave no command as the latest, so that no correction can give an arm a target."""
        self._last = None

    @property
    def stopped(self) -> ArmRequest | None:
        """What "continue" refers to: the request that a stop has just cut short."""
        return self._stopped[0] if self._stopped and self._is_recent(self._stopped[1]) else None

    def note_done(self, answer_id: int) -> bool:
        """Note that the arm has finished a command. False if that is no longer the one asked."""
        answer = self._under_way[0].answer if self._under_way else None
        if answer is None or answer.id != answer_id:
            return False
        self._under_way = None
        return True

    def note_request(self, request: ArmRequest | None) -> None:
        """Note that an arm has been asked to do this or, with None, to halt."""
        self._under_way = (request, self._clock()) if request else None
        self._is_step_taken = request is not None and (self._is_step_taken or bool(request.target))
        self._stopped = None

    def note_other_turn(self) -> None:
        """Note that something else was asked for, so what was stopped cannot be continued."""
        self._stopped = None

    def note_resumed(self) -> None:
        """Note that what was stopped is under way again."""
        self.note_request(self._stopped[0] if self._stopped else None)

    def note_stop(self) -> None:
        """Note that the arm has been stopped, so that its recent request can be continued."""
        if self._under_way and self._is_recent(self._under_way[1]):
            self._stopped = self._under_way[0], self._clock()
        self._under_way = None

    def _is_recent(self, time_s: float) -> bool:
        return self.age_s(time_s) <= self._timeout_s


def _remember(by_speaker: dict[str, T], speaker: str, value: T) -> None:
    by_speaker[speaker.casefold()] = value
    if len(by_speaker) > _MOST_SPEAKERS:
        del by_speaker[next(iter(by_speaker))]
