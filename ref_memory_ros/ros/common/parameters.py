"""From the ROS parameters that a node is given to its settings. It imports no ROS."""

from collections.abc import Mapping
from typing import Any

from ref_memory_ros.core.settings.base import GroupT
from ref_memory_ros.core.settings.nodes import NodeSettings
from ref_memory_ros.core.settings.session import parse_settings
from ref_memory_ros.ros.common.parameter_names import OPTION, is_owned_by_ros


def own_settings(kind: type[GroupT], parameters: Mapping[str, Any]) -> GroupT:
    """Check the parameters that belong to the model `kind`, and pass over those of other nodes.

    Raises:
        SettingsError: One of its own has a bad value, or a name is no setting of any node.
    """
    options_last = sorted(parameters, key=lambda name: name.startswith(OPTION))
    values = {name.removeprefix(OPTION): parameters[name] for name in options_last}
    ours = {name: value for name, value in values.items() if not is_owned_by_ros(name)}
    return parse_settings(kind, ours, shared_with=NodeSettings)
