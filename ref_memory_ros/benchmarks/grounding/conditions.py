"""The ways in which the grounding benchmark plays one set with one method."""

import random
from collections.abc import Iterator, Sequence

from tqdm import tqdm

from ref_memory_ros.benchmarks.common.episodes import DataSet, Episode
from ref_memory_ros.benchmarks.grounding import absent_requests
from ref_memory_ros.benchmarks.grounding.cross_validation import Method
from ref_memory_ros.benchmarks.grounding.player import (
    TEACHER,
    EpisodePlayer,
    Outcome,
    User,
    shuffled,
)
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.settings.session import Settings

_PROBES = 10


class Conditions:
    """Plays one set with one method. Each condition starts every episode with an empty memory.

    Args:
        data: The episodes.
        method: Gives the ranker for each episode.
        models: The encoders.
        seed: Seeds each episode's random choices, together with the episode's ID.
        quiet: Show no progress bar.
        settings: The sessions' settings. None gives the defaults.
    """

    def __init__(
        self,
        data: DataSet,
        method: Method,
        models: ModelSet,
        seed: int,
        quiet: bool = False,
        settings: Settings | None = None,
    ) -> None:
        self._data, self._method, self._models, self._seed = data, method, models, seed
        self._quiet, self._settings = quiet, settings

    def in_order(self, user: User = TEACHER) -> Iterator[Outcome]:
        """Play the turns as they were said, with `user` giving the feedback."""
        for episode, player, rng in self._players("in order"):
            yield from player.play(episode.turns, user, rng)

    def nothing_taught(self) -> Iterator[Outcome]:
        """Ask each turn as if it were the first: nothing is stored, and nothing is in focus."""
        for episode, player, _ in self._players("nothing taught"):
            for turn in episode.turns:
                if turn.target is not None:
                    player.session.drop_focus()
                    yield player.ask(turn, learn=False)

    def shuffled(self) -> list[Outcome]:
        """Play each episode's turns in a random order, and teach the true object after each."""
        return [
            outcome
            for episode, player, rng in self._players("shuffled")
            for outcome in player.play(shuffled(episode, rng), TEACHER, rng)
        ]

    def said_twice(self) -> list[tuple[Outcome, Outcome]]:
        """Repeat each command at once, with no correction in between, and give both outcomes."""
        pairs = []
        for episode, player, rng in self._players("said twice"):
            for turn in episode.turns:
                first = [] if turn.target is None else [player.ask(turn)]
                pairs += list(zip(first, list(player.play([turn], TEACHER, rng)), strict=True))
        return pairs

    def across_users(self) -> Iterator[Outcome]:
        """Let other people teach a whole episode, and then ask this one's turns without learning.

        Nothing is yielded where speakers are unknown, or no two episodes have the same objects.
        """
        others = {
            each: other for each in self._data.episodes if (other := self._episode_of_others(each))
        }
        for episode, player, rng in self._players("across users", list(others)):
            # Speakers are named within an episode: one game's "A" is not another's.
            history = [
                turn.model_copy(update={"speaker": f"stranger {turn.speaker}"})
                for turn in others[episode].turns
            ]
            list(player.play(history, TEACHER, rng))
            for turn in episode.turns:
                if turn.target is None:
                    player.session.hear(turn.text, turn.speaker)
                else:
                    yield player.ask(turn, learn=False)

    def absent(self, taught: bool) -> dict[str, list[Outcome]]:
        """Ask for kinds of thing that are not there, and give the outcomes by source.

        The sources are `made_up` and `borrowed`. With `taught`, the episode's own turns are taught
        first. The requests are the same either way.
        """
        found: dict[str, list[Outcome]] = {"made_up": [], "borrowed": []}
        for episode, player, rng in self._players("absent kinds"):
            others = [each for each in self._data.episodes if each.group != episode.group]
            probes = {
                "made_up": absent_requests.made_up(
                    episode, absent_requests.TEST_KINDS, _PROBES, rng
                ),
                "borrowed": absent_requests.borrowed(episode, others, _PROBES, rng),
            }
            list(player.play(episode.turns if taught else [], TEACHER, rng))
            for source, turns in probes.items():
                found[source] += [player.ask(turn, learn=False) for turn in turns]
        return found

    def _episode_of_others(self, episode: Episode) -> Episode | None:
        """The next episode, going round, in which named speakers talk of the same objects."""
        alike = [
            each
            for each in self._data.episodes
            if each.group == episode.group
            and set(each.objects) == set(episode.objects)
            and all(turn.speaker for turn in each.turns if turn.target is not None)
        ]
        if len(alike) < 2 or episode not in alike:
            return None
        return alike[(alike.index(episode) + 1) % len(alike)]

    def _players(
        self, doing: str, only: Sequence[Episode] | None = None
    ) -> Iterator[tuple[Episode, EpisodePlayer, random.Random]]:
        label = f"{self._data.folder.name}: {doing}"
        episodes = self._data.episodes if only is None else only
        for episode in tqdm(episodes, desc=label, leave=False, disable=self._quiet or None):
            ranker = self._method.ranker_for(episode)
            with EpisodePlayer(
                self._data.folder, episode, self._models, ranker, self._settings
            ) as player:
                yield episode, player, random.Random(f"{self._seed} {episode.id}")
