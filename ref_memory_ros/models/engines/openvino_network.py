"""Converts a network for OpenVINO once, keeps the result, and runs it."""

import hashlib
import logging
import tempfile
import threading
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import openvino
import torch
from filelock import FileLock
from numpy.typing import NDArray
from openvino import opset13 as ops

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import default_cache

log = logging.getLogger(__name__)
# Raise it when the module of a NetworkSpec changes, so that old conversions are not used.
_REVISION = 1


class OpenVinoNetwork:
    """A `Network` on the CPU. Calls from several threads take turns.

    Args:
        spec: The network, which is converted unless the cache holds its conversion.
        runtime: Gives the precision and the number of threads.
    """

    def __init__(self, spec: NetworkSpec, runtime: Runtime) -> None:
        int8 = runtime.int8 and spec.allows_int8
        options = {
            "INFERENCE_PRECISION_HINT": "f32" if int8 or runtime.dtype == torch.float32 else "bf16",
            # Transformers have a few huge activations, which one scale for a whole tensor ruins.
            # A scale for each group, found anew at each pass, keeps the cosine above 0.999.
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": 128 if int8 else 0,
            "INFERENCE_NUM_THREADS": runtime.threads,
            # Each node would pin its threads to the same first cores.
            "ENABLE_CPU_PINNING": False,
            # A kernel is kept for each size of input seen, by default up to 5,000 of them.
            "CPU_RUNTIME_CACHE_CAPACITY": 500,
        }
        compiled = openvino.Core().compile_model(_converted(spec, int8), "CPU", options)
        self._request, self._lock = compiled.create_infer_request(), threading.Lock()

    def __call__(self, *inputs: NDArray[Any]) -> list[Floats]:
        """Run it on inputs like its spec's examples, and give each of its outputs in float32."""
        with self._lock:
            return [np.asarray(each, np.float32) for each in self._request.infer(inputs).values()]


def _converted(spec: NetworkSpec, int8: bool) -> Path:
    source = repr((spec.version, int8, openvino.__version__, _REVISION))
    digest = hashlib.sha256(source.encode()).hexdigest()
    folder = default_cache() / "openvino" / f"{spec.name}-{digest[:16]}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{spec.name}.lock"):
            if not folder.exists():  # Another node may have made it meanwhile.
                log.info("Converting %s for OpenVINO. This happens once.", spec.name)
                model = _convert(spec)
                _save(_with_int8_weights(model) if int8 else model, folder)
    return folder / "model.xml"


def _convert(spec: NetworkSpec) -> openvino.Model:
    shapes = [
        [-1 if axis in spec.free_axes else size for axis, size in enumerate(each.shape)]
        for each in spec.examples
    ]
    module, examples = spec.build().eval(), tuple(map(torch.tensor, spec.examples))
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # The tracer warns of every `if` in a model.
        traced = torch.jit.trace(module, examples, check_trace=False)
        return openvino.convert_model(traced, example_input=examples, input=shapes)


def _with_int8_weights(model: openvino.Model) -> openvino.Model:
    """Each linear layer's weights as bytes, with a scale and a zero for each output."""
    for node in model.get_ops():
        source = node.input_value(1).get_node() if node.get_type_name() == "MatMul" else None
        if source and source.get_type_name() == "Constant" and node.get_transpose_b():
            weights = source.get_data()
            low = weights.min(-1, keepdims=True).clip(max=0)
            scale = (weights.max(-1, keepdims=True).clip(min=0) - low).clip(1e-4) / 255
            zero = np.round(-low / scale)
            stored, shift = (
                ops.convert(ops.constant(each.astype(np.uint8)), np.float32)
                for each in (np.round(weights / scale + zero).clip(0, 255), zero)
            )
            restored = ops.multiply(ops.subtract(stored, shift), scale)
            node.input(1).replace_source_output(restored.output(0))
    return model


def _save(model: openvino.Model, folder: Path) -> None:
    """Write the folder by renaming, so that it is whole or absent if this process is killed."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        openvino.save_model(model, Path(scratch, "made", "model.xml"))
        Path(scratch, "made").rename(folder)
