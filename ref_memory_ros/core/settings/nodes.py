"""The settings that only nodes have, and the model of all that each node takes."""

from typing import Literal

from pydantic import Field

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.settings.arm import GripperSettings, RobotChoice
from ref_memory_ros.core.settings.base import SettingsGroup
from ref_memory_ros.core.settings.session import (
    GroundingSettings,
    IdentitySettings,
    PerceptionSettings,
    PointingSettings,
    RuntimeSettings,
    SegmenterSettings,
    Settings,
)
from ref_memory_ros.core.settings.speech import SpeechSettings
from ref_memory_ros.core.settings.study import StudySettings


class LifecycleSettings(SettingsGroup):
    """How a lifecycle node starts."""

    autostart: bool = Field(
        True, description="Configure and activate at once. Off: wait for a lifecycle manager."
    )


class CameraSettings(SettingsGroup):
    """How the camera is heard, and which frame poses are given in."""

    target_frame: str = Field("", description="The frame of every pose. Empty: the camera's.")
    camera_frame: str = Field(
        "", description="The optical frame of colour and depth, if their headers name another."
    )
    camera_reliability: Literal["auto", "best_effort", "reliable"] = Field(
        "auto", description="`auto` matches each publisher; `reliable` hears only a reliable one."
    )
    max_depth_skew_s: float = Field(
        0.05, ge=0, le=10, description="How far apart the stamps of colour and depth may be."
    )


class StalenessSettings(SettingsGroup):
    """When a picture is too old. The console marks such a picture."""

    stale_after_s: float = Field(
        5.0,
        gt=0,
        description="An older picture gives no target. So long a silence empties the view.",
    )


class RobotSettings(StalenessSettings):
    """Where a robot keeps its memory, and how it takes commands."""

    memory_file: str = Field(
        "~/.ros/ref_memory.db", min_length=1, description="The SQLite file; made if missing."
    )
    max_commands_a_second: int = Field(
        50, ge=1, le=10000, description="More commands, corrections and clicks are refused."
    )
    send_picks: bool = Field(
        False, description="Send `pick` and `place` goals. `arm:=` and `--arm` set it."
    )


class ConsoleSettings(SettingsGroup):
    """Where the web console is served."""

    console_host: str = Field(
        "127.0.0.1",
        min_length=1,
        description="The address to listen on. Whoever reaches it can move the arm.",
    )
    console_port: int = Field(8765, ge=0, le=65535, description="0 takes any free port.")
    console_names: str = Field(
        "", description="Further host names that a browser may use for it, with commas between."
    )


class SimulatorSettings(SettingsGroup):
    """The simulated table, camera and clock."""

    scene_seed: int = Field(0, ge=0, description="Fixes where things stand, and the noise.")
    scans_folder: str = Field(
        "", description="Scans to stand beside the mugs. Empty: generated objects."
    )
    camera_rate_hz: float = Field(2.0, gt=0, le=30, description="Frames a simulated second.")
    depth_noise_m: float = Field(
        0.002, ge=0, le=0.05, description="The depth's standard deviation at 1 m."
    )
    wait_for_nodes: bool = Field(
        False, description="Slow simulated time while the perception or pick node is behind."
    )


class GripperTopicSettings(RobotChoice):
    """Where a ros2_control arm's gripper reports."""

    gripper_states_topic: str = Field(
        "", description="The JointState topic of `gripper_joint`, if that is not `joint_states`."
    )


class ManagedNodeSettings(RuntimeSettings, IdentitySettings, LifecycleSettings):
    """What both lifecycle nodes, perception and grounding, take."""


class PerceptionNodeSettings(ManagedNodeSettings, PerceptionSettings, CameraSettings):
    """The parameters of the perception node."""


class GroundingNodeSettings(
    ManagedNodeSettings,
    SegmenterSettings,
    GroundingSettings,
    StudySettings,
    RobotSettings,
    GripperSettings,
):
    """The parameters of the grounding node."""


class PickNodeSettings(PickSettings, GripperTopicSettings, PointingSettings):
    """The parameters of the pick node."""


class ConsoleNodeSettings(ConsoleSettings, StalenessSettings):
    """The parameters of the console node."""


class SimulatorNodeSettings(SimulatorSettings, GripperTopicSettings):
    """The parameters of the simulator node."""


class SpeechNodeSettings(RuntimeSettings, SpeechSettings):
    """The parameters of the speech node."""


SETTINGS_OF_NODE: dict[str, type[SettingsGroup]] = {
    "perception": PerceptionNodeSettings,
    "grounding": GroundingNodeSettings,
    "pick": PickNodeSettings,
    "console": ConsoleNodeSettings,
    "simulator": SimulatorNodeSettings,
    "speech": SpeechNodeSettings,
}


class NodeSettings(
    Settings,
    LifecycleSettings,
    CameraSettings,
    RobotSettings,
    PickSettings,
    GripperTopicSettings,
    ConsoleSettings,
    SimulatorSettings,
    SpeechSettings,
):
    """Every setting of every node: the names that one parameter file or `--set` may give."""
