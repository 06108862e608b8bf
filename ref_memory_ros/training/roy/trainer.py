"""Trains the paper's models in its two stages: on many texts, then on a few episodes."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from tqdm import tqdm

from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
from ref_memory_ros.benchmarks.common.episodes import DataSet, Episode
from ref_memory_ros.benchmarks.grounding.paper_questions import LabelledQuestion, text_questions
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.models.hub import default_cache
from ref_memory_ros.training.roy import files
from ref_memory_ros.training.roy.encoders import Attention, BiLstmMax, Encoder, Lstm, Pretrained
from ref_memory_ros.training.roy.fitting import ON_PICTURES, ON_TEXT, fit
from ref_memory_ros.training.roy.networks import (
    Addition,
    Concatenation,
    CoreferenceNetwork,
    PaperNetwork,
    Visual,
)
from ref_memory_ros.training.roy.ranker import record
from ref_memory_ros.training.roy.vectors import Vectors

COREFERENCE: dict[str, Callable[[Vectors], Encoder]] = {
    "coref-lstm": Lstm,
    "coref-bilstm": BiLstmMax,
    "coref-attention": Attention,
    "coref-sentence": Pretrained,
}
JOINT: dict[str, Callable[[Visual, CoreferenceNetwork], PaperNetwork]] = {
    "joint-add": Addition,
    "joint-concat": Concatenation,
}
SUPERVISED = (*COREFERENCE, *JOINT)
_IN_JOINT = "coref-sentence"


class PaperTrainer:
    """Trains the `SUPERVISED` models, caches the first stage on disk, and plays each episode once.

    Args:
        models: The encoders.
        seed: Seeds the weights, the questions and the batches.

    Attributes:
        vectors: The frozen embeddings that all its networks share.
    """

    def __init__(self, models: CachedModels, seed: int) -> None:
        self.vectors = Vectors(models)
        self._models, self._seed = models, seed
        self._texts: dict[tuple[Episode, ...], tuple[list[LabelledQuestion], str]] = {}
        self._played: dict[tuple[Path, tuple[Episode, ...]], Sequence[LabelledQuestion]] = {}

    def on_text(self, name: str, texts: Sequence[Episode]) -> CoreferenceNetwork:
        """Train the first stage of the method `name` on `texts`, or load it from the cache.

        Without pictures, a joint model can train only its coreference part.

        Raises:
            InputError: No episode has turns about two or more objects, or the cached file is
                damaged.
        """
        name = _IN_JOINT if name in JOINT else name
        examples, digest = self._text_examples(tuple(texts))
        network, path = self._coreference(name), default_cache() / f"{name}-{digest}.safetensors"
        if path.exists():
            files.load_into(network, path)
        else:
            fit(network, examples, ON_TEXT, self._seed, f"{name} on text")
            files.save(network, path, name, (each.id for each in texts))
        return network

    def fit(self, name: str, texts: Sequence[Episode], sets: Sequence[DataSet]) -> PaperNetwork:
        """Train the method `name` on `texts` and then on `sets`. No other episode shapes it.

        Raises:
            InputError: Either stage has nothing to learn from.
        """
        network = self._full_network(name, self.on_text(name, texts))
        examples = [example for each in sets for example in self._picture_examples(each)]
        if not examples:
            raise InputError("No turn of these episodes has its target among its candidates.")
        fit(network, examples, ON_PICTURES, self._seed, f"{name} on pictures")
        return network

    def load(self, name: str, path: Path) -> PaperNetwork:
        """The network of the method `name`, from `path`. Raises InputError if it does not fit."""
        network = self._full_network(name, self._coreference(_IN_JOINT if name in JOINT else name))
        files.load_into(network, path)
        return network

    def _coreference(self, name: str) -> CoreferenceNetwork:
        # Loading a pretrained model may draw random numbers, so it happens before the seeding.
        COREFERENCE[name](self.vectors)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self._seed)
            return CoreferenceNetwork(COREFERENCE[name](self.vectors))

    def _full_network(self, name: str, coreference: CoreferenceNetwork) -> PaperNetwork:
        if name not in JOINT:
            return coreference
        visual = Visual(self.vectors)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self._seed)
            return JOINT[name](visual, coreference)

    def _text_examples(self, texts: tuple[Episode, ...]) -> tuple[list[LabelledQuestion], str]:
        """With a digest of all that shapes the first stage: data, seed, models and this code."""
        if texts not in self._texts:
            examples = list(text_questions(texts, self._seed))
            if not examples:
                raise InputError("No text episode has turns about two or more objects.")
            code = [path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))]
            made_of = (examples, self._seed, self.vectors.sentences.name, code)
            self._texts[texts] = examples, hashlib.sha256(repr(made_of).encode()).hexdigest()[:16]
        return self._texts[texts]

    def _picture_examples(self, data: DataSet) -> list[LabelledQuestion]:
        groups: dict[str, list[Episode]] = {}
        for episode in data.episodes:
            groups.setdefault(episode.group, []).append(episode)
        examples: list[LabelledQuestion] = []
        for episodes in tqdm(groups.values(), desc="playing episodes", leave=False, disable=None):
            key = data.folder, tuple(episodes)
            if key not in self._played:
                self._played[key] = record(DataSet(*key), self._models, self.vectors)
            examples += self._played[key]
        return examples
