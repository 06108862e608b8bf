"""What Baxter and its bridge call their frame, topics and services. It imports no ROS."""

from typing import NamedTuple

BASE_FRAME = "base"
BRIDGE_OPEN = "/robot/bridge_open"


class BaxterNames(NamedTuple):
    """Baxter's topics and IK service for one arm."""

    state: str
    enable: str
    stop: str
    reset: str
    joint_states: str
    endpoint_state: str
    joint_command: str
    speed_ratio: str
    command_timeout: str
    gripper_state: str
    gripper_command: str
    solve_ik: str


def baxter_names(side: str) -> BaxterNames:
    """Give the names for the "left" or the "right" arm."""
    limb, gripper = f"/robot/limb/{side}", f"/robot/end_effector/{side}_gripper"
    return BaxterNames(
        "/robot/state",
        "/robot/set_super_enable",
        "/robot/set_super_stop",
        "/robot/set_super_reset",
        "/robot/joint_states",
        f"{limb}/endpoint_state",
        f"{limb}/joint_command",
        f"{limb}/set_speed_ratio",
        f"{limb}/joint_command_timeout",
        f"{gripper}/state",
        f"{gripper}/command",
        f"/ExternalTools/{side}/PositionKinematicsNode/IKService",
    )
