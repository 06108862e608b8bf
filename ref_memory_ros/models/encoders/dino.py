"""DINOv2, which tells one individual thing from another better than a model trained on captions."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from PIL import Image

from ref_memory_ros.core.types import Floats, Picture
from ref_memory_ros.models.engines.network import load_network
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.pixels import IMAGENET, as_batch
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub, hub_version

NAME = "facebook/dinov2-small"
PATCH = 14
MAP_SIZE = 336, 252
SIDE = 112  # Larger pictures cost twice as much and told simulated things apart no better.


class Dino:
    """The default `InstanceEncoder`.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, runtime: Runtime) -> None:
        example = np.zeros((2, 3, SIDE, SIDE), np.float32)
        version = hub_version(NAME)
        spec = NetworkSpec("dino-tokens", version, _Tokens, [example], [0], allows_int8=True)
        self._network = load_network(spec, runtime)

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


class _Tokens(torch.nn.Module):
    """Gives the token of the whole picture, and then one for each patch."""

    def __init__(self) -> None:
        from transformers import Dinov2Model

        super().__init__()
        self.model = from_hub(Dinov2Model.from_pretrained, NAME)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        tokens: torch.Tensor = self.model(pixel_values=pixels).last_hidden_state
        return tokens


class DinoMap:
    """Gives features that say what each part of a picture is, however it is painted or lit.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, runtime: Runtime) -> None:
        example = np.zeros((1, 3, *MAP_SIZE[::-1]), np.float32)
        spec = NetworkSpec("dino-map", hub_version(NAME), _Map, [example], [], allows_int8=True)
        self._network = load_network(spec, runtime)

    def encode(self, rgb: Picture) -> Floats:
        """The feature map of a whole picture, as 1 x 384 channels x 18 rows x 24 columns."""
        return self._network(as_batch([rgb], MAP_SIZE, Image.Resampling.BICUBIC, IMAGENET))[0]


class _Map(_Tokens):
    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        patches = super().forward(pixels)[:, 1:]
        return patches.transpose(1, 2).reshape(1, -1, MAP_SIZE[1] // PATCH, MAP_SIZE[0] // PATCH)
