"""The methods that the benchmarks compare, by name: how each is trained, and scored fairly."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
from ref_memory_ros.benchmarks.common.episodes import DataSet, Episode
from ref_memory_ros.benchmarks.grounding.cross_validation import (
    DEFAULT_FOLDS,
    Method,
    cross_validated,
    fixed,
)
from ref_memory_ros.benchmarks.grounding.hard_split import FitText
from ref_memory_ros.benchmarks.grounding.paper_questions import Scorer
from ref_memory_ros.benchmarks.grounding.vision_baseline import VisionRanker
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Ranker
from ref_memory_ros.grounding.weights import Weights, shipped_weights
from ref_memory_ros.training.grounding.projection import fit_projection
from ref_memory_ros.training.grounding.softness import SoftnessTrainer
from ref_memory_ros.training.grounding.train import FusionTrainer, text_weights
from ref_memory_ros.training.roy import files
from ref_memory_ros.training.roy.baselines import BASELINES, by_similarity, cosine_of
from ref_memory_ros.training.roy.ranker import PaperRanker
from ref_memory_ros.training.roy.trainer import COREFERENCE, SUPERVISED, PaperTrainer

PAPER = ("vision", *BASELINES, *SUPERVISED)
WITH_PICTURES = ("ours", *PAPER)
TEXT_ONLY = (*BASELINES, *COREFERENCE, "projection")
TRAINED = ("ours", *SUPERVISED)


def choose(names: Sequence[str], known: Sequence[str]) -> list[str]:
    """Expand `names` into methods from `known`, each once and in order.

    `all` stands for every known method, and `paper` for those of Roy et al.'s Table 2.

    Raises:
        InputError: A name is none of these.
    """
    meanings = {name: [name] for name in known}
    meanings |= {"paper": [name for name in known if name in PAPER], "all": list(known)}
    if unknown := [name for name in names if name not in meanings]:
        raise InputError(f"There is no method '{unknown[0]}' here. Use {', '.join(meanings)}.")
    return list(dict.fromkeys(each for name in names for each in meanings[name]))


def weights_by_method(paths: Sequence[Path], sets: Sequence[DataSet]) -> dict[str, Path]:
    """Give each weights file under the name of the method that it is for.

    Raises:
        InputError: A file is unreadable, is for no trained method, may have seen an episode of
            `sets`, or is the second for its method.
    """
    found: dict[str, Path] = {}
    for path in (each.expanduser() for each in paths):
        made = files.provenance(path)
        name = made.method or "ours"
        if name not in TRAINED:
            raise InputError(f"{path} is for the method '{name}', which has no weights here.")
        if not _is_unseen(sets, made.fitted_on):
            raise InputError(
                f"{path} was fitted to some of these episodes, or does not say. "
                "Leave out --weights to cross-validate, or give other --data."
            )
        if found.setdefault(name, path) != path:
            raise InputError(f"{found[name]} and {path} are both for {name}. Give one of them.")
    return found


class Methods:
    """Trains the methods by name, and makes them ready to be scored.

    Args:
        models: The encoders.
        seed: Seeds the training and the folds.
        settings: Those of the sessions in which spatial words are fitted. None gives the defaults.
    """

    def __init__(self, models: CachedModels, seed: int, settings: Settings | None = None) -> None:
        self._models, self._seed, self._settings = models, seed, settings or Settings()
        self._paper = PaperTrainer(models, seed)

    def train(
        self, name: str, texts: Sequence[Episode], sets: Sequence[DataSet], output: Path
    ) -> None:
        """Train one method, and write its weights.

        Args:
            name: One of `TRAINED`.
            texts: Episodes that need no pictures, for the first stage.
            sets: Episodes with pictures, for the second.
            output: The safetensors file to write.

        Raises:
            InputError: The episodes have too little to learn from.
        """
        if name == "ours":
            start = text_weights(texts, self._models, self._seed)
            FusionTrainer(start, self._models, self._seed).fit(sets).save(output)
        else:
            seen = {episode.id for episode in texts} | _ids(sets)
            files.save(self._paper.fit(name, texts, sets), output, name, seen)

    def train_softness(self, weights: Weights, sets: Sequence[DataSet]) -> Weights:
        """These weights, with the softness of spatial words fitted to `sets`."""
        ranker_with = FusionTrainer(weights, self._models, self._seed).ranker
        return SoftnessTrainer(weights, ranker_with, self._models, self._settings).fit(sets)

    def from_file(self, name: str, path: Path) -> Method:
        """The method `name` with the weights in `path`, which `weights_by_method` has accepted.

        Raises:
            InputError: The weights do not fit the method's network.
        """
        fitting = f"the weights in {path}, fitted to none of these episodes"
        if name != "ours":
            return fixed(self._paper_ranker(self._paper.load(name, path).score), fitting)
        try:
            weights = Weights.load(path)
        except (KeyError, RuntimeError) as error:
            raise InputError(f"{path} does not fit the default ranker. Train it again.") from error
        return fixed(FusionTrainer(weights, self._models, self._seed).ranker(weights), fitting)

    def for_sets(
        self, name: str, sets: Sequence[DataSet], texts: Sequence[Episode], folds: int | None
    ) -> Method:
        """A method that can be scored on `sets`, cross-validated if it has to be.

        Args:
            name: One of `WITH_PICTURES`.
            sets: The episodes that will be scored.
            texts: Episodes for the first stage of the paper's trained models. Those that share an
                ID or a group with `sets` are left out.
            folds: How many folds to use. With None, `ours` keeps the shipped weights if they have
                seen none of `sets`, and cross-validation uses `DEFAULT_FOLDS`.

        Raises:
            InputError: There are too few episodes to train on, or to cross-validate.
        """
        if name == "ours":
            return self._ours(sets, folds)
        if name == "vision":
            return fixed(VisionRanker(TextVectors(self._models.captions())), "not fitted")
        if name in BASELINES:
            return fixed(self._paper_ranker(self._fit_text(name, ())), "not fitted")
        scored = _ids(sets) | {episode.group for each in sets for episode in each.episodes}
        others = [episode for episode in texts if scored.isdisjoint({episode.id, episode.group})]
        return cross_validated(
            sets,
            lambda rest: self._paper_ranker(self._paper.fit(name, others, rest).score),
            folds or DEFAULT_FOLDS,
            self._seed,
        )

    def text_only(self, name: str) -> FitText:
        """A function that trains `name`, one of `TEXT_ONLY`, on episodes and gives its scorer."""
        return partial(self._fit_text, name)

    def _ours(self, sets: Sequence[DataSet], folds: int | None) -> Method:
        weights = shipped_weights()
        trainer = FusionTrainer(weights, self._models, self._seed)
        is_unseen = _is_unseen(sets, weights.fitted_on)
        if is_unseen and not weights.softness_fitted_on.isdisjoint(_ids(sets)):
            # Such episodes have few targets, whose places a fusion would learn.
            spatial = SoftnessTrainer(weights, trainer.ranker, self._models, self._settings)
            return cross_validated(
                sets,
                lambda rest: trainer.ranker(spatial.fit(rest)),
                folds or DEFAULT_FOLDS,
                self._seed,
            )
        if folds is None and is_unseen:
            fitting = "the shipped weights, fitted to none of these episodes"
            return fixed(trainer.ranker(weights), fitting)
        return cross_validated(
            sets, lambda rest: trainer.ranker(trainer.fit(rest)), folds or DEFAULT_FOLDS, self._seed
        )

    def _fit_text(self, name: str, texts: Sequence[Episode]) -> Scorer:
        if name in BASELINES:
            return by_similarity(BASELINES[name](self._paper.vectors))
        if name in COREFERENCE:
            return self._paper.on_text(name, texts).score
        sentences = self._paper.vectors.sentences
        projection = fit_projection(texts, sentences, self._seed)
        return by_similarity(cosine_of(lambda phrases: sentences.embed(phrases) @ projection))

    def _paper_ranker(self, scorer: Scorer) -> Ranker:
        return PaperRanker(scorer, self._paper.vectors)


def _ids(sets: Sequence[DataSet]) -> set[str]:
    return {episode.id for each in sets for episode in each.episodes}


def _is_unseen(sets: Sequence[DataSet], fitted_on: frozenset[str]) -> bool:
    # Weights that list no episodes do not say what they have seen.
    return bool(fitted_on) and fitted_on.isdisjoint(_ids(sets))
