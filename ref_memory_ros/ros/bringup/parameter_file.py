"""Reads a ROS parameter file before the nodes do: ROS passes over its worst faults in silence.

The launch files import this under the system's Python, which has none of the libraries from pip.
"""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from ref_memory_ros.core.errors import SettingsError

_NODES = ("perception", "grounding", "pick", "console", "speech")
_FORM = "Begin it with the lines `/**:` and, indented, `ros__parameters:`."


def read_parameters(path: Path, namespace: str, node: str) -> dict[str, Any]:
    """Give the unchecked values that a parameter file has for the node of this name and namespace.

    Raises:
        SettingsError: The file is unreadable, is not YAML, gives nothing to any node of ours, or
            has a section whose name looks like a slip.
    """
    try:
        sections = _sections(yaml.safe_load(path.read_bytes()) or {}, "")
    except OSError as error:
        raise SettingsError(f"Cannot read the parameter file {path}: {error.strerror}.") from error
    except yaml.YAMLError as error:
        fault = " ".join(str(error).split())
        raise SettingsError(f"The parameter file {path} is not YAML in UTF-8: {fault}") from error
    if not sections:
        raise SettingsError(f"The parameter file {path} sets nothing. {_FORM}")
    prefix = f"/{namespace.strip('/')}".rstrip("/")
    own = [key for key in sections if any(_covers(key, f"{prefix}/{each}") for each in _NODES)]
    for key in sections.keys() - own:
        # Other programs may share the file, so only a name that is nearly ours is a slip.
        last = key.rpartition("/")[2]
        is_slip = last not in _NODES and get_close_matches(last.lower(), _NODES, cutoff=0.75)
        if not own or is_slip or key.removeprefix("/") in _NODES:
            raise SettingsError(
                f"The section '{key}' of {path} is for none of the nodes, such as {prefix}/{node}. "
                f"Call it `/**`, or `/**/{node}` for that node alone."
            )
    found: dict[str, Any] = {}
    for key in own:
        if _covers(key, f"{prefix}/{node}"):
            found |= sections[key]
    return found


def _sections(tree: object, name: str) -> dict[str, dict[str, Any]]:
    """A namespace may be written as a level of its own, above the node's name."""
    sections: dict[str, dict[str, Any]] = {}
    for key, below in tree.items() if isinstance(tree, dict) else ():
        if key != "ros__parameters":
            sections |= _sections(below, f"{name}/{str(key).strip('/')}")
        elif name and isinstance(below, dict):
            sections[name] = below
    return sections


def _covers(section: str, node: str) -> bool:
    pattern = re.escape(section).replace(r"/\*\*", r"(/\w+)*").replace(r"/\*", r"/\w+")
    return bool(re.fullmatch(pattern, node))
