"""Keeps the simulated robot's nodes apart from any real one."""

import os
import random
from collections.abc import Mapping

from ref_memory_ros.core.settings.arm_presets import PRESETS, cell_parameters
from ref_memory_ros.ros.bringup.dds_profile import PROFILE_VARIABLES
from ref_memory_ros.ros.bringup.node_choice import NODES
from ref_memory_ros.ros.common.topics import JOINT_STATES, ROBOT_DESCRIPTION
from ref_memory_ros.ros.robots.baxter_names import BASE_FRAME, BRIDGE_OPEN, baxter_names

DEMO_NODES = ("simulator", *NODES, "pick", "console")
_DOMAINS = range(30, 100)
_NAME_SETTINGS = ("trajectory_action", "gripper_action", "gripper_states_topic")
_WAYS_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "CYCLONEDDS_URI",
    *PROFILE_VARIABLES,
    "FASTDDS_ENVIRONMENT_FILE",
)


def enter_private_domain() -> int:
    """Move this process and its children to localhost, and give their new ROS domain.

    The domain is random, and never the user's own.
    """
    own = os.environ.get("ROS_DOMAIN_ID", "").strip().lstrip("0")
    domain = random.SystemRandom().choice([each for each in _DOMAINS if str(each) != own])
    for name in _WAYS_OUT:
        os.environ.pop(name, None)
    os.environ.update(ROS_DOMAIN_ID=str(domain), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
    if os.environ.get("ROS_DISTRO") == "humble":  # It knows no discovery range.
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    return domain


def simulated_remappings(settings: Mapping[str, object] | None = None) -> list[tuple[str, str]]:
    """Give remappings that move each name of each robot under `simulated/`.

    A real robot's driver on this very computer may be in any domain. The driver and the simulator
    apply these to actions too, which ROS itself does not do in every distribution.

    Args:
        settings: May name further actions and topics of an arm.
    """
    names = [*baxter_names("left"), *baxter_names("right"), BRIDGE_OPEN]
    names += [ROBOT_DESCRIPTION, JOINT_STATES]
    for robot in (*PRESETS.values(), settings or {}):
        names += [str(robot[key]) for key in _NAME_SETTINGS if robot.get(key)]
    return [(name, f"simulated/{name.lstrip('/~')}") for name in dict.fromkeys(names)]


def simulated_parameters(robot: str = "baxter") -> dict[str, object]:
    """Give the parameters for the simulator of this robot, and for every node beside it.

    Raises:
        InputError: The simulator has no such robot.
    """
    return cell_parameters(robot) | {
        "detector": "none",
        "send_picks": True,
        "target_frame": BASE_FRAME,
        "wait_for_nodes": True,
        # These two run on the wall clock, which cannot wait for a slow computer.
        "stale_after_s": 60.0,  # One look may take longer than the default.
        "settle_timeout_s": 60.0,  # /clock stands still while the simulator draws.
    }
