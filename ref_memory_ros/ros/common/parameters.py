"""From the ROS parameters that a node is given to its settings. It imports no ROS."""

from collections.abc import Mapping
from typing import Any

from ref_memory_ros.core.settings.base import GroupT
from ref_memory_ros.core.settings.nodes import NodeSettings
from ref_memory_ros.core.settings.session import parse_settings

OPTION = "option."
"""Before a parameter's name, it beats the parameter file. ROS lets a node's own section win."""
_OWNED_BY_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")


def is_owned_by_ros(name: str) -> bool:
    """Tell whether ROS itself defines the parameter of this name."""
    return name.partition(".")[0] in _OWNED_BY_ROS


def own_settings(kind: type[GroupT], parameters: Mapping[str, Any]) -> GroupT:
    """Check the parameters that belong to the model `kind`, and pass over those of other nodes.

    Raises:
        SettingsError: One of its own has a bad value, or a name is no setting of any node.
    """
    options_last = sorted(parameters, key=lambda name: name.startswith(OPTION))
    values = {name.removeprefix(OPTION): parameters[name] for name in options_last}
    ours = {name: value for name, value in values.items() if not is_owned_by_ros(name)}
    return parse_settings(kind, ours, shared_with=NodeSettings)
