"""Runs nodes as child processes, where there is no `ros2 launch`."""

import json
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ref_memory_ros.ros.common.parameter_names import OPTION

log = logging.getLogger(__name__)
REFUSED = 1
"""The exit status of a node that has said why it cannot work as it is set up."""
_STARTER = "REF_MEMORY_STARTER_PID"
_GRACE_S = 10.0
_MOST_DEATHS, _DEATHS_WITHIN_S = 3, 60.0


def ros_arguments(
    namespace: str = "",
    params_file: Path | None = None,
    overrides: Mapping[str, object] | None = None,
    remappings: Sequence[tuple[str, str]] = (),
) -> list[str]:
    """Build the ROS command-line arguments for a node or for `ros_context`.

    Args:
        namespace: The namespace of the nodes. Empty: the root.
        params_file: A ROS parameter file.
        overrides: Parameter values that beat the file, even a node's own section of it.
        remappings: Pairs of our name for a topic or service, and the name to use instead.
    """
    arguments = ["--ros-args"]
    if namespace:
        arguments += ["-r", f"__ns:=/{namespace.strip('/')}"]
    if params_file:
        arguments += ["--params-file", str(params_file)]
    for name, value in (overrides or {}).items():
        key = name if name == "use_sim_time" else OPTION + name
        arguments += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
    for own, other in remappings:
        arguments += ["-r", f"{own}:={other}"]
    return arguments


@contextmanager
def running(
    names: Sequence[str], arguments: Sequence[str]
) -> Iterator[list[subprocess.Popen[bytes]]]:
    """Run each named node in a process of its own, with these ROS arguments, during the block.

    It gives the processes in the order of `names`. Afterwards each gets SIGTERM, and is killed if
    it has not ended 10 s later.
    """
    command = [sys.executable, "-m", "ref_memory_ros.ros.bringup.main"]
    children: list[subprocess.Popen[bytes]] = []
    try:
        children.extend(_start([*command, name, *arguments]) for name in names)
        yield children
    finally:
        for child in children:
            child.send_signal(signal.SIGTERM)
        for child in children:
            try:
                child.wait(_GRACE_S)
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()  # Until it is gone, it holds the memory file's lock.


def supervise(names: Sequence[str], children: list[subprocess.Popen[bytes]]) -> int:
    """Start again any node that dies, until all have been asked to end or one cannot run.

    Args:
        names: The name of each node.
        children: Their processes, from `running`. A restarted one is replaced in this list.

    Returns:
        The exit status: 0, or `REFUSED` if a node refused to work or died three times in a minute.
    """
    deaths_s: dict[str, list[float]] = defaultdict(list)
    while any(child.poll() != 0 for child in children):
        time.sleep(0.2)
        for index, (name, child) in enumerate(zip(names, children, strict=True)):
            if not (status := child.poll()):
                continue
            now_s = time.monotonic()
            deaths_s[name] = [
                *(at for at in deaths_s[name] if now_s - at < _DEATHS_WITHIN_S),
                now_s,
            ]
            if status == REFUSED or len(deaths_s[name]) >= _MOST_DEATHS:
                log.error("The %s node cannot run, so all end.", name)
                return REFUSED
            log.warning("The %s node died with status %d, and starts again.", name, status)
            children[index] = _start(child.args)
    return 0


def end_with_starter() -> None:
    """Have a node that `running` started end too if its starter is killed outright."""

    def watch() -> None:
        while str(os.getppid()) == starter:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)

    if starter := os.environ.pop(_STARTER, ""):
        threading.Thread(target=watch, name="starter", daemon=True).start()


def _start(command: Any) -> subprocess.Popen[bytes]:
    return subprocess.Popen(command, env={**os.environ, _STARTER: str(os.getpid())})
