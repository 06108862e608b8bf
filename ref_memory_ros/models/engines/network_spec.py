"""What an engine needs to know of a network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:
    import torch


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
    usual_shapes: Sequence[tuple[tuple[int, ...], ...]] = ()
    allows_bfloat16: bool = True


def library_module(name: str, *arguments: object) -> "Callable[[], torch.nn.Module]":
    """A `build` that makes the class `name` of `library_modules.py`, and imports torch only then."""
    return lambda: getattr(import_module("ref_memory_ros.models.library_modules"), name)(*arguments)
