"""The settings that describe a robot: its gripper, its arm and its driver."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from ref_memory_ros.core.settings.arm_presets import PRESETS, baxter_preset
from ref_memory_ros.core.settings.base import SettingsGroup

Side = Literal["left", "right"]
_LEFT = baxter_preset("left")


def numbers_from_text(numbers: object) -> object:
    """Split a list as a command line gives it, such as "[0.3, -0.7, 0]"."""
    return numbers.strip("[]() ").split(",") if isinstance(numbers, str) else numbers


def _text_from_names(names: object) -> object:
    return ",".join(map(str, names)) if isinstance(names, list | tuple) else names


class RobotChoice(SettingsGroup):
    """Which robot it is. Its preset gives the default of every setting that is not given."""

    robot: str = Field(
        default="baxter", description=f"The preset that gives the defaults: {', '.join(PRESETS)}."
    )
    side: Side = Field(default="left", description="Which of Baxter's arms picks.")

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if (robot := str(given.get("robot", "baxter"))) not in PRESETS:
            raise ValueError(f"The robot is '{robot}'; it may be {', '.join(PRESETS)}")
        preset = PRESETS[robot] or baxter_preset(str(given.get("side", "left")))
        return {name: preset[name] for name in preset if name in cls.model_fields} | given


class GripperSettings(RobotChoice):
    """The measures of a parallel gripper, which are all that choosing a grasp needs."""

    gripper_closed_m: float = Field(
        default=0.0535, ge=0.0, le=0.3, description="Gap between the pads when fully closed."
    )
    gripper_open_m: float = Field(
        default=0.0951, gt=0.0, le=0.3, description="Gap between the pads when fully open."
    )
    finger_thickness_m: float = Field(
        default=0.015,
        gt=0.0,
        le=0.05,
        description="A fingertip's size along the closing direction.",
    )
    finger_root_thickness_m: float = Field(
        default=0.015, gt=0.0, le=0.1, description="The same, where the finger meets the palm."
    )
    finger_width_m: float = Field(
        default=0.016, gt=0.0, le=0.1, description="A finger's size across the closing direction."
    )
    finger_length_m: float = Field(
        default=0.095, ge=0.03, le=0.3, description="Free length from the fingertips to the palm."
    )
    palm_radius_m: float = Field(
        default=0.06,
        gt=0.0,
        le=0.2,
        description="Half the palm's size along the closing direction.",
    )
    palm_thickness_m: float = Field(
        default=0.06, gt=0.0, le=0.3, description="The palm's size across the closing direction."
    )
    table_clearance_m: float = Field(
        default=0.006, ge=0.0, le=0.05, description="The fingertips stay this far above the table."
    )

    @model_validator(mode="after")
    def _check_stroke(self) -> "GripperSettings":
        if self.gripper_open_m <= self.gripper_closed_m:
            raise ValueError(
                f"gripper_open_m ({self.gripper_open_m}) must exceed"
                f" gripper_closed_m ({self.gripper_closed_m})"
            )
        return self


class ArmSettings(GripperSettings):
    """Which part of the robot's URDF is the arm, and how fast it may move."""

    base_frame: str = Field(
        default="base",
        min_length=1,
        description="The URDF link, with z up, in which the arm's points and boxes are given.",
    )
    arm_joints: Annotated[str, BeforeValidator(_text_from_names)] = Field(
        default=_LEFT["arm_joints"],
        description="The arm's joints from the base to the wrist, with commas between.",
    )
    rest_angles_rad: Annotated[tuple[float, ...], BeforeValidator(numbers_from_text)] = Field(
        default=_LEFT["rest_angles_rad"],
        description="Where those joints park: hand down, high up, and out of the camera's view.",
    )
    tool_link: str = Field(
        default=_LEFT["tool_link"], description="A URDF link whose z runs out along the fingers."
    )
    tool_offset_m: float = Field(
        default=0.0035, ge=-0.1, le=0.5, description="How far along that z the fingertips are."
    )
    tool_yaw_rad: float = Field(
        default=0.0, description="The turn about that z from the link's y to the closing direction."
    )
    unchecked_links: str = Field(
        default="",
        description="Pairs of links, as `a:b,c:d`, whose rough shapes may overlap without harm.",
    )
    speed_ratio: float = Field(
        default=0.5, ge=0.05, le=1.0, description="Share of the URDF's top joint speeds to allow."
    )
    acceleration_rad_s2: float = Field(
        default=2.5, ge=0.1, le=10.0, description="The most that any joint accelerates."
    )

    @property
    def joint_names(self) -> list[str]:
        """The names in `arm_joints`, which are the order of every array of angles."""
        return [name.strip(" []'\"") for name in self.arm_joints.split(",")]

    @property
    def unchecked_pairs(self) -> list[list[str]]:
        """The pairs in `unchecked_links`."""
        return [
            pair.split(":") for pair in self.unchecked_links.replace(" ", "").split(",") if pair
        ]

    @model_validator(mode="after")
    def _check_rest(self) -> "ArmSettings":
        if any(len(pair) != 2 for pair in self.unchecked_pairs):
            raise ValueError(f"unchecked_links is '{self.unchecked_links}'; write it as a:b,c:d")
        if len(self.rest_angles_rad) != len(self.joint_names):
            raise ValueError(
                f"rest_angles_rad has {len(self.rest_angles_rad)} angles, and arm_joints"
                f" names {len(self.joint_names)} joints"
            )
        return self


class DriverSettings(ArmSettings):
    """Which driver moves the arm, the names that it uses, and when it gives up."""

    arm_driver: str = Field(
        default="baxter",
        description="`baxter`, `ros2_control`, or `module:function` for a driver of your own.",
    )
    joint_tolerance_rad: float = Field(
        default=0.015, gt=0.0, le=0.2, description="A move ends when every joint is this near."
    )
    max_lag_rad: float = Field(
        default=0.35,
        gt=0.0,
        le=1.5,
        description="A joint this far behind its command is taken as obstructed: the arm halts.",
    )
    settle_timeout_s: float = Field(
        default=5.0,
        gt=0.0,
        le=60.0,
        description="Time allowed for a move to settle, the gripper to act or a first message.",
    )
    silence_timeout_s: float = Field(
        default=0.5, gt=0.0, le=10.0, description="The arm halts when a state topic is this old."
    )

    grip_force_percent: float = Field(
        default=75.0, gt=0.0, le=100.0, description="Baxter's grip. Higher dents soft things."
    )
    command_rate_hz: float = Field(
        default=50.0, ge=20.0, le=500.0, description="How often the driver polls or commands."
    )
    command_timeout_s: float = Field(
        default=0.2, ge=0.1, le=1.0, description="Baxter halts when commands stop for this long."
    )

    trajectory_action: str = Field(
        default="joint_trajectory_controller/follow_joint_trajectory",
        description="The FollowJointTrajectory action of a ros2_control arm.",
    )
    gripper_action: str = Field(
        default="gripper_controller/gripper_cmd",
        description="Its gripper's GripperCommand or ParallelGripperCommand action.",
    )
    gripper_joint: str = Field(
        default="finger_joint", description="The joint whose position that action sets."
    )
    gripper_closed_position: float = Field(
        default=0.0, description="That joint's position at `gripper_closed_m`, in its own unit."
    )
    gripper_open_position: float = Field(
        default=0.04, description="That joint's position at `gripper_open_m`."
    )
    gripper_effort: float = Field(
        default=40.0, ge=0.0, description="The effort that is sent with each gripper goal."
    )
    gripper_needs_width: bool = Field(
        default=False,
        description="Closing fails unless it ends near the width asked for, as on a Franka.",
    )

    @model_validator(mode="after")
    def _check_positions(self) -> "DriverSettings":
        if self.gripper_open_position == self.gripper_closed_position:
            raise ValueError("gripper_open_position and gripper_closed_position must differ")
        return self
