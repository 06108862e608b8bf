"""Checks the settings of all nodes before any of them starts."""

from collections.abc import Mapping
from pathlib import Path

from ref_memory_ros.core.settings.nodes import SETTINGS_OF_NODE
from ref_memory_ros.ros.bringup.parameter_file import read_parameters
from ref_memory_ros.ros.common.parameters import own_settings


def check_options(path: Path, namespace: str, options: Mapping[str, object]) -> dict[str, object]:
    """Check all that each node would be given, so that no node starts if any would refuse.

    Args:
        path: The parameter file.
        namespace: The nodes' namespace.
        options: Settings from the command line, which beat the file.

    Returns:
        The options, each converted to its setting's type.

    Raises:
        SettingsError: The file cannot be used, a name is unknown or a value is bad.
    """
    typed: dict[str, object] = {}
    for node, kind in SETTINGS_OF_NODE.items():
        settings = own_settings(kind, {**read_parameters(path, namespace, node), **options})
        typed |= settings.model_dump(include=set(options))
    return typed
