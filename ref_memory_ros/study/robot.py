"""What a study needs from a robot. A request that is refused raises `RefMemoryError`."""

from pathlib import Path
from typing import NamedTuple, Protocol

from ref_memory_ros.core.settings.study import Trial
from ref_memory_ros.memory.study_log import LoggedObject


class Status(NamedTuple):
    """Where a robot's study log is, and the trial or pause that it is in, if any."""

    log: Path
    trial: Trial | None


class Robot(Protocol):
    """A robot that keeps a study log."""

    def status(self) -> Status:
        """Where its log is, and which trial is under way."""

    def start_trial(self, trial: Trial | None, reset: bool = False) -> None:
        """Begin a trial or, with None, leave the study. With `reset`, erase the memory first."""

    def mark(self, object_id: int | None) -> None:
        """Log which object is intended, or with None that the robot does not see it."""

    def override(self, object_id: int, as_destination: bool = False) -> object:
        """Have it take this object, or put the thing of the request on, in or by it."""

    def announce(self, words: str) -> object:
        """Have it say these words."""

    def withdraw(self, participant: str) -> None:
        """Erase all of a participant's from the memory and the logs."""


class LiveRobot(Robot, Protocol):
    """A robot that the experimenter's page can watch and stop, from any thread."""

    def in_view(self) -> list[LoggedObject]:
        """The objects in view."""

    def picture_jpeg(self) -> bytes:
        """The newest camera picture, or no bytes if the camera is silent."""

    def stop(self) -> None:
        """Halt the arm. Raises in under a second if that is not confirmed."""
