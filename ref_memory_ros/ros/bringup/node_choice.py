"""Which nodes a robot runs."""

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.arm_presets import PRESETS

NODES = ("perception", "grounding")
"""The nodes that every robot runs."""
ARMS = ("none", "left", "right", *PRESETS, "custom")
"""Besides the presets: one of Baxter's arms, or the arm that the parameter file describes."""


def arm_parameters(arm: str) -> dict[str, object]:
    """Give the parameters that choose one of `ARMS`. They beat the parameter file.

    Raises:
        InputError: `arm` is not one of `ARMS`.
    """
    if arm not in ARMS:
        raise InputError(f"The arm is '{arm}'; it may be {', '.join(ARMS)}.")
    if arm in ("left", "right"):
        return {"robot": "baxter", "side": arm}
    return {"robot": arm} if arm in PRESETS else {}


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
    names, chosen = [*NODES, *["console"] * console, *["speech"] * speech], arm_parameters(arm)
    return (names, {}) if arm == "none" else ([*names, "pick"], chosen | {"send_picks": True})
