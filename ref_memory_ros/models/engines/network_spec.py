"""What an engine needs to know of a network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class NetworkSpec:
    name: str
    version: str
    """Differs if the weights do."""
    build: Callable[[], torch.nn.Module]
    """Gives a module of tensors. A warm start does not call it, nor import what it needs."""
    examples: Sequence[NDArray[Any]]
    free_axes: Sequence[int]
    """Along these, the size of each input may differ from its example's."""
    allows_int8: bool = False
    """The accuracy benchmarks lose nothing if its linear layers run in int8."""
    allows_bfloat16: bool = True
    """If not, it runs in float32 where the others run in bfloat16."""
