"""Brings the feature maps of a picture up to date where only a small part of it has changed.

The backbones then see a window of half the width and height, at a quarter of the cost.
"""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from ref_memory_ros.core.types import Floats, Mask, Picture
from ref_memory_ros.models.encoders import dino
from ref_memory_ros.models.engines.network import Network, load_network
from ref_memory_ros.models.engines.network_spec import GraphSpec, NetworkSpec
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.graphs import dino as dino_graph
from ref_memory_ros.models.graphs import sam_encoder
from ref_memory_ros.models.hub import hub_file, hub_version
from ref_memory_ros.models.revisions import WEIGHTS
from ref_memory_ros.models.segmenter import sam

_STEPS = np.array([8, 6])
"""A window starts at a multiple of an eighth of the width and a sixth of the height, where the
patches of both backbones line up."""
_COMPARED_SIZE = 256, 192
_NOISE_LEVELS, _SPECK_PIXELS = 14, 4
_MARGIN = 0.03
"""The features are renewed this far around what has changed, in shares of the picture."""


def small_copy(rgb: Picture) -> Picture:
    """What `changed_pixels` compares. Shrinking averages most of a camera's noise away."""
    return np.asarray(cv2.resize(rgb, _COMPARED_SIZE, interpolation=cv2.INTER_AREA))


def changed_pixels(before: Picture, now: Picture) -> Mask:
    """Where two small copies differ, apart from specks."""
    differs = (cv2.absdiff(before, now).max(2) > _NOISE_LEVELS).astype(np.uint8)
    _, parts, stats, _ = cv2.connectedComponentsWithStats(differs)
    return np.asarray(
        (differs > 0) & (stats[:, cv2.CC_STAT_AREA] > _SPECK_PIXELS)[parts.astype(int)]
    )


@dataclass(frozen=True, eq=False)
class Patch:
    """A part of a picture. Both arrays are in shares of the picture.

    Attributes:
        box: What is renewed, as (x1, y1, x2, y2).
        corner: The top left of the window that holds it.
    """

    box: Floats
    corner: Floats

    @classmethod
    def around(cls, changed: Mask) -> "Patch | None":
        """The patch for some changed pixels, or None if no window holds them all."""
        x, y, width, height = cv2.boundingRect(changed.astype(np.uint8))
        low, high = np.divide([(x, y), (x + width, y + height)], changed.shape[::-1])
        corner = (np.round(((low + high) / 2 - 0.25) * _STEPS) / _STEPS).clip(0, 0.5)
        if (low < corner).any() or (high > corner + 0.5).any():
            return None
        box = np.clip([low - _MARGIN, high + _MARGIN], corner, corner + 0.5)
        return cls(box.ravel(), corner)

    def cells(self, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The window's rows and columns in a grid whose `shape` ends in its rows and columns."""
        sides = zip(self.corner[::-1], shape[-2:], strict=True)
        rows, columns = (round(share * side) + np.arange(side // 2) for share, side in sides)
        return rows, columns

    def mask(self, shape: tuple[int, ...]) -> Mask:
        """The cells of such a grid that `box` touches."""
        (x1, y1), (x2, y2) = np.round(self.box.reshape(2, 2) * shape[:-3:-1], 3)
        rows, columns = np.ogrid[: shape[-2], : shape[-1]]
        return np.asarray((rows + 1 > y1) & (rows < y2) & (columns + 1 > x1) & (columns < x2))

    def pasted(self, window: Floats, whole: Floats) -> Floats:
        """A copy of the map `whole`, with `box` taken from the same map of the window."""
        is_new, renewed = self.mask(whole.shape), whole.copy()
        renewed[..., is_new] = window[..., is_new[np.ix_(*self.cells(whole.shape))]]
        return renewed


class Patcher:
    """The two backbones, for a window. It needs OpenVINO.

    Raises:
        ModelError: A model cannot be loaded.
    """

    def __init__(self, runtime: Runtime) -> None:
        graph = GraphSpec(partial(sam_encoder.maps, whole=sam.SIZE), hub_file(sam.NAME, WEIGHTS))
        self._sam = _load("sam-window", sam.NAME, sam.SIZE, 4, graph, runtime)
        draw = partial(dino_graph.tokens, whole=dino.MAP_SIZE)
        graph = GraphSpec(draw, hub_file(dino.NAME, WEIGHTS), "dino-map")
        self._dino = _load(
            "dino-window", dino.NAME, dino.MAP_SIZE, dino_graph.PATCH, graph, runtime
        )

    def renewed(
        self, rgb: Picture, patch: Patch, encoding: sam.Encoding, meaning: Floats
    ) -> tuple[sam.Encoding, Floats]:
        """Both backbones' maps for `rgb`, from those of a picture that differs only in `patch`."""
        maps = self._sam(_cut(sam.pixels_of(rgb), patch), *patch.cells(encoding.fine.shape))
        rows, columns = patch.cells(meaning.shape)
        (tokens,) = self._dino(_cut(dino.map_pixels(rgb), patch), rows, columns)
        window = tokens[0, 1:].T.reshape(1, -1, len(rows), len(columns))
        earlier = encoding.fine, encoding.middle, encoding.coarse
        return sam.Encoding(*map(patch.pasted, maps, earlier)), patch.pasted(window, meaning)


def _load(
    name: str, model: str, size: tuple[int, int], stride: int, graph: GraphSpec, runtime: Runtime
) -> Network:
    sides = size[1] // 2, size[0] // 2
    examples: list[np.ndarray] = [
        np.zeros((1, 3, *sides), np.float32),
        *(np.arange(each // stride) for each in sides),
    ]
    version = f"{hub_version(model)} {size}"
    return load_network(
        NetworkSpec(name, version, None, examples, [], graph, allows_bfloat16=False), runtime
    )


def _cut(pixels: Floats, patch: Patch) -> Floats:
    rows, columns = patch.cells(pixels.shape)
    return np.ascontiguousarray(pixels[..., rows[:, None], columns])
