"""SAM 2.1, which outlines the thing at a point or in a box."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from ref_memory_ros.core.types import Floats, Picture
from ref_memory_ros.models.engines.network import load_network
from ref_memory_ros.models.engines.network_spec import GraphSpec, NetworkSpec, library_module
from ref_memory_ros.models.engines.pixels import IMAGENET, as_batch
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.graphs import sam_decoder, sam_encoder
from ref_memory_ros.models.hub import hub_file, hub_version
from ref_memory_ros.models.revisions import WEIGHTS

NAME = "facebook/sam2.1-hiera-tiny"
SIZE = 512, 384
"""Every picture is stretched to this width and height. SAM's own 1024 x 1024 costs six times as
much."""
_BLANK, _POINT, _FIRST_CORNER, _LAST_CORNER = -1, 1, 2, 3


@dataclass(frozen=True, eq=False)
class Encoding:
    """A picture's feature maps, each 1 x channels x rows x columns."""

    fine: Floats
    """32 channels at a quarter of `SIZE`."""
    middle: Floats
    """64 channels at an eighth."""
    coarse: Floats
    """256 channels at a sixteenth."""


@dataclass(frozen=True, eq=False)
class Outlines:
    """Four masks for each prompt: a best guess, and three of different extent."""

    logits: Floats
    """Prompts x 4 x rows x columns, at a quarter of `SIZE`. Above 0 is on the thing."""
    qualities: Floats
    """Prompts x 4: the overlap with the true mask that SAM expects."""


def pixels_of(rgb: Picture) -> Floats:
    """The encoder's input."""
    return as_batch([rgb], SIZE, Image.Resampling.BILINEAR, IMAGENET)


class Sam:
    """SAM's encoder and decoder, so that a picture is encoded once for many prompts.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, runtime: Runtime) -> None:
        (width, height), version = SIZE, f"{hub_version(NAME)} {SIZE}"
        picture = np.zeros((1, 3, height, width), np.float32)
        weights = hub_file(NAME, WEIGHTS)
        build, graph = library_module("SamEncoder"), GraphSpec(sam_encoder.maps, weights)
        # In bfloat16 the coarse map is 17% off, and things in heaps are lost.
        spec = NetworkSpec(
            "sam-encoder", version, build, [picture], [], graph, allows_bfloat16=False
        )
        self._encoder = load_network(spec, runtime)
        maps = [
            np.zeros((1, channels, height // stride, width // stride), np.float32)
            for channels, stride in ((32, 4), (64, 8), (256, 16))
        ]
        prompts = np.zeros((1, 3, 2), np.float32), np.zeros((1, 3), np.int64)
        build, graph = library_module("SamDecoder"), GraphSpec(sam_decoder.outlines, weights)
        spec = NetworkSpec("sam-decoder", version, build, [*maps, *prompts], [], graph)
        self._decoder = load_network(spec, runtime)

    def encode(self, rgb: Picture) -> Encoding:
        """Compute the feature maps of a picture, which is stretched to `SIZE`."""
        return Encoding(*self._encoder(pixels_of(rgb)))

    def at_points(self, encoding: Encoding, points: Floats) -> Outlines:
        """Outline what is at each of N x 2 points (x, y), in shares of the picture. N > 0."""
        return self._decode(encoding, np.stack([points] * 3, axis=1), (_POINT, _BLANK, _BLANK))

    def in_boxes(self, encoding: Encoding, boxes: Floats) -> Outlines:
        """Outline what is in each of N x 4 boxes, in shares of the picture. N > 0."""
        corners = boxes.reshape(-1, 2, 2)[:, [0, 1, 1]]
        return self._decode(encoding, corners, (_FIRST_CORNER, _LAST_CORNER, _BLANK))

    def _decode(self, encoding: Encoding, points: Floats, roles: tuple[int, ...]) -> Outlines:
        maps = encoding.fine, encoding.middle, encoding.coarse
        prompts = np.array(points, np.float32, order="C")[:, None]
        outputs = [self._decoder(*maps, each, np.array([roles])) for each in prompts]
        return Outlines(*map(np.concatenate, zip(*outputs, strict=True)))
