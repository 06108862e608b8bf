"""Where and how precisely models run. Choosing the CPU does not import torch."""

import ctypes.util
import importlib.util
import logging
import os
import platform
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.settings.session import RuntimeSettings, Settings
from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.hub import loading

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)
AVX2_ONLY = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}
"""The environment under which OpenVINO, torch and NumPy's matrices use nothing newer than AVX2."""


@dataclass(frozen=True)
class Runtime:
    """Where and how precisely models run, with every `auto` resolved.

    Attributes:
        device_name: "cpu", "cuda" or "cuda:N".
        precision: "float32" or "bfloat16".
        int8: Whether the models that allow it run in int8, and only the others in `precision`.
        engine: "torch" or "openvino".
        threads: The CPU threads that a model may use.
        record: For calibration. At each pass it is given the name of each layer that could run in
            int8, and the values of its probe. See `Graph.probes`.
    """

    device_name: str
    precision: str
    int8: bool
    engine: str
    threads: int
    record: Callable[[str, Floats], None] | None = None

    @property
    def device(self) -> "torch.device":
        """The device for torch, which is imported and held to `threads`."""
        import torch

        torch.set_num_threads(self.threads)
        return torch.device(self.device_name)

    @property
    def dtype(self) -> "torch.dtype":
        """The precision for torch."""
        import torch

        return torch.bfloat16 if self.precision == "bfloat16" else torch.float32

    def __str__(self) -> str:
        precision = f"{'int8 and ' * self.int8}{self.precision}"
        return f"{self.device_name} through {self.engine} in {precision}"


def choose_runtime(settings: RuntimeSettings) -> Runtime:
    """Resolve each `auto` for this computer, and log the choice once.

    Raises:
        ModelError: The device is absent, or does not go with the engine or the precision.
    """
    return _choose(settings.device, settings.precision, settings.engine, settings.threads)


@cache
def _choose(device: str, precision: str, engine: str, threads: int) -> Runtime:
    reason = ""
    if device == "auto" and engine != "openvino":
        reason = _why_no_gpu()
        device = "cpu" if reason else "cuda"
    elif device.startswith("cuda"):
        _check_gpu(device, engine)
    else:
        device = "cpu"
    if engine == "auto":
        engine = "openvino" if device == "cpu" else "torch"
    if precision == "int8" and engine != "openvino":
        raise ModelError(f"precision 'int8' needs OpenVINO, but the engine is {engine}.")
    is_auto = device == "cpu" and precision == "auto"
    is_x86 = platform.machine() == "x86_64"
    int8 = precision == "int8" or (is_auto and engine == "openvino" and is_x86)
    # Emulated, bfloat16 is slower than float32.
    is_bfloat16 = precision == "bfloat16" or (is_auto and "avx512_bf16" in instruction_sets())
    threads = threads or int(os.environ.get("OMP_NUM_THREADS") or len(os.sched_getaffinity(0)))
    runtime = Runtime(device, "bfloat16" if is_bfloat16 else "float32", int8, engine, threads)
    log.info("Models run on %s%s.", runtime, f" ({reason})" if reason else "")
    return runtime


def import_torch_if_used(settings: Settings) -> None:
    """Import torch now if these settings will need it. Call this before other threads start.

    SciPy looks into torch whenever that is among the modules, and fails if another thread has only
    half imported it. If torch is missing, the model that needs it says so when it loads.
    """
    may_use_gpu = settings.device != "cpu" and settings.engine != "openvino"
    if (
        settings.engine == "torch"
        or settings.describer
        or settings.chosen_detector not in ("none", "external")
        or (may_use_gpu and ctypes.util.find_library("cuda"))
    ):
        with suppress(ImportError, OSError):
            importlib.import_module("torch")


def _why_no_gpu() -> str:
    """Empty if there is one. torch takes seconds to import, so it is asked last."""
    if not ctypes.util.find_library("cuda"):
        return "no CUDA device found"
    if not importlib.util.find_spec("torch"):
        return "the GPU needs the 'torch' extra"
    return "" if _gpu_count() else "no CUDA device found"


def _check_gpu(device: str, engine: str) -> None:
    if engine == "openvino":
        raise ModelError(f"engine 'openvino' runs on the CPU, not on '{device}'. Set it to 'auto'.")
    if int(device.partition(":")[2] or 0) >= (gpus := _gpu_count()):
        raise ModelError(
            f"device is '{device}', but torch in {sys.executable} sees {gpus} CUDA devices. "
            "Install a CUDA build and its driver, or set device to 'auto'."
        )


def _gpu_count() -> int:
    with loading("torch", "Install it again, or set device to 'cpu'."):
        import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def instruction_sets() -> set[str]:
    """The CPU's vector instructions that libraries may use, as Linux names them."""
    if os.environ.get("ONEDNN_MAX_CPU_ISA") == AVX2_ONLY["ONEDNN_MAX_CPU_ISA"]:
        return {"avx", "avx2"}
    return set(re.findall(r"\b(?:avx|amx|sve)\w*", Path("/proc/cpuinfo").read_text()))
