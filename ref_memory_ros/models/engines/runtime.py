"""Where and how precisely models run."""

import logging
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.settings.session import RuntimeSettings

log = logging.getLogger(__name__)
_INT8_FEATURES = {"avx512_vnni", "avx_vnni"}


@dataclass(frozen=True)
class Runtime:
    """Where and how precisely models run, with every `auto` resolved.

    Attributes:
        device: The CPU or a CUDA device.
        dtype: float32 or bfloat16.
        int8: Whether the models that allow it run in int8, and only the others in `dtype`.
        engine: "torch" or "openvino".
        threads: The CPU threads that a model may use.
    """

    device: torch.device
    dtype: torch.dtype
    int8: bool
    engine: str
    threads: int

    def __str__(self) -> str:
        precision = str(self.dtype).removeprefix("torch.")
        return f"{self.device} through {self.engine} in {'int8 and ' * self.int8}{precision}"


def choose_runtime(settings: RuntimeSettings) -> Runtime:
    """Resolve each `auto` for this computer, set torch's threads, and log the choice once.

    Raises:
        ModelError: The device is absent, or does not go with the engine or the precision.
    """
    return _choose(settings.device, settings.precision, settings.engine, settings.threads)


@cache
def _choose(device: str, precision: str, engine: str, threads: int) -> Runtime:
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    wants_gpu = gpus and engine != "openvino"
    chosen = torch.device(("cuda" if wants_gpu else "cpu") if device == "auto" else device)
    if chosen.type == "cuda" and engine == "openvino":
        raise ModelError(f"engine 'openvino' runs on the CPU, not on '{device}'. Set it to 'auto'.")
    if chosen.type == "cuda" and (chosen.index or 0) >= gpus:
        raise ModelError(
            f"device is '{device}', but torch {torch.__version__} in {sys.executable} sees "
            f"{gpus} CUDA devices. Install a CUDA build and its driver, or set device to 'auto'."
        )
    if engine == "auto":
        engine = "openvino" if chosen.type == "cpu" else "torch"
    if precision == "int8" and engine != "openvino":
        raise ModelError(f"precision 'int8' needs OpenVINO, but the engine is {engine}.")
    # Emulated, each of these is slower than float32.
    features = _cpu_features() if chosen.type == "cpu" and precision == "auto" else set()
    int8 = precision == "int8" or (engine == "openvino" and bool(features & _INT8_FEATURES))
    is_bfloat16 = precision == "bfloat16" or "avx512_bf16" in features
    dtype = torch.bfloat16 if is_bfloat16 else torch.float32
    if threads:
        torch.set_num_threads(threads)
    runtime = Runtime(chosen, dtype, int8, engine, torch.get_num_threads())
    reason = " (no CUDA device found)" if device == "auto" and not gpus else ""
    log.info("Models run on %s%s.", runtime, reason)
    return runtime


def _cpu_features() -> set[str]:
    listing = Path("/proc/cpuinfo")
    return set(listing.read_text().split()) if listing.exists() else set()
