"""Which nodes a robot runs."""

from ref_memory_ros.core.errors import InputError

NODES = ("perception", "grounding")
"""The nodes that every robot runs."""
ARMS = ("none", "left", "right")


def robot_nodes(
    arm: str, console: bool, speech: bool = False
) -> tuple[list[str], dict[str, object]]:
    """Give the names of the nodes to start, and the parameters that this choice implies.

    Args:
        arm: One of `ARMS`. With "none" there is no pick node.
        console: Whether to add the console node.
        speech: Whether to add the speech node.

    Raises:
        InputError: `arm` is not one of `ARMS`.
    """
    if arm not in ARMS:
        raise InputError(f"The arm is '{arm}'; it may be {', '.join(ARMS)}.")
    names = [*NODES, *["console"] * console, *["speech"] * speech]
    return (names, {}) if arm == "none" else ([*names, "pick"], {"side": arm, "send_picks": True})
