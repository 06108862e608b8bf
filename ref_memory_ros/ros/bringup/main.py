"""Starts a node in this process, and ends it quietly."""

import importlib
import logging
import os
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.ros.bringup.dds_profile import DDS_ARGUMENTS, dds_environment
from ref_memory_ros.ros.bringup.processes import REFUSED, end_with_starter

_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_ARM_LIBRARIES = ("collada", "mink", "mujoco", "ompl", "toppra", "trimesh")


@contextmanager
def ros_context(arguments: Sequence[str] = ()) -> Iterator[None]:
    """Run rclpy for as long as the block does, with the camera-sized DDS profile.

    Signals are left to Python. `arguments` are ROS command-line arguments, as from `ros_arguments`.

    Raises:
        RefMemoryError: ROS refuses the arguments, or the profile is not installed.
    """
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    os.environ.update(dds_environment())
    words = ["ref-memory", *DDS_ARGUMENTS, *arguments]
    try:
        rclpy.init(args=words, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise RefMemoryError(f"ROS cannot start with these arguments: {error}") from error
    try:
        yield
    finally:
        rclpy.try_shutdown()


def missing_module(error: ImportError) -> str:
    """Say which module this interpreter could not import, and how to get it."""
    if (error.name or "").startswith("baxter_"):
        return (
            f"{sys.executable} cannot import '{error.name}', which Baxter needs, real or "
            "simulated. Build baxter_common_ros2 in the workspace, or choose another arm or none."
        )
    if (error.name or "").partition(".")[0] in _ARM_LIBRARIES:
        return (
            f"{sys.executable} cannot import '{error.name}', which an arm needs to plan its paths. "
            "Install the 'arm' extra, or leave the arm off."
        )
    if (error.name or "").partition(".")[0] in ("timm", "torch", "torchvision", "transformers"):
        return f"{sys.executable} cannot import '{error.name}'. Install the 'torch' extra."
    if (error.name or "").endswith("_msgs"):
        return (
            f"{sys.executable} cannot import '{error.name}'. Source ROS and run `rosdep install` "
            "or, with no ROS install, install the 'ros' extra."
        )
    return (
        f"{sys.executable} cannot import '{error.name}' ({error}). Activate the virtual "
        "environment that has this package's libraries, and source ROS or install the 'ros' extra."
    )


def run_node(name: str) -> NoReturn:
    """Run the `NODE` class of `ros/nodes/<name>/node.py` until SIGINT or SIGTERM, and exit.

    The exit status is 0 after a signal, `REFUSED` if the node has said why it cannot work as it is
    set up, and `EX_SOFTWARE` after a traceback.
    """
    # Nothing is written before a node spins, so until then a signal can end the process at once.
    for number in _ENDING_SIGNALS:
        signal.signal(number, lambda *_: os._exit(0))
    end_with_starter()
    status = 0
    try:
        with ros_context(sys.argv[1:]):
            _spin(name)
    except (ImportError, RefMemoryError) as error:
        reason = missing_module(error) if isinstance(error, ImportError) else error
        print(f"[FATAL] [{name}]: {reason}", file=sys.stderr)
        status = REFUSED
    except Exception:
        traceback.print_exc()
        status = os.EX_SOFTWARE
    sys.stdout.flush()
    # A thread may be inside a model, which aborts if the interpreter is torn down under it.
    os._exit(status)


def _spin(name: str) -> None:
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.logging import get_logger

    library_log = logging.getLogger("ref_memory_ros")
    library_log.setLevel(logging.INFO)
    library_log.addHandler(_ToRos(get_logger(name)))
    library_log.propagate = False
    node = importlib.import_module(f"ref_memory_ros.ros.nodes.{name}.node").NODE()
    received = []
    for number in _ENDING_SIGNALS:
        signal.signal(number, lambda number, _: received.append(number))
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        node.start()
        while not received:
            executor.spin_once(timeout_sec=0.2)
    finally:
        node.close()
        node.destroy_node()


class _ToRos(logging.Handler):
    def __init__(self, logger: Any) -> None:
        super().__init__()
        self._logger = logger

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self._logger.warning(record.getMessage())
        else:
            self._logger.info(record.getMessage())


if __name__ == "__main__":
    run_node(sys.argv.pop(1))
