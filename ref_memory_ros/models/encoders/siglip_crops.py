"""SigLIP2's picture tower for a camera's crops, which drops tokens that repeat others as it goes.

A crop is small and much of it is table, so many of its 196 patches say the same. At a few layers,
the tokens that best stand for the rest are kept. Each is then attended to as if it were as many as
it stands for (Bolya et al. 2023), so the embedding stays close to the whole tower's.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ref_memory_ros.core.types import Floats, Picture
from ref_memory_ros.models.encoders.siglip import NAME, SIDE, pixels_of
from ref_memory_ros.models.engines.network import embed_in_batches, load_network
from ref_memory_ros.models.engines.network_spec import GraphSpec, NetworkSpec
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.graphs.siglip import PATCH, WIDTH, picture_stage
from ref_memory_ros.models.hub import hub_file, hub_version
from ref_memory_ros.models.revisions import WEIGHTS

KEPT = {4: 160, 7: 124}
"""How many tokens are kept after the attention of these layers."""
_REGISTERS = np.array([55, 1, 13, 153, 41, 28, 167])
"""The patches in which the tower keeps notes on the whole picture, whatever they show."""


class SiglipCrops:
    """A `PictureEncoder` like `SiglipPictures`, at half the cost. It needs OpenVINO.

    Raises:
        ModelError: The model cannot be loaded.
    """

    name = NAME

    def __init__(self, runtime: Runtime) -> None:
        self._stages = []
        examples = [np.zeros((1, 3, SIDE, SIDE), np.float32)]
        for first, last in zip([None, *KEPT], [*KEPT, None], strict=True):
            if first is not None:
                examples = [np.zeros((1, KEPT[first], *each), "f4") for each in ((WIDTH,), ())]
            graph = GraphSpec(
                partial(picture_stage, first, last), hub_file(NAME, WEIGHTS), "siglip"
            )
            version = f"{hub_version(NAME)} {first} {last} {examples[0].shape}"
            spec = NetworkSpec("siglip-crops", version, None, examples, [], graph)
            self._stages.append(load_network(spec, runtime))

    def embed(self, pictures: Sequence[Picture]) -> Floats:
        """Embed one or more pictures, each stretched to a square, as N x 768 unit vectors."""
        return embed_in_batches(
            pictures, lambda batch: np.concatenate([*map(self._forward, batch)])
        )

    def _forward(self, picture: Picture) -> Floats:
        outputs = self._stages[0](pixels_of([picture]))
        sizes, registers = np.ones((SIDE // PATCH) ** 2), _REGISTERS
        for stage, count in zip(self._stages[1:], KEPT.values(), strict=True):
            states, keys, attended = (each[0] for each in outputs)
            kept, nearest = _representatives(np.hstack(keys), attended, registers, count)
            sizes, registers = (
                np.bincount(nearest, sizes, count).astype(float),
                np.arange(len(registers)),
            )
            outputs = stage(states[None, kept], np.log(sizes[None], dtype=np.float32))
        return outputs[0]


def _representatives(
    points: Floats, weights: Floats, apart: NDArray[np.int64], count: int
) -> tuple[list[int], NDArray[np.int64]]:
    """Greedily choose the `count` points to which all are nearest, by weighted squared distance.

    Those `apart` come first, and stand only for themselves.

    Returns:
        The chosen points' indices, and for each point the index among those of its nearest.
    """
    products = points @ points.T
    distances = products.diagonal()[:, None] + products.diagonal() - 2 * products
    distances[:, apart] = distances[apart] = 2 * distances.max()
    np.fill_diagonal(distances, -1e-3)  # Of two equal points, each is nearest to itself.
    costs, kept = weights[:, None] * distances, apart.tolist()
    least = costs[:, kept].min(1, keepdims=True)
    while len(kept) < count:
        totals = np.minimum(costs, least).sum(0)
        totals[kept] = np.inf
        kept.append(int(totals.argmin()))
        least = np.minimum(least, costs[:, kept[-1:]])
    return kept, distances[:, kept].argmin(1)
