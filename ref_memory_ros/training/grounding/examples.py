"""Training examples for the fusion, recorded by playing episodes through a Session."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import softmax

from ref_memory_ros.benchmarks.common.episodes import Episode
from ref_memory_ros.benchmarks.grounding import absent_requests
from ref_memory_ros.benchmarks.grounding.player import (
    HALF_CORRECTING,
    SILENT,
    TEACHER,
    EpisodePlayer,
    Outcome,
    shuffled,
)
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.grounding.ranker import Findings, FusedRanker
from ref_memory_ros.grounding.scores.fusion_features import Features
from ref_memory_ros.grounding.types import Request, Scores


@dataclass(frozen=True, eq=False)
class FusionExample:
    """One request, as the fusion network learns from it.

    Attributes:
        features: The network's inputs for each candidate.
        target: The index of the candidate that was meant. None if it is not there.
    """

    features: Features
    target: int | None


class _Recorder:
    """Guesses from vision and geometry alone, so that no fitted weights shape the examples."""

    def __init__(self, ranker: FusedRanker) -> None:
        self._ranker = ranker
        self._last: tuple[Request, Findings] | None = None

    def rank(self, request: Request) -> Scores:
        found = self._ranker.examine(request)
        self._last = request, found
        return Scores(softmax(found.features.gap + found.features.spatial))

    def example(self, outcome: Outcome) -> Iterator[FusionExample]:
        assert self._last is not None
        request, found = self._last
        ids = [candidate.id for candidate in request.candidates]
        if found.is_literal:
            return
        if outcome.target_id is None:
            yield FusionExample(found.features, None)
        elif outcome.target_id in ids and not np.any(found.rulings.taught):
            yield FusionExample(found.features, ids.index(outcome.target_id))


def record(
    folder: Path,
    episode: Episode,
    models: ModelSet,
    ranker: FusedRanker,
    seed: int,
) -> list[FusionExample]:
    """Play an episode five times, with users who correct more or less, and collect the examples.

    Requests for absent kinds are added. Requests that the fusion would not decide are left out.

    Args:
        folder: The folder that the pictures' paths start from.
        episode: The episode to play.
        models: The encoders.
        ranker: Computes the features. Its fusion is not used.
        seed: Seeds the order and the users, together with the episode's ID.
    """
    rng, recorder = random.Random(f"{seed} {episode.id}"), _Recorder(ranker)
    # A chat keeps its order, which carries its follow-ups. Any other order is shuffled: some games
    # name each object once a round, and a robot cannot win by elimination.
    is_chat = any(turn.target is None for turn in episode.turns)
    examples: list[FusionExample] = []
    for user in (TEACHER, TEACHER, TEACHER, HALF_CORRECTING, SILENT):
        turns = episode.turns if is_chat else shuffled(episode, rng)
        if is_chat and examples and user is TEACHER:
            turns = turns[rng.randrange(len(turns) // 2 + 1) :]
        probes = absent_requests.made_up(episode, absent_requests.TRAINING_KINDS, 6, rng)
        with EpisodePlayer(folder, episode, models, recorder) as player:
            for outcome in (player.ask(probe, learn=False) for probe in probes[::2]):
                examples += recorder.example(outcome)
            for outcome in player.play(turns, user, rng):
                examples += recorder.example(outcome)
            for outcome in (player.ask(probe, learn=False) for probe in probes[1::2]):
                examples += recorder.example(outcome)
    return examples
