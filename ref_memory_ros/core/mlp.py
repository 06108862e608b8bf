"""A small network on a few hand-picked numbers, whose output is a calibrated log odds."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.types import Floats


@dataclass(frozen=True, eq=False)
class Mlp:
    """A linear model plus one hidden layer of tanh units."""

    hidden: Floats
    """(features + 1) x units. The last row is the bias."""
    output: Floats
    """A weight for each feature and each unit, and then the bias."""

    def __call__(self, features: Floats) -> Floats:
        """The log odds for features of shape ... x F. The result lacks that last axis."""
        units = np.tanh(features @ self.hidden[:-1] + self.hidden[-1])
        return np.asarray(
            np.concatenate([features, units], -1) @ self.output[:-1] + self.output[-1]
        )

    def tensors(self, name: str) -> dict[str, Floats]:
        """The weights for a safetensors file, under keys that start with `name`."""
        return {f"{name}.{key}": np.ascontiguousarray(each) for key, each in vars(self).items()}

    @classmethod
    def named(cls, name: str, tensors: Mapping[str, Floats]) -> "Mlp":
        """Read back the network that `tensors` stored under `name`.

        Raises:
            KeyError: There is none of that name.
        """
        return cls(tensors[f"{name}.hidden"], tensors[f"{name}.output"])
