"""Fits how loosely people use spatial words.

The numbers are lengths, an angle and a confidence. None of them can hold where a target stands.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace

import numpy as np
from tqdm import tqdm

from ref_memory_ros.benchmarks.common.episodes import DataSet, Episode
from ref_memory_ros.benchmarks.grounding.player import EpisodePlayer
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.grounding.scores.geometry import Softness
from ref_memory_ros.grounding.types import Ranker, Request, Scores
from ref_memory_ros.grounding.weights import Weights

_FACTORS = (0.7, 1.4, 2.0)
_MISTAKEN = 0.05
"""The chance that is added for words which are wrong or misread, so that they do not rule."""
_LEAST_GAIN = 0.004
"""A number leaves its default only if that adds this much to the mean log likelihood."""


class _Recorder:
    def __init__(self) -> None:
        self.requests: list[Request] = []

    def rank(self, request: Request) -> Scores:
        self.requests.append(request)
        return Scores(np.full(len(request.candidates), 1 / len(request.candidates)))


class SoftnessTrainer:
    """Fits `Weights.softness`, again and again if need be: each episode is scored only once.

    Each number is tried at a few multiples of its default, with the others at theirs.

    Args:
        start: The weights of every other part, which stay as they are.
        ranker_with: Gives the default ranker with some weights.
        models: The encoders.
        settings: Those of the sessions, which say where the speakers are.
    """

    def __init__(
        self,
        start: Weights,
        ranker_with: Callable[[Weights], Ranker],
        models: ModelSet,
        settings: Settings,
    ) -> None:
        self._start, self._models, self._settings = start, models, settings
        self._trials = [
            {name: round(default * factor, 4)}
            for name, default in asdict(Softness()).items()
            for factor in _FACTORS
        ]
        self._rankers = [
            ranker_with(replace(start, softness=Softness(**each))) for each in ({}, *self._trials)
        ]
        self._gains: dict[Episode, list[list[float]]] = {}

    def fit(self, sets: Sequence[DataSet]) -> Weights:
        """The starting weights with a new softness, which depends on `sets` alone."""
        played = [(each, one) for each in sets for one in each.episodes]
        for data, episode in tqdm(played, desc="spatial words", leave=False, disable=None):
            if episode not in self._gains:
                self._gains[episode] = list(self._score(data, episode))
        rows = [row for _, episode in played for row in self._gains[episode]]
        gains = np.mean(rows or [[0.0] * len(self._trials)], axis=0)
        chosen: dict[str, float] = {}
        for index in np.argsort(gains):
            chosen |= self._trials[index] if gains[index] > _LEAST_GAIN else {}
        seen = frozenset(episode.id for _, episode in played)
        return replace(self._start, softness=Softness(**chosen), softness_fitted_on=seen)

    def _score(self, data: DataSet, episode: Episode) -> Iterable[list[float]]:
        """For each turn that says a place, what each trial adds to its log likelihood."""
        recorder = _Recorder()
        with EpisodePlayer(data.folder, episode, self._models, recorder, self._settings) as player:
            turns = [turn for turn in episode.turns if turn.target is not None]
            targets = [player.ask(turn, learn=False).target_id for turn in turns]
        for request, target in zip(recorder.requests, targets, strict=True):
            is_meant = [each.id == target for each in request.candidates]
            if self._rankers[0].rank(request).is_placed:
                chances = [each.rank(request).probabilities @ is_meant for each in self._rankers]
                default, *tried = np.log(np.add(chances, _MISTAKEN))
                yield [float(each - default) for each in tried]
