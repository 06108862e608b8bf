"""What an engine needs to know of a network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:
    import torch

Shapes = tuple[tuple[int, ...], ...]
"""The shape of each input of a network. -1 is any size."""


@dataclass(frozen=True, eq=False)
class GraphSpec:
    """A network that is written for OpenVINO, so that making it needs no torch.

    Attributes:
        draw: Takes a `Graph` and a node for each input, and returns a list of the outputs.
        weights: The safetensors file that the `Graph` reads.
        calibration: The model's name in the int8 calibration. Empty if it must not run in int8.
    """

    draw: Callable[..., list[Any]]
    weights: Path
    calibration: str = ""


@dataclass(frozen=True, eq=False)
class NetworkSpec:
    """How to make one network. A warm start through OpenVINO uses neither `build` nor `graph`.

    Attributes:
        name: Names it in messages and in the cache of conversions.
        version: Any text that differs if the weights do.
        build: Gives a module that takes and returns tensors. None if only OpenVINO runs it.
        examples: An example of each input.
        free_axes: The index of an input, and an axis along which its size may differ from its
            example's.
        graph: The same network for OpenVINO. Without it, the module is traced.
        usual_shapes: Shapes of the inputs, for each of which OpenVINO compiles a copy. On a short
            text that is a third faster than one that takes any size.
        allows_bfloat16: If False, it runs in float32 where the others run in bfloat16.
    """

    name: str
    version: str
    build: "Callable[[], torch.nn.Module] | None"
    examples: Sequence[NDArray[Any]]
    free_axes: Sequence[tuple[int, int]]
    graph: GraphSpec | None = None
    usual_shapes: Sequence[Shapes] = ()
    allows_bfloat16: bool = True

    @property
    def general_shapes(self) -> Shapes:
        """The shapes of the examples, with -1 along the free axes."""
        return tuple(
            tuple(
                -1 if (at, axis) in self.free_axes else size for axis, size in enumerate(each.shape)
            )
            for at, each in enumerate(self.examples)
        )

    @property
    def shapes(self) -> list[Shapes]:
        """All that OpenVINO compiles a copy for, the general ones first."""
        return [self.general_shapes, *self.usual_shapes]


def library_module(name: str, *arguments: object) -> "Callable[[], torch.nn.Module]":
    """A `build` that calls `name` in `library_modules.py`, and imports torch only then."""
    return lambda: getattr(import_module("ref_memory_ros.models.library_modules"), name)(*arguments)
