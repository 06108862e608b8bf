"""The settings for user studies."""

import os

from pydantic import Field, field_validator

from ref_memory_ros.core.settings.base import SettingsGroup


class StudySettings(SettingsGroup):
    """The conditions and the log of a user study."""

    vision_only: bool = Field(
        False, description="Resolve references as if nothing had ever been said of any object."
    )
    frozen_memory: bool = Field(
        False, description="Use what has been learned, and learn nothing more."
    )
    study_log: str = Field(
        "", description="A JSON Lines file that gets a line for each command. Empty: none."
    )

    @field_validator("study_log", mode="before")
    @classmethod
    def _path_as_text(cls, value: object) -> object:
        return os.fspath(value) if isinstance(value, os.PathLike) else value
