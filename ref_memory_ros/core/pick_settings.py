"""Every option of the grasp, the pick sequence and the Baxter driver."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, model_validator

from ref_memory_ros.core.settings.base import SettingsGroup

Side = Literal["left", "right"]
_Coordinate = Annotated[float, Field(ge=-3.0, le=3.0)]


def _from_text(point: object) -> object:
    """A command line gives a point as "[0.3, -0.7, 0]"."""
    return point.strip("[]() ").split(",") if isinstance(point, str) else point


_Point = Annotated[tuple[_Coordinate, _Coordinate, _Coordinate], BeforeValidator(_from_text)]


class SideSettings(SettingsGroup):
    """Which arm picks. The simulator stands things in its reach."""

    side: Side = Field(default="left", description="The arm that picks.")


class PickSettings(SideSettings):
    """The gripper, the grasp, the pick sequence and the driver. Points are in the base frame.

    The defaults suit Baxter's electric gripper with extended narrow fingers in slot 4.
    """

    after_lift: Literal["hold", "hand_over", "put_down"] = Field(
        default="hold", description="Keep the object up, carry it to a person, or put it back."
    )
    hand_over_position_m: _Point = Field(
        default=(0.75, 0.0, 0.2), description="Where the fingertips offer the object."
    )
    workspace_min_m: _Point = Field(
        default=(0.3, -0.7, -0.3),
        description="Low corner of the box that the fingertips' goals stay in. Set z to the table.",
    )
    workspace_max_m: _Point = Field(
        default=(1.0, 0.7, 0.45), description="High corner of that box."
    )

    gripper_closed_m: float = Field(
        default=0.0535, ge=0.0, le=0.3, description="Gap between the pads when fully closed."
    )
    gripper_open_m: float = Field(
        default=0.0951, gt=0.0, le=0.3, description="Gap between the pads when fully open."
    )
    finger_thickness_m: float = Field(
        default=0.015, gt=0.0, le=0.05, description="A finger's size along the closing direction."
    )
    finger_width_m: float = Field(
        default=0.016, gt=0.0, le=0.1, description="A finger's size across the closing direction."
    )
    finger_length_m: float = Field(
        default=0.095, ge=0.03, le=0.3, description="Free length from the fingertips to the palm."
    )
    palm_radius_m: float = Field(
        default=0.06, gt=0.0, le=0.2, description="Radius of all that is above the fingers."
    )
    grip_force_percent: float = Field(
        default=75.0, gt=0.0, le=100.0, description="Higher holds heavy things and dents soft ones."
    )

    table_clearance_m: float = Field(
        default=0.006, ge=0.0, le=0.05, description="The fingertips stay this far above the table."
    )
    approach_height_m: float = Field(
        default=0.1,
        ge=0.03,
        le=0.4,
        description="The hand travels this far above the tallest object. Higher hides less of the"
        " target from the camera and costs reach.",
    )
    lift_height_m: float = Field(
        default=0.15, ge=0.02, le=0.4, description="How far the object is lifted."
    )
    travel_speed_m_s: float = Field(
        default=0.35, ge=0.01, le=1.0, description="Mean hand speed above the objects."
    )
    near_speed_m_s: float = Field(
        default=0.15, ge=0.01, le=0.5, description="Mean hand speed among the objects."
    )

    max_pose_age_s: float = Field(
        default=3.0, gt=0.0, le=60.0, description="An older sighting starts no pick."
    )
    look_timeout_s: float = Field(
        default=4.0,
        gt=0.0,
        le=60.0,
        description="How long to wait above the target for a new sighting of it.",
    )
    moved_tolerance_m: float = Field(
        default=0.015,
        gt=0.0,
        le=0.1,
        description="A target seen farther than this from its old place has moved.",
    )
    retries: int = Field(
        default=1, ge=0, le=5, description="Further tries after a missed grasp, each after a look."
    )

    speed_ratio: float = Field(
        default=0.5, ge=0.05, le=1.0, description="Share of Baxter's top joint speeds to allow."
    )
    command_rate_hz: float = Field(
        default=50.0, ge=20.0, le=500.0, description="How often joint commands are sent."
    )
    command_timeout_s: float = Field(
        default=0.2, ge=0.1, le=1.0, description="Baxter halts when commands stop for this long."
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

    @model_validator(mode="after")
    def _check_ranges(self) -> "PickSettings":
        if self.gripper_open_m <= self.gripper_closed_m:
            raise ValueError(
                f"gripper_open_m ({self.gripper_open_m}) must exceed"
                f" gripper_closed_m ({self.gripper_closed_m})"
            )
        low, high = self.workspace_min_m, self.workspace_max_m
        if any(a >= b for a, b in zip(low, high, strict=True)):
            raise ValueError(f"workspace_min_m {low} must be below workspace_max_m {high}")
        if self.after_lift == "hand_over" and not self.in_workspace(self.hand_over_position_m):
            raise ValueError(
                f"hand_over_position_m {self.hand_over_position_m} must lie in {low} to {high}"
            )
        return self

    def in_workspace(self, point_m: tuple[float, float, float]) -> bool:
        """Tell whether the fingertips may be sent to this point of the base frame."""
        bounds = zip(self.workspace_min_m, point_m, self.workspace_max_m, strict=True)
        return all(low <= value <= high for low, value, high in bounds)
