"""A robot for a study in plain Python, with no ROS."""

from pathlib import Path
from typing import Any

from ref_memory_ros.conversation import Conversation, Reply
from ref_memory_ros.core.errors import SettingsError
from ref_memory_ros.core.settings.session import Settings, parse_settings
from ref_memory_ros.core.settings.study import Trial, under_condition
from ref_memory_ros.core.types import Picture, SeenObject
from ref_memory_ros.models.loader import Models
from ref_memory_ros.session import Session
from ref_memory_ros.study.robot import Status


class LocalRobot:
    """A `Session` and its `Conversation`, which follow a study's conditions.

    A condition with other settings gets a new session on the same memory, so read `session` and
    `conversation` anew in each trial, and `observe` after its start.

    Args:
        memory: The memory file.
        study_log: The log file.
        settings: Any other settings of `Session.open`.

    Attributes:
        session: The present session.
        conversation: Takes what the participant says and points at.

    Raises:
        SettingsError: A setting is unknown or out of range, or a file is not named.
        MemoryInUseError: Another session or node has the memory file.
    """

    def __init__(self, memory: str | Path, study_log: str | Path, **settings: Any) -> None:
        if not (memory and study_log):
            raise SettingsError("A study needs a memory file and a study_log. Name both.")
        self._memory = memory
        self._given = parse_settings(Settings, settings | {"study_log": study_log})
        self._open(self._given)

    def close(self) -> None:
        """Give the memory file back."""
        self.session.close()

    def __enter__(self) -> "LocalRobot":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def observe(self, rgb: Picture, *arguments: Any, **keywords: Any) -> list[SeenObject]:
        """`Session.observe` of the present session."""
        return self.session.observe(rgb, *arguments, **keywords)

    def status(self) -> Status:
        """Where the log is, and which trial is under way."""
        log = self.session.study_log
        assert log.path
        return Status(log.path, log.trial)

    def start_trial(self, trial: Trial | None, reset: bool = False) -> None:
        """Begin a trial or, with None, leave the study. With `reset`, erase the memory first."""
        before = self.session.study_log.trial
        if (settings := under_condition(self._given, trial)) != self._settings:
            self.close()
            self._open(settings)
        if (before and before.participant) != (trial and trial.participant):
            self.session.study_log.camera = bytes  # The last picture may show someone else.
        self.conversation.start_trial(trial, reset)

    def mark(self, object_id: int | None) -> None:
        """Log which object is intended, or with None that the robot does not see it."""
        self.session.study_log.mark(object_id)

    def override(self, object_id: int, as_destination: bool = False) -> Reply:
        """Choose in the robot's place, as `Conversation.override` does."""
        return self.conversation.override(object_id, as_destination)

    def announce(self, words: str) -> Reply:
        """Give a reply in which the robot says these words."""
        return self.conversation.announce(words)

    def withdraw(self, participant: str) -> None:
        """Erase all of a participant's from the memory and the logs."""
        self.session.forget(speaker=participant)

    def _open(self, settings: Settings) -> None:
        self.session = Session(self._memory, settings, Models(settings))
        self.conversation, self._settings = Conversation(self.session), settings
        self.conversation.warm_up()  # Or loading would count in the first request's latency.
