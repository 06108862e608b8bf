"""Compiles a network for OpenVINO once, keeps the result, and runs it."""

import hashlib
import logging
import mmap
import tempfile
import threading
from functools import cache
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
from ref_memory_ros.models.engines.network_spec import NetworkSpec, Shapes
from ref_memory_ros.models.engines.runtime import Runtime, instruction_sets
from ref_memory_ros.models.hub import default_cache, release_freed_memory

log = logging.getLogger(__name__)
# Raise it when the graph or the module of a NetworkSpec changes, so that old ones are not used.
_REVISION = 4
_core = cache(openvino.Core)


class OpenVinoNetwork:
    """A `Network` on the CPU. Calls from several threads take turns.

    Args:
        spec: The network, which is compiled unless the cache holds it.
        runtime: Gives the precision and the number of threads.
    """

    def __init__(self, spec: NetworkSpec, runtime: Runtime) -> None:
        allows_int8 = bool(spec.graph and spec.graph.calibration)
        int8, self._record = runtime.int8 and allows_int8, runtime.record
        options = {
            "INFERENCE_PRECISION_HINT": "f32" if int8 or runtime.precision == "float32" else "bf16",
            "INFERENCE_NUM_THREADS": runtime.threads,
            # Each node would pin its threads to the same first cores.
            "ENABLE_CPU_PINNING": False,
            # A kernel is kept for each size of input seen, by default up to 5,000 of them.
            "CPU_RUNTIME_CACHE_CAPACITY": 500,
            # Fused kernels take 30 MB for each network, and gain nothing on these.
            "SNIPPETS_MODE": "DISABLE",
        }
        self._lock, self._probed = threading.Lock(), list[str]()
        if self._record and allows_int8:
            probing = _core().compile_model(_drawn(spec, False, self._probed), "CPU", options)
            self._copies = {spec.shapes[0]: _Copy(probing)}
        else:
            folder = _compiled(spec, int8, options)
            self._copies = {
                shapes: _Copy.load(folder / f"{at}.blob", options)
                for at, shapes in enumerate(spec.shapes)
            }
        self._general = next(iter(self._copies.values()))
        release_freed_memory()

    def __call__(self, *inputs: NDArray[Any]) -> list[Floats]:
        """Run it on inputs like its spec's examples, and give each of its outputs in float32."""
        with self._lock:
            copy = self._copies.get(tuple(each.shape for each in inputs), self._general)
            outputs = copy.run(inputs)
        if self._record:
            for name in reversed(self._probed):
                self._record(name, outputs.pop())
        return outputs


class _Copy:
    """The network, compiled for one set of shapes."""

    def __init__(self, compiled: openvino.CompiledModel, file: mmap.mmap | None = None) -> None:
        self._request, self._file = compiled.create_infer_request(), file
        self._drop_pages()

    @classmethod
    def load(cls, path: Path, options: dict[str, Any]) -> "_Copy":
        with path.open("rb") as opened:
            file = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_COPY)
        blob = openvino.Tensor(np.frombuffer(file, np.uint8), shared_memory=True)
        return cls(_core().import_model(blob, "CPU", options), file)

    def run(self, inputs: tuple[NDArray[Any], ...]) -> list[Floats]:
        results = self._request.infer(inputs, share_inputs=True)
        self._drop_pages()
        return [np.asarray(each, np.float32) for each in results.values()]

    def _drop_pages(self) -> None:
        """OpenVINO has its own copy of the weights, but each bias that it reads maps 2 MB more."""
        if self._file:
            self._file.madvise(mmap.MADV_DONTNEED)


def _compiled(spec: NetworkSpec, int8: bool, options: dict[str, Any]) -> Path:
    """The folder with a file for each of the spec's shapes, compiled for this kind of CPU."""
    engine = openvino.__version__, options["INFERENCE_PRECISION_HINT"], sorted(instruction_sets())
    source = repr((spec.version, spec.shapes, engine, _REVISION)).encode()
    digest = hashlib.sha256(source + (CALIBRATION.read_bytes() if int8 else b"")).hexdigest()
    folder = default_cache() / "openvino" / f"{spec.name}-{digest[:16]}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{spec.name}.lock"):
            if not folder.exists():  # Another node may have made it meanwhile.
                log.info("Compiling %s for OpenVINO. This happens once.", spec.name)
                model = _drawn(spec, int8) if spec.graph else _traced(spec)
                _save(model, spec.shapes, options, folder)
    return folder


def _traced(spec: NetworkSpec) -> Any:
    from ref_memory_ros.models.engines.torch_network import traced

    return traced(spec)


def _drawn(spec: NetworkSpec, int8: bool, probed: list[str] | None = None) -> openvino.Model:
    """The model of the spec's graph. If asked for, probes follow its outputs, named in `probed`."""
    assert spec.graph
    graph = Graph(spec.graph.weights, spec.graph.calibration, int8)
    inputs = [
        ops.parameter(list(shape), example.dtype)
        for shape, example in zip(spec.general_shapes, spec.examples, strict=True)
    ]
    outputs = spec.graph.draw(graph, *inputs)
    if probed is not None:
        probed += graph.probes
        outputs += graph.probes.values()
    return openvino.Model(outputs, inputs)


def _save(
    model: openvino.Model, shapes: list[Shapes], options: dict[str, Any], folder: Path
) -> None:
    """Write the folder by renaming, so that it is whole or absent if this process is killed."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (made := Path(scratch, "made")).mkdir()
        for index, each in enumerate(shapes):
            model.reshape({at: list(shape) for at, shape in enumerate(each)})
            blob = _core().compile_model(model, "CPU", options).export_model()
            (made / f"{index}.blob").write_bytes(blob.getbuffer())
        made.rename(folder)
