"""Baxter as a MuJoCo model, from the URDF and meshes in `example-robot-data`."""

from xml.etree import ElementTree

import mujoco

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.arm import ArmSettings, Side
from ref_memory_ros.manipulation.planning.urdf import BAXTER, resolve
from ref_memory_ros.sim import urdf_model

SIDES: tuple[Side, Side] = ("left", "right")
FINGER_TRAVEL_M = 0.020833
FINGER_FORCE_N = 20.0

_PAD_SIZE = "0.016 0.007 0.037"
_STIFFNESS_NM_RAD = (4000, 4000, 3000, 3000, 800, 800, 300)


def finger_joints(side: Side) -> tuple[str, str]:
    """The names of the driven finger's joint, and of the one that mirrors it."""
    return f"{side[0]}_gripper_l_finger_joint", f"{side[0]}_gripper_r_finger_joint"


def baxter_spec(finger_slot: int) -> mujoco.MjSpec:
    """Build Baxter with both arms under position control, and gravity compensated as on the robot.

    `finger_slot` is where the fingers are mounted, from 2, the narrowest, to 4.

    Raises:
        InputError: The slot is not 2, 3 or 4.
    """
    urdf = ElementTree.parse(resolve(BAXTER)).getroot()
    _fit_fingers(urdf, finger_slot)
    for joint in urdf.iterfind("joint[@name='head_pan']"):
        joint.set("type", "fixed")
    spec = urdf_model.robot_spec(
        urdf, lambda link: not link.startswith(("left", "right", "l_", "r_"))
    )
    spec.body("screen").add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX,
        pos=[0, -0.016, 0],
        euler=[0.262, 0, 0],
        size=[0.109, 0.07, 0.003],
        rgba=[0.1, 0.12, 0.16, 1],
        contype=0,
        conaffinity=0,
        group=urdf_model.BODY_GROUP,
    )
    rest_rad: dict[str, float] = {}
    for side in SIDES:
        arm = ArmSettings(side=side)
        spec.body(arm.tool_link).add_site(name=f"{side}_endpoint", group=urdf_model.HIDDEN_GROUP)
        urdf_model.add_arm_servos(spec, arm, _STIFFNESS_NM_RAD)
        urdf_model.add_finger_servos(spec, *finger_joints(side), ratio=-1)
        for one, other in arm.unchecked_pairs:
            spec.add_exclude(bodyname1=one, bodyname2=other)
        rest_rad |= zip(arm.joint_names, arm.rest_angles_rad, strict=True)
    urdf_model.excuse_overlaps(spec, rest_rad)
    return spec


def _slot_offset_m(finger_slot: int) -> float:
    if finger_slot not in (2, 3, 4):
        raise InputError(f"finger_slot is {finger_slot}; choose 2, 3 or 4.")
    return (finger_slot - 1) * 0.0095 - 0.011


def _fit_fingers(urdf: ElementTree.Element, finger_slot: int) -> None:
    """Move the fingers to the slot, and swap the wide paddles for tips that fit between things."""
    for side in SIDES:
        for name, sign in zip(finger_joints(side), (1, -1), strict=True):
            for origin in urdf.iterfind(f"joint[@name='{name}']/origin"):
                origin.set("xyz", f"0 {sign * _slot_offset_m(finger_slot)} 0.02")
    for link in urdf.findall("link"):
        if link.attrib["name"].endswith("finger_tip"):
            for box in link.iter("box"):
                box.set("size", _PAD_SIZE)
            for mesh in link.iter("mesh"):
                mesh.set("filename", mesh.attrib["filename"].replace("paddle", "basic_soft"))
