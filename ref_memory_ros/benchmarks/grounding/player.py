"""Plays episodes through a Session, as a user who corrects always, sometimes or never."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ref_memory_ros.benchmarks.common.episodes import Episode, Turn
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.pictures import read_picture
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.grounding.types import Answer, Ranker
from ref_memory_ros.session import Session

_picture = lru_cache(maxsize=512)(read_picture)


@dataclass(frozen=True)
class User:
    """How a simulated user gives feedback.

    Attributes:
        confirms: Whether the user teaches the true object after every turn, right or wrong.
        corrects: Otherwise, the share of errors and questions after which the user does.
    """

    confirms: bool = True
    corrects: float = 1.0


TEACHER, HALF_CORRECTING, SILENT = User(), User(False, 0.5), User(False, 0.0)


@dataclass(frozen=True)
class Outcome:
    """The robot's answer to one turn, beside the truth.

    Attributes:
        group: The episode's group.
        turn: What was asked.
        answer: What the session made of it.
        target_id: The session's ID of the object that was meant. None if it is not there.
        past_expressions: How many earlier turns had this target.
    """

    group: str
    turn: Turn
    answer: Answer
    target_id: int | None
    past_expressions: int

    @property
    def is_right(self) -> bool:
        """Whether the target is ranked first, even if the robot did not act on that."""
        return bool(self.answer.ranking) and self.answer.ranking[0][0] == self.target_id

    @property
    def acted(self) -> bool:
        """Whether the robot chose an object, and neither asked nor refused."""
        return self.answer.status == "grounded"


class EpisodePlayer:
    """A new session that holds one episode's objects. Use it in a `with` block.

    The labels reach the session only as corrections.

    Args:
        folder: The folder that the pictures' paths start from.
        episode: Gives the objects.
        models: The encoders.
        ranker: The ranker under test.
        settings: The session's settings. None gives the defaults.

    Raises:
        InputError: An object has no image, or its image cannot be read.
    """

    def __init__(
        self,
        folder: Path,
        episode: Episode,
        models: ModelSet,
        ranker: Ranker,
        settings: Settings | None = None,
    ) -> None:
        self.session = Session(None, settings or Settings(), models, ranker, clock=lambda: 0.0)
        self._episode = episode
        self._ids = {}
        for thing in episode.objects:
            if thing.image is None:
                raise InputError(f"Object {thing.id} of episode {episode.id} has no image.")
            rgb = _picture(folder.expanduser() / thing.image)
            self._ids[thing.id] = self.session.add_object(rgb, thing.box)
        self._past = dict.fromkeys(self._ids, 0)

    def __enter__(self) -> "EpisodePlayer":
        return self

    def __exit__(self, *_: object) -> None:
        self.session.close()

    def play(self, turns: Sequence[Turn], user: User, rng: random.Random) -> Iterator[Outcome]:
        """Yield the outcome of each turn that has a target. The other turns are only heard.

        `user` gives feedback when the next outcome is asked for, and `rng` decides which errors
        that user corrects.
        """
        for turn in turns:
            if turn.target is None:
                self.session.hear(turn.text, turn.speaker)
                continue
            outcome = self.ask(turn)
            yield outcome
            succeeded = outcome.acted and outcome.is_right
            if user.confirms or (not succeeded and rng.random() < user.corrects):
                self.session.correct(outcome.answer.id, self._ids[turn.target])
            self._past[turn.target] += 1

    def ask(self, turn: Turn, learn: bool = True) -> Outcome:
        """Ground one turn and give no feedback. With `learn` off, the guess is not stored."""
        among = turn.candidates and [self._ids[each] for each in turn.candidates]
        answer = self.session.ground(turn.text, turn.speaker, among or None, learn=learn)
        target = turn.target or ""
        return Outcome(
            self._episode.group, turn, answer, self._ids.get(target), self._past.get(target, 0)
        )


def is_scored(episode: Episode) -> bool:
    """Whether the episode has two or more objects. With one there is nothing to get wrong."""
    return len(episode.objects) > 1


def shuffled(episode: Episode, rng: random.Random) -> list[Turn]:
    """The episode's turns in a random order."""
    return rng.sample(episode.turns, len(episode.turns))
