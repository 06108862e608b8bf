"""Spares SigLIP2's text tower most of the padding of a short text.

The tower pads every text to 64 positions and does much of its thinking in the padding, which
therefore cannot be left out. But the keys and values of most positions can be told from those of a
well-chosen few, by a linear regression for each layer and head. `ref-memory train padding` fits it.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from ref_memory_ros.core.types import Floats
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER
from ref_memory_ros.models.graphs.siglip import HEADS, LAYERS, WIDTH

SHIPPED = WEIGHTS_FOLDER / "padding.safetensors"
POSITIONS = 64


@dataclass(frozen=True, eq=False)
class Padding:
    """Which positions are worked out for texts up to some length, and how the others follow.

    The first axis of both arrays runs over the keys and then the values of each layer in turn.

    Attributes:
        positions: Those that are worked out, in order. They include the text's and the last.
        mixes: 24 x heads x `positions` x all positions: the share of each known one in each.
        offsets: 24 x heads x all positions x a head's channels: what is added to that.
    """

    positions: NDArray[np.int64]
    mixes: Floats
    offsets: Floats

    @classmethod
    def of(
        cls, positions: NDArray[np.int64], mixes: Floats | float, offsets: Floats | float
    ) -> "Padding":
        """Complete `mixes` and `offsets` that cover only the positions which are guessed."""
        guessed = np.setdiff1d(np.arange(POSITIONS), positions)
        all_mixes = np.tile(
            np.eye(POSITIONS, dtype=np.float32)[positions], (2 * LAYERS, HEADS, 1, 1)
        )
        all_offsets = np.zeros((2 * LAYERS, HEADS, POSITIONS, WIDTH // HEADS), np.float32)
        all_mixes[..., guessed], all_offsets[:, :, guessed] = mixes, offsets
        return cls(positions, all_mixes, all_offsets)

    @classmethod
    def whole(cls) -> "Padding":
        """The padding that guesses nothing."""
        return cls.of(np.arange(POSITIONS), 0, 0)


def save_paddings(paddings: dict[int, Padding], path: Path) -> None:
    """Write paddings, each under the most tokens that a text may have for it."""
    tensors: dict[str, np.ndarray] = {}
    for length, padding in paddings.items():
        guessed = np.setdiff1d(np.arange(POSITIONS), padding.positions)
        tensors[f"{length}.positions"] = padding.positions
        tensors[f"{length}.mixes"] = padding.mixes[..., guessed].astype("f2", "C")
        tensors[f"{length}.offsets"] = padding.offsets[:, :, guessed].astype("f2", "C")
    save_file(tensors, path)


def load_paddings(path: Path = SHIPPED) -> dict[int, Padding]:
    """Read what `save_paddings` wrote."""
    tensors = load_file(path)
    return {
        length: Padding.of(
            *(tensors[f"{length}.{each}"] for each in ("positions", "mixes", "offsets"))
        )
        for length in {int(name.partition(".")[0]) for name in tensors}
    }
