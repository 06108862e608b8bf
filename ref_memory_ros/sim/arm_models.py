"""The Panda and the UR5 as URDFs and MuJoCo models, mounted across the table from the camera."""

from functools import cache
from xml.etree import ElementTree

import mujoco
import numpy as np

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.manipulation.planning.urdf import EXAMPLES, resolve
from ref_memory_ros.sim import urdf_model

MOUNT_M = (1.2, 0.0, -0.17)
"""Where an arm's own base is in `base`. It faces the camera."""
FINGER_JOINTS = {
    "panda": ("panda_finger_joint1", "panda_finger_joint2"),
    "ur5": ("left_finger_slide", "right_finger_slide"),
}
"""Each joint's position is half the gap between the pads."""
_SOURCES = {
    "panda": ("panda_description/urdf/panda.urdf", "panda_link0", (4000,) * 4 + (1500, 1500, 500)),
    "ur5": ("ur_description/urdf/ur5_robot.urdf", "base_link", (6000,) * 3 + (1500, 1500, 500)),
}
# Two sliding fingers within the outline of a Robotiq 2F-85, which no package here describes.
_UR_PALM = """<link name="gripper_palm">{inertial}
  <collision><origin xyz="0 0 0.04"/><geometry><box size="0.075 0.075 0.08"/></geometry></collision>
  <collision><origin xyz="0 0 0.098"/><geometry><box size="0.04 0.14 0.036"/></geometry></collision>
</link>
<joint name="gripper_mount" type="fixed">
  <parent link="tool0"/><child link="gripper_palm"/><origin rpy="0 0 1.5708"/>
</joint>"""
_UR_FINGER = """<link name="{side}_finger">{inertial}<collision>
  <origin xyz="0 {y_m} 0.1455"/><geometry><box size="0.022 0.014 0.057"/></geometry>
</collision></link>
<joint name="{side}_finger_slide" type="prismatic">
  <parent link="gripper_palm"/><child link="{side}_finger"/><axis xyz="0 {sign} 0"/>
  <limit lower="0" upper="0.0425" effort="235" velocity="0.075"/>
</joint>"""
_INERTIAL = """<inertial><mass value="{kg}"/>
  <inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>"""


@cache
def description_of(robot: str) -> str:
    """The URDF of "panda" or "ur5" with its gripper, whose root is the link `base`."""
    path, own_base, _ = _SOURCES[robot]
    urdf = ElementTree.parse(resolve(f"{EXAMPLES}/{path}")).getroot()
    unwanted = ("world", "world_joint", "base", "base_link-base_fixed_joint")
    for element in list(urdf):
        if element.tag not in ("link", "joint") or element.get("name") in unwanted:
            urdf.remove(element)
    added = f"""<link name="base"/><joint name="mount" type="fixed">
      <parent link="base"/><child link="{own_base}"/>
      <origin xyz="{" ".join(map(str, MOUNT_M))}" rpy="0 0 {np.pi}"/></joint>"""
    if robot == "ur5":
        added += _UR_PALM.format(inertial=_INERTIAL.format(kg=0.8))
        for side, sign in (("left", 1), ("right", -1)):
            inertial = _INERTIAL.format(kg=0.05)
            added += _UR_FINGER.format(side=side, sign=sign, y_m=0.007 * sign, inertial=inertial)
    urdf.extend(ElementTree.fromstring(f"<robot>{added}</robot>"))
    return ElementTree.tostring(urdf, encoding="unicode")


def arm_spec(robot: str) -> mujoco.MjSpec:
    """Build "panda" or "ur5" under position control."""
    settings = PickSettings(robot=robot)
    spec = urdf_model.robot_spec(ElementTree.fromstring(description_of(robot)), lambda _: False)
    spec.body(settings.tool_link).add_site(
        name="endpoint", pos=(0, 0, settings.tool_offset_m), group=urdf_model.HIDDEN_GROUP
    )
    urdf_model.add_arm_servos(spec, settings, _SOURCES[robot][2])
    urdf_model.add_finger_servos(spec, *FINGER_JOINTS[robot], ratio=1)
    rest_rad = dict(zip(settings.joint_names, settings.rest_angles_rad, strict=True))
    urdf_model.excuse_overlaps(spec, rest_rad)
    return spec
