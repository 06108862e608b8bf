"""Runs a network on arrays, through the runtime's engine."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import default_cache, loading

T = TypeVar("T")
_BATCH = 4  # Larger batches are no faster on a CPU, and OpenVINO keeps their working memory.


class Network(Protocol):
    """A loaded network, which is called with arrays whatever engine runs it."""

    def __call__(self, *inputs: NDArray[Any]) -> list[Floats]:
        """Run it on inputs like its spec's examples, and give each of its outputs in float32."""


def load_network(spec: NetworkSpec, runtime: Runtime) -> Network:
    """Make a network ready on the runtime's engine. For OpenVINO it is converted once and cached.

    Raises:
        ModelError: Its weights cannot be loaded, or it cannot be converted.
    """
    if not spec.allows_bfloat16:
        runtime = replace(runtime, precision="float32")
    if runtime.engine == "torch":
        with loading(f"{spec.name} into torch", "Set engine and device to 'auto'."):
            from ref_memory_ros.models.engines.torch_network import TorchNetwork

            return TorchNetwork(spec, runtime)
    remedy = f"Check that {default_cache()} can be written, or delete it, or set engine to 'torch'."
    with loading(f"{spec.name} into OpenVINO", remedy):
        from ref_memory_ros.models.engines.openvino_network import OpenVinoNetwork

        return OpenVinoNetwork(spec, runtime)


def embed_in_batches(items: Sequence[T], embed: Callable[[Sequence[T]], Floats]) -> Floats:
    """Embed items a few at a time, which bounds the memory used.

    Args:
        items: At least one item.
        embed: Gives a row for each item of a batch.

    Returns:
        A unit vector a row, in the order of `items`.
    """
    rows = np.concatenate([embed(items[at : at + _BATCH]) for at in range(0, len(items), _BATCH)])
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))
