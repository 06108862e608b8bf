"""The settings that only the nodes have."""

from typing import Literal

from pydantic import Field

from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.settings.base import SettingsGroup
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.settings.speech import SpeechSettings


class LifecycleSettings(SettingsGroup):
    """The perception and grounding nodes."""

    autostart: bool = Field(
        True, description="Configure and activate at once. Off: wait for a lifecycle manager."
    )


class CameraSettings(SettingsGroup):
    """The perception node."""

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


class RobotSettings(SettingsGroup):
    """The grounding node."""

    memory_file: str = Field(
        "~/.ros/ref_memory.db", min_length=1, description="The SQLite file; made if missing."
    )
    stale_after_s: float = Field(
        5.0,
        gt=0,
        description="An older picture gives no target. So long a silence empties the view.",
    )
    max_commands_a_second: int = Field(
        50, ge=1, le=10000, description="More commands, corrections and clicks are refused."
    )
    send_picks: bool = Field(
        False, description="Send a `pick` goal for each fetch. `arm:=` and `--arm` set it."
    )


class ConsoleSettings(SettingsGroup):
    """The console node."""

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
    """The simulator node."""

    scene_seed: int = Field(0, ge=0, description="Fixes where things stand, and the noise.")
    scans_folder: str = Field(
        "", description="Scans to stand beside the mugs. Empty: generated objects."
    )
    camera_rate_hz: float = Field(2.0, gt=0, le=30, description="Frames a simulated second.")
    depth_noise_m: float = Field(
        0.002, ge=0, le=0.05, description="The depth's standard deviation at 1 m."
    )


class NodeSettings(
    Settings,
    LifecycleSettings,
    CameraSettings,
    RobotSettings,
    PickSettings,
    ConsoleSettings,
    SimulatorSettings,
    SpeechSettings,
):
    """The ROS parameters. Every node checks them all, so one file serves all nodes."""
