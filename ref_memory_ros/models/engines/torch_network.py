"""Runs a network's torch module eagerly, or traces it for OpenVINO."""

import warnings
from typing import Any

import torch
from numpy.typing import NDArray

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.runtime import Runtime


class TorchNetwork:
    """A `Network` on the runtime's device, which may be a GPU."""

    def __init__(self, spec: NetworkSpec, runtime: Runtime) -> None:
        assert spec.build
        self._device, self._dtype = runtime.device, runtime.dtype
        self._module = spec.build().eval().to(self._device)

    def __call__(self, *inputs: NDArray[Any]) -> list[Floats]:
        """Run it on inputs like its spec's examples, and give each of its outputs in float32."""
        device, dtype = self._device, self._dtype
        with torch.inference_mode(), torch.autocast(device.type, dtype, dtype != torch.float32):
            output = self._module(*(torch.tensor(each, device=device) for each in inputs))
        outputs = output if isinstance(output, tuple) else (output,)
        return [each.float().cpu().numpy() for each in outputs]


def traced(spec: NetworkSpec) -> Any:
    """The OpenVINO model of a spec's module."""
    import openvino

    assert spec.build
    module, examples = spec.build().eval(), tuple(map(torch.tensor, spec.examples))
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # The tracer warns of every `if` in a model.
        trace = torch.jit.trace(module, examples, check_trace=False)
        return openvino.convert_model(
            trace, example_input=examples, input=[*map(list, spec.general_shapes)]
        )
