"""Makes the weights of the default ranker."""

from collections.abc import Sequence
from dataclasses import replace

from tqdm import tqdm

from ref_memory_ros.benchmarks.common.episodes import DataSet, Episode
from ref_memory_ros.benchmarks.grounding.player import is_scored
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.grounding.ranker import FusedRanker
from ref_memory_ros.grounding.scores.fusion import untrained_fusion
from ref_memory_ros.grounding.scores.patterns import embed_patterns
from ref_memory_ros.grounding.scores.vocabulary import COLOUR_PROMPTS, KIND_PROMPTS, Vocabulary
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.weights import Weights
from ref_memory_ros.language.references.description_parser import DescriptionParser
from ref_memory_ros.training.grounding.examples import FusionExample, record
from ref_memory_ros.training.grounding.fusion import fit_fusion
from ref_memory_ros.training.grounding.position_prior import fit_framing
from ref_memory_ros.training.grounding.projection import fit_projection


def text_weights(texts: Sequence[Episode], models: ModelSet, seed: int) -> Weights:
    """Weights whose parts that need no pictures are fitted to `texts`, and whose fusion is not.

    Raises:
        InputError: The episodes lack repeated references to an object, or boxes.
    """
    captions = models.captions()
    kinds, colours = captions.embed(KIND_PROMPTS), captions.embed(COLOUR_PROMPTS)
    vocabulary = Vocabulary(kinds, colours, embed_patterns(captions))
    projection = fit_projection(texts, models.sentences(), seed)
    return Weights(
        vocabulary, projection, fit_framing(texts, models.sentences(), seed), untrained_fusion(seed)
    )


class FusionTrainer:
    """Fits the fusion, again and again if need be: each episode is played only once.

    Args:
        start: The weights of every other part, which stay as they are.
        models: The encoders.
        seed: Seeds the playing and the training.
    """

    def __init__(self, start: Weights, models: ModelSet, seed: int) -> None:
        self._start, self._models, self._seed = start, models, seed
        self._texts = TextVectors(models.captions()), TextVectors(models.sentences())
        self._parser = DescriptionParser(models.tagger("descriptions"))
        self._examples: dict[Episode, list[FusionExample]] = {}

    def fit(self, sets: Sequence[DataSet]) -> Weights:
        """The starting weights with a new fusion, which depends on `sets` and no other episodes."""
        played = [(each, one) for each in sets for one in each.episodes if is_scored(one)]
        ranker = self.ranker(self._start)
        for each, episode in tqdm(played, desc="playing episodes", leave=False, disable=None):
            if episode not in self._examples:
                recorded = record(each.folder, episode, self._models, ranker, self._seed)
                self._examples[episode] = recorded
        examples = [example for _, episode in played for example in self._examples[episode]]
        fitted_on = frozenset(episode.id for _, episode in played)
        return replace(self._start, fusion=fit_fusion(examples, self._seed), fitted_on=fitted_on)

    def ranker(self, weights: Weights) -> FusedRanker:
        """The default ranker with these weights and this trainer's text encoders."""
        return FusedRanker(*self._texts, self._parser, weights)
