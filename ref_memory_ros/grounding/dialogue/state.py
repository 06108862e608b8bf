"""Where a dialogue stands: what "it", "the last command" and "continue" refer to."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import SeenObject
from ref_memory_ros.grounding.dialogue.command import Command
from ref_memory_ros.grounding.types import Answer, Focus
from ref_memory_ros.language.intent import Intent

_MAX_COMMANDS = 1000


@dataclass(frozen=True)
class ArmRequest:
    """What an arm was asked to do. `answer` and `target` are set if that was to take an object."""

    intent: Intent
    answer: Answer | None
    target: SeenObject | None


class DialogueState:
    """The focus, the commands and the arm's last request of one session.

    The *focus* is the object that "it" means. The *latest* command is the one that a follow-up such
    as "no, the blue one" is about.

    Args:
        timeout_s: After how many seconds the focus, the latest command and a stopped request lapse.
        is_facing: Whether speakers face the camera, so that their left is its right. It is kept as
            an attribute.
        clock: Gives the time in seconds.
    """

    def __init__(self, timeout_s: float, is_facing: bool, clock: Callable[[], float]) -> None:
        self._timeout_s, self.is_facing, self._clock = timeout_s, is_facing, clock
        self._focus: Focus | None = None
        self._previous: tuple[Mention, Focus | None] | None = None
        self._commands: dict[int, Command] = {}
        self._last: Command | None = None
        self._under_way: tuple[ArmRequest, float] | None = None
        self._stopped: tuple[ArmRequest, float] | None = None

    def age_s(self, time_s: float) -> float:
        """How many seconds ago a time of the session's clock was."""
        return self._clock() - time_s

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

    def note_request(self, request: ArmRequest | None) -> None:
        """Note that an arm has been asked to do this or, with None, to halt."""
        self._under_way = (request, self._clock()) if request else None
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
