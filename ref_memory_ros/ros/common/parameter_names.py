"""The parameter names that are no settings.

A node's script loads this before it can explain a missing library, so it imports none.
"""

OPTION = "option."
"""Before a parameter's name, it beats the parameter file. ROS lets a node's own section win."""
_OWNED_BY_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")


def is_owned_by_ros(name: str) -> bool:
    """Tell whether ROS itself defines the parameter of this name."""
    return name.partition(".")[0] in _OWNED_BY_ROS
