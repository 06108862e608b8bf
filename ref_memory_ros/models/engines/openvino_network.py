"""Makes a network's OpenVINO model once, keeps the result, and runs it."""

import hashlib
import logging
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import openvino
from filelock import FileLock
from numpy.typing import NDArray
from openvino import opset13 as ops

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.engines.graph import Graph
from ref_memory_ros.models.engines.int8 import CALIBRATION
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import default_cache, release_freed_memory

log = logging.getLogger(__name__)
# Raise it when the graph or the module of a NetworkSpec changes, so that old ones are not used.
_REVISION = 2


class OpenVinoNetwork:
    """A `Network` on the CPU. Calls from several threads take turns.

    Args:
        spec: The network, which is converted unless the cache holds its conversion.
        runtime: Gives the precision and the number of threads.
    """

    def __init__(self, spec: NetworkSpec, runtime: Runtime) -> None:
        allows_int8 = bool(spec.graph and spec.graph.calibration)
        int8, self._record = runtime.int8 and allows_int8, runtime.record
        self._probed: list[str] = []
        self._options = {
            "INFERENCE_PRECISION_HINT": "f32" if int8 or runtime.precision == "float32" else "bf16",
            "INFERENCE_NUM_THREADS": runtime.threads,
            # Each node would pin its threads to the same first cores.
            "ENABLE_CPU_PINNING": False,
            # A kernel is kept for each size of input seen, by default up to 5,000 of them.
            "CPU_RUNTIME_CACHE_CAPACITY": 500,
        }
        is_probed = self._record and allows_int8
        self._source = _drawn(spec, False, self._probed) if is_probed else _converted(spec, int8)
        self._lock, usual = threading.Lock(), () if is_probed else spec.usual_shapes
        self._requests = {each: self._compiled(each) for each in usual or [()]}

    def __call__(self, *inputs: NDArray[Any]) -> list[Floats]:
        """Run it on inputs like its spec's examples, and give each of its outputs in float32."""
        with self._lock:
            shapes = tuple(each.shape for each in inputs)
            shapes = shapes if shapes in self._requests else ()
            if shapes not in self._requests:
                self._requests[shapes] = self._compiled(shapes)
            results = self._requests[shapes].infer(inputs, share_inputs=True)
            outputs = [np.asarray(each, np.float32) for each in results.values()]
        if self._record:
            for name in reversed(self._probed):
                self._record(name, outputs.pop())
        return outputs

    def _compiled(self, shapes: Sequence[Sequence[int]]) -> openvino.InferRequest:
        """A copy for inputs of these shapes or, with none, of any that the spec allows."""
        core = openvino.Core()
        model = core.read_model(self._source) if isinstance(self._source, Path) else self._source
        if shapes:
            model.reshape({at: list(each) for at, each in enumerate(shapes)})
        request = core.compile_model(model, "CPU", self._options).create_infer_request()
        release_freed_memory()
        return request


def _converted(spec: NetworkSpec, int8: bool) -> Path:
    source = repr((spec.version, openvino.__version__, _REVISION)).encode()
    digest = hashlib.sha256(source + (CALIBRATION.read_bytes() if int8 else b"")).hexdigest()
    folder = default_cache() / "openvino" / f"{spec.name}-{digest[:16]}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{spec.name}.lock"):
            if not folder.exists():  # Another node may have made it meanwhile.
                log.info("Converting %s for OpenVINO. This happens once.", spec.name)
                _save(_drawn(spec, int8) if spec.graph else _traced(spec), folder, not spec.graph)
    return folder / "model.xml"


def _shapes(spec: NetworkSpec) -> list[list[int]]:
    return [
        [-1 if (at, axis) in spec.free_axes else size for axis, size in enumerate(each.shape)]
        for at, each in enumerate(spec.examples)
    ]


def _traced(spec: NetworkSpec) -> openvino.Model:
    from ref_memory_ros.models.engines.torch_network import traced

    return traced(spec, _shapes(spec))


def _drawn(spec: NetworkSpec, int8: bool, probed: list[str] | None = None) -> openvino.Model:
    """The model of the spec's graph. Probes, if asked for, are further outputs, named in `probed`."""
    assert spec.graph
    graph = Graph(spec.graph.weights, spec.graph.calibration, int8)
    inputs = [
        ops.parameter(shape, example.dtype)
        for shape, example in zip(_shapes(spec), spec.examples, strict=True)
    ]
    outputs = spec.graph.draw(graph, *inputs)
    if probed is not None:
        probed += graph.probes
        outputs += graph.probes.values()
    return openvino.Model(outputs, inputs)


def _save(model: openvino.Model, folder: Path, halves: bool) -> None:
    """Write the folder by renaming, so that it is whole or absent if this process is killed."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        openvino.save_model(model, Path(scratch, "made", "model.xml"), compress_to_fp16=halves)
        Path(scratch, "made").rename(folder)
