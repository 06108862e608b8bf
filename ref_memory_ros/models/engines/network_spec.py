"""What an engine needs to know of a network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class NetworkSpec:
    """How to build and convert one network.

    Attributes:
        name: Names it in messages and in the cache of conversions.
        version: Any text that differs if the weights do.
        build: Gives a module that takes and returns tensors. A warm start does not call it, nor
            import what it needs.
        examples: An example of each input, with which the module is traced.
        free_axes: The axes along which the size of each input may differ from its example's.
        allows_int8: Whether the accuracy benchmarks lose nothing if its linear layers run in int8.
        allows_bfloat16: If False, it runs in float32 where the others run in bfloat16.
    """

    name: str
    version: str
    build: Callable[[], torch.nn.Module]
    examples: Sequence[NDArray[Any]]
    free_axes: Sequence[int]
    allows_int8: bool = False
    allows_bfloat16: bool = True
