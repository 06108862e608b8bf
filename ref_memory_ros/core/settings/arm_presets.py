"""The names and measures of known robots. Each value is the default of the setting of that name.

docs/your-arm.md names the driver and commit that each was read from.
"""

from typing import Any

from ref_memory_ros.core.errors import InputError

_ON_A_TABLE = {
    "arm_driver": "ros2_control",
    "workspace_min_m": (-0.85, -0.85, -0.05),
    "workspace_max_m": (0.85, 0.85, 0.6),
    "hand_over_position_m": (0.55, 0.0, 0.35),
}
_FRANKA_HAND = {
    "tool_offset_m": 0.1129,
    "gripper_closed_m": 0.0,
    # The driver refuses any width above the one that homing measured, which is about 80 mm.
    "gripper_open_m": 0.079,
    "finger_thickness_m": 0.0155,
    "finger_root_thickness_m": 0.03,
    "finger_width_m": 0.02,
    "finger_length_m": 0.046,
    "palm_radius_m": 0.104,
    "palm_thickness_m": 0.064,
    "gripper_closed_position": 0.0,
    "gripper_open_position": 0.0395,
    "gripper_effort": 40.0,
    "gripper_needs_width": True,
    "rest_angles_rad": (0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785),
}
# Fingers on linkages reach farthest when closed, so their offsets are those of a closed gripper.
_ROBOTIQ_2F_85 = {
    "tool_offset_m": 0.163,
    "tool_yaw_rad": 1.5708,
    "gripper_closed_m": 0.0,
    "gripper_open_m": 0.085,
    "finger_thickness_m": 0.015,
    "finger_root_thickness_m": 0.032,
    "finger_width_m": 0.027,
    "finger_length_m": 0.057,
    "palm_radius_m": 0.076,
    "palm_thickness_m": 0.076,
    "gripper_action": "robotiq_gripper_controller/gripper_cmd",
    "gripper_joint": "robotiq_85_left_knuckle_joint",
    "gripper_closed_position": 0.7929,
    "gripper_open_position": 0.0,
    "gripper_effort": 60.0,
}
_XARM_GRIPPER = {
    "tool_offset_m": 0.1745,
    "gripper_closed_m": 0.0,
    "gripper_open_m": 0.085,
    "finger_thickness_m": 0.014,
    "finger_root_thickness_m": 0.032,
    "finger_width_m": 0.032,
    "finger_length_m": 0.067,
    "palm_radius_m": 0.087,
    "palm_thickness_m": 0.076,
    "gripper_action": "xarm_gripper/gripper_action",
    "gripper_joint": "drive_joint",
    "gripper_closed_position": 0.85,  # The driver opens again by whatever exceeds this.
    "gripper_open_position": 0.0,
}


def _numbered(stem: str, count: int) -> str:
    return ",".join(f"{stem}{number}" for number in range(1, count + 1))


def _franka(prefix: str, gripper_node: str) -> dict[str, Any]:
    return {
        **_ON_A_TABLE,
        **_FRANKA_HAND,
        "base_frame": f"{prefix}_link0",
        "tool_link": f"{prefix}_hand",
        "arm_joints": _numbered(f"{prefix}_joint", 7),
        "trajectory_action": f"{prefix}_arm_controller/follow_joint_trajectory",
        "gripper_action": f"{gripper_node}/gripper_action",
        "gripper_states_topic": f"{gripper_node}/joint_states",
        "gripper_joint": f"{prefix}_finger_joint1",
    }


_UR = {
    **_ON_A_TABLE,
    **_ROBOTIQ_2F_85,
    "base_frame": "base_link",
    "tool_link": "tool0",
    "tool_offset_m": 0.174,  # The coupling adds 11 mm.
    "arm_joints": "shoulder_pan_joint,shoulder_lift_joint,elbow_joint,"
    "wrist_1_joint,wrist_2_joint,wrist_3_joint",
    "rest_angles_rad": (-0.3, -2.0, 1.571, -1.142, -1.571, 0.0),
    "trajectory_action": "scaled_joint_trajectory_controller/follow_joint_trajectory",
}
PRESETS: dict[str, dict[str, Any]] = {
    "baxter": {},
    "franka": _franka("fr3", "franka_gripper"),
    "panda": _franka("panda", "panda_gripper"),
    "ur": _UR,
    "ur5": _UR,
    "xarm": {
        **_ON_A_TABLE,
        **_XARM_GRIPPER,
        "base_frame": "link_base",
        "tool_link": "link_eef",
        "arm_joints": _numbered("joint", 6),
        "rest_angles_rad": (0.0, -0.6, -1.3, 0.0, 1.9, 0.0),
        "trajectory_action": "xarm6_traj_controller/follow_joint_trajectory",
    },
    "kinova": {
        **_ON_A_TABLE,
        **_ROBOTIQ_2F_85,
        "base_frame": "base_link",
        "tool_link": "end_effector_link",
        "arm_joints": _numbered("joint_", 7),
        # The endless joints rest far from half a turn, at which their readings jump.
        "rest_angles_rad": (0.0, -0.2, 0.0, 1.6, 0.0, 1.742, 1.571),
        "trajectory_action": "joint_trajectory_controller/follow_joint_trajectory",
        "gripper_closed_position": 0.8,
    },
}
"""Baxter's values are the settings' own defaults, apart from those of `baxter_preset`."""


def baxter_preset(side: str) -> dict[str, Any]:
    """The values that differ between Baxter's "left" and "right" arm."""
    joints = ("s0", "s1", "e0", "e1", "w0", "w1", "w2")
    return {
        "tool_link": f"{side}_gripper",
        "unchecked_links": f"{side}_upper_elbow_visual:{side}_upper_forearm",
        "arm_joints": ",".join(f"{side}_{joint}" for joint in joints),
        "rest_angles_rad": (0.25 if side == "left" else -0.25, -1.15, 0.0, 1.3, 0.0, 1.42, 0.0),
    }


SIMULATED = ("baxter", "panda", "ur5")
BAXTER_CELL: dict[str, Any] = {
    "base_frame": "base",
    "workspace_min_m": (0.3, -0.7, -0.3),
    "workspace_max_m": (1.0, 0.7, 0.45),
    "hand_over_position_m": (0.75, 0.0, 0.2),
}


def cell_parameters(robot: str) -> dict[str, object]:
    """The settings for a robot in the simulator, where each works at Baxter's table.

    Raises:
        InputError: The simulator has no such robot.
    """
    if robot not in SIMULATED:
        raise InputError(f"The simulator has no robot '{robot}'; choose {', '.join(SIMULATED)}.")
    return {"robot": robot, **BAXTER_CELL}
