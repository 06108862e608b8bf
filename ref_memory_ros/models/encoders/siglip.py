"""SigLIP2. The two towers load apart, since perception and grounding each need only one."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from PIL import Image

from ref_memory_ros.core.types import Floats, Picture
from ref_memory_ros.models.encoders.padding import POSITIONS, Padding, load_paddings
from ref_memory_ros.models.encoders.token_table import TokenTable, load_tokenizer
from ref_memory_ros.models.engines.network import embed_in_batches, load_network
from ref_memory_ros.models.engines.network_spec import GraphSpec, NetworkSpec, library_module
from ref_memory_ros.models.engines.pixels import as_batch
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.graphs import siglip
from ref_memory_ros.models.hub import hub_file, hub_version
from ref_memory_ros.models.revisions import WEIGHTS

NAME = "google/siglip2-base-patch16-224"
SIDE = 224
_SCALE = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)


def pixels_of(pictures: Sequence[Picture]) -> Floats:
    """The picture tower's input. Each picture is stretched to a square."""
    return as_batch(pictures, (SIDE, SIDE), Image.Resampling.BILINEAR, _SCALE)


class SiglipPictures:
    """The `PictureEncoder` for photos, which works out every token and never runs in int8.

    Raises:
        ModelError: The model cannot be loaded.
    """

    name = NAME

    def __init__(self, runtime: Runtime) -> None:
        example = np.zeros((2, 3, SIDE, SIDE), np.float32)
        build, graph = (
            library_module("PictureTower"),
            GraphSpec(siglip.pictures, hub_file(NAME, WEIGHTS)),
        )
        spec = NetworkSpec("siglip-pictures", hub_version(NAME), build, [example], [(0, 0)], graph)
        self._network = load_network(spec, runtime)

    def embed(self, pictures: Sequence[Picture]) -> Floats:
        """Embed one or more pictures, each stretched to a square, as N x 768 unit vectors."""
        return embed_in_batches(pictures, lambda batch: self._network(pixels_of(batch))[0])


class CaptionTokens:
    """Turns texts into the input of the text tower, which was trained on lower case."""

    def __init__(self) -> None:
        self._tokenize, weights = load_tokenizer(NAME, POSITIONS), hub_file(NAME, WEIGHTS)
        self._words = TokenTable(weights, "text_model.embeddings.token_embedding.weight")
        places = TokenTable(weights, "text_model.embeddings.position_embedding.weight")
        self._places, self._blank = places.rows(range(POSITIONS)), self._words.rows([0])

    def ids(self, text: str) -> list[int]:
        """The tokens of a text and its end mark, cut off at 64."""
        return self._tokenize(text.lower())[0]

    def rows(self, ids: Sequence[int]) -> Floats:
        """The embedding of each of the 64 positions, which are blank after the tokens `ids`."""
        blanks = self._blank.repeat(POSITIONS - len(ids), 0)
        return np.asarray(np.vstack([self._words.rows(ids), blanks]) + self._places)


class SiglipTexts:
    """The `TextEncoder` whose embeddings can be compared with those of `SiglipPictures`.

    In int8 it also guesses most of a short text's padding.

    Raises:
        ModelError: The model cannot be loaded.
    """

    name = NAME

    def __init__(self, runtime: Runtime) -> None:
        self._tokens, whole = CaptionTokens(), Padding.whole()
        short = load_paddings() if runtime.int8 else {}
        self._paddings = short | {POSITIONS: whole}
        examples = [np.zeros((1, POSITIONS, siglip.WIDTH), np.float32), whole.mixes, whole.offsets]
        graph = GraphSpec(siglip.texts, hub_file(NAME, WEIGHTS), "siglip")
        usual = [
            ((1, len(each.positions), siglip.WIDTH), each.mixes.shape, each.offsets.shape)
            for each in short.values()
        ]
        build, free = library_module("TextTower"), [(0, 1), (1, 2)]
        spec = NetworkSpec("siglip-texts", hub_version(NAME), build, examples, free, graph, usual)
        self._network = load_network(spec, runtime)

    def without_guessing(self) -> "SiglipTexts":
        """The same encoder on the same network, which works out every position."""
        whole = copy(self)
        whole._paddings = {POSITIONS: self._paddings[POSITIONS]}
        return whole

    def embed(self, texts: Sequence[str]) -> Floats:
        """Embed one or more texts as N x 768 unit vectors. Each is cut off at 64 tokens."""
        return embed_in_batches(texts, lambda batch: np.concatenate([*map(self._forward, batch)]))

    def _forward(self, text: str) -> Floats:
        ids = self._tokens.ids(text)
        padding = self._paddings[min(each for each in self._paddings if each >= len(ids))]
        rows = self._tokens.rows(ids)[padding.positions]
        return self._network(rows[None], padding.mixes, padding.offsets)[0]
