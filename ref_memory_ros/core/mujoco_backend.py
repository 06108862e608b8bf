"""Chooses how MuJoCo draws. The planner and the simulator each do so before they import it."""

import contextlib
import importlib
import os
from ctypes.util import find_library


def choose_renderer() -> None:
    """Have MuJoCo draw with no display, unless `MUJOCO_GL` says otherwise."""
    # Mesa's renderers expose their LLVM to the whole process. Triton, which PyTorch imports late,
    # has its own and crashes if it comes second.
    with contextlib.suppress(ImportError):
        importlib.import_module("triton")
    if "MUJOCO_GL" not in os.environ:
        if find_library("OSMesa"):
            os.environ["MUJOCO_GL"] = "osmesa"
        elif find_library("EGL"):
            os.environ["MUJOCO_GL"] = "egl"
