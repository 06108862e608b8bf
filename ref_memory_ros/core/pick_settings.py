"""Every option of picking and placing."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, model_validator

from ref_memory_ros.core.settings.arm import DriverSettings, numbers_from_text
from ref_memory_ros.core.settings.arm_presets import BAXTER_CELL

_Coordinate = Annotated[float, Field(ge=-3.0, le=3.0)]
_Point = Annotated[tuple[_Coordinate, _Coordinate, _Coordinate], BeforeValidator(numbers_from_text)]


class PickSettings(DriverSettings):
    """The robot, and the sequences that it runs. Points are in `base_frame`.

    The defaults suit Baxter's electric gripper with extended narrow fingers in slot 4. Choosing
    another `robot` changes them.
    """

    after_lift: Literal["hold", "hand_over", "put_down"] = Field(
        default="hold", description="Keep the object up, carry it to a person, or put it back."
    )
    hand_over_position_m: _Point = Field(
        default=BAXTER_CELL["hand_over_position_m"],
        description="Where the fingertips offer the object.",
    )
    workspace_min_m: _Point = Field(
        default=BAXTER_CELL["workspace_min_m"],
        description="Low corner of the box that the fingertips' goals stay in. Set z to the table.",
    )
    workspace_max_m: _Point = Field(
        default=BAXTER_CELL["workspace_max_m"], description="High corner of that box."
    )

    approach_height_m: float = Field(
        default=0.1,
        ge=0.03,
        le=0.4,
        description="The hand waits this far from the target while the camera looks again. Farther"
        " hides less of the target.",
    )
    clearance_m: float = Field(
        default=0.03,
        ge=0.01,
        le=0.1,
        description="The gap that a travelling arm, and what it holds, keep from all that is seen.",
    )
    halt_distance_m: float = Field(
        default=0.2,
        ge=0.08,
        le=1.0,
        description="The arm halts when something new, such as a hand, is seen this near to it.",
    )
    body_margin_m: float = Field(
        default=0.04,
        ge=0.01,
        le=0.07,
        description="Depth readings this near to the robot's URDF shape are the robot itself."
        " Raise it for cables or a rough calibration.",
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

    @model_validator(mode="after")
    def _check_ranges(self) -> "PickSettings":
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
