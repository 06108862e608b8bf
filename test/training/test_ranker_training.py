import random
from functools import partial

import numpy as np
import pytest

from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
from ref_memory_ros.benchmarks.common.episodes import DataSet, Episode, read_episodes
from ref_memory_ros.benchmarks.grounding import absent_requests
from ref_memory_ros.benchmarks.grounding.player import TEACHER, EpisodePlayer
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.grounding.scores.position_prior import framing_scores
from ref_memory_ros.grounding.weights import Weights, shipped_weights
from ref_memory_ros.training.grounding import train
from ref_memory_ros.training.grounding.fusion import fit_fusion
from ref_memory_ros.training.grounding.position_prior import fit_framing
from ref_memory_ros.training.grounding.projection import fit_projection
from ref_memory_ros.training.grounding.table_episodes import write_episodes
from ref_memory_ros.training.grounding.train import FusionTrainer

pytestmark = pytest.mark.slow


def test_a_fusion_fitted_to_simulated_tables_is_saved_and_grounds_at_another(tmp_path, monkeypatch):
    monkeypatch.setattr(train, "fit_fusion", partial(fit_fusion, steps=100))
    write_episodes(tmp_path, scenes=3, seed=99)
    *seen, unseen = read_episodes(tmp_path)
    models = CachedModels(Settings(), tmp_path)
    trainer = FusionTrainer(shipped_weights(), models, seed=0)
    trainer.fit([DataSet(tmp_path, seen)]).save(tmp_path / "own.safetensors")
    weights = Weights.load(tmp_path / "own.safetensors")
    assert weights.fitted_on == {each.id for each in seen}
    with EpisodePlayer(tmp_path, unseen, models, trainer.ranker(weights)) as stage:
        right = [each.is_right for each in stage.play(unseen.turns, TEACHER, random.Random(0))]
    assert np.mean(right) > 0.6


def test_framing_learns_where_words_point(tmp_path):
    boxes = [(0, 40, 20, 60), (70, 40, 90, 60)]
    objects = [{"id": at, "box": box} for at, box in enumerate(boxes)]
    turns = [{"text": "to the west", "target": 0}, {"text": "to the east", "target": 1}]
    episode = Episode(id="one", image_size=(100, 100), objects=objects, turns=turns)
    sentences = CachedModels(Settings(), tmp_path).sentences()
    weights = fit_framing([episode], sentences, seed=0, steps=50)
    (east,) = sentences.embed(["the one in the east"])
    assert np.argmax(framing_scores(east, boxes[::-1], (100, 100), weights)) == 0


def test_texts_that_name_no_object_twice_are_refused(tmp_path):
    episode = Episode(id="one", objects=[{"id": 0}], turns=[{"text": "the mug", "target": 0}])
    with pytest.raises(InputError, match="two or more turns"):
        fit_projection([episode], CachedModels(Settings(), tmp_path).sentences(), seed=0)


def test_no_absent_kind_that_scores_the_model_has_trained_it():
    assert set(absent_requests.TEST_KINDS).isdisjoint(absent_requests.TRAINING_KINDS)
