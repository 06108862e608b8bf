"""DINOv2, which tells one individual thing from another better than a model trained on captions."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from ref_memory_ros.core.types import Floats, Picture
from ref_memory_ros.models.engines.network import Network, load_network
from ref_memory_ros.models.engines.network_spec import GraphSpec, NetworkSpec, library_module
from ref_memory_ros.models.engines.pixels import IMAGENET, as_batch
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.graphs import dino
from ref_memory_ros.models.graphs.dino import PATCH
from ref_memory_ros.models.hub import hub_file, hub_version
from ref_memory_ros.models.revisions import WEIGHTS

NAME = "facebook/dinov2-small"
MAP_SIZE = 336, 252
SIDE = 112  # Larger pictures cost twice as much and told simulated things apart no better.


class Dino:
    """The default `InstanceEncoder`.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._network = _load("dino-tokens", 2, (SIDE, SIDE), runtime)

    def embed_cut_out(self, picture: Picture, cover: Floats) -> Floats:
        """The features of one thing, summed over the picture and the same upside down.

        Args:
            picture: The thing on plain grey.
            cover: Height x width, 1 on the thing and 0 beside it.

        Returns:
            Two unit vectors of 384 end to end: that of the whole, and that of the covered patches.
        """
        tokens = self._tokens([picture, picture[::-1, ::-1]])
        shares = cv2.resize(cover, (SIDE // PATCH,) * 2, interpolation=cv2.INTER_AREA).ravel()
        rows = np.array([tokens[:, 0].sum(0), shares @ (tokens[0, 1:] + tokens[1, :0:-1])])
        return np.asarray((rows / np.linalg.norm(rows, axis=1, keepdims=True)).ravel())

    def _tokens(self, pictures: Sequence[Picture]) -> Floats:
        # The model's own processor cuts the edges off, and a tight crop has none to spare.
        pixels = as_batch(pictures, (SIDE, SIDE), Image.Resampling.BICUBIC, IMAGENET)
        return self._network(pixels)[0]


class DinoMap:
    """Gives features that say what each part of a picture is, however it is painted or lit.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._network = _load("dino-map", 1, MAP_SIZE, runtime)

    def encode(self, rgb: Picture) -> Floats:
        """The feature map of a whole picture, as 1 x 384 channels x 18 rows x 24 columns."""
        (tokens,) = self._network(map_pixels(rgb))
        return tokens[0, 1:].T.reshape(1, -1, MAP_SIZE[1] // PATCH, MAP_SIZE[0] // PATCH).copy()


def map_pixels(rgb: Picture) -> Floats:
    """The input of `DinoMap`."""
    return as_batch([rgb], MAP_SIZE, Image.Resampling.BICUBIC, IMAGENET)


def _load(name: str, count: int, size: tuple[int, int], runtime: Runtime) -> Network:
    example = np.zeros((count, 3, *size[::-1]), np.float32)
    graph = GraphSpec(dino.tokens, hub_file(NAME, WEIGHTS), name)
    build = library_module("DinoTokens")
    return load_network(NetworkSpec(name, hub_version(NAME), build, [example], [], graph), runtime)
