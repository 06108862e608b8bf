"""The settings for user studies, and those that change from one trial to the next."""

import os

from pydantic import Field, field_validator

from ref_memory_ros.core.settings.base import GroupT, SettingsGroup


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
    study_pictures: bool = Field(
        True, description="Keep the camera's picture with each command of the study log."
    )

    @field_validator("study_log", mode="before")
    @classmethod
    def _path_as_text(cls, value: object) -> object:
        return os.fspath(value) if isinstance(value, os.PathLike) else value


class Condition(SettingsGroup):
    """One way for the robot to behave in a study.

    Attributes:
        vision_only: Stands in for the setting of that name.
        frozen_memory: Stands in for the setting of that name.
        wizard: The robot takes nothing and says nothing until the experimenter has it do so.
    """

    vision_only: bool = False
    frozen_memory: bool = False
    wizard: bool = False


class Trial(Condition):
    """One occasion on which a participant asks for one object, under one condition.

    Attributes:
        participant: The participant's code. All that is said meanwhile is credited to it.
        condition: The condition's name.
        number: Its place among the participant's trials, from 1. 0 is a pause between two.
        target: The experimenter's name for the object that the participant is to ask for.
        repetition: 1 the first time that this target comes up in this condition, then 2, and so on.
    """

    participant: str = Field(min_length=1)
    condition: str = Field(min_length=1)
    number: int = Field(0, ge=0)
    target: str = ""
    repetition: int = Field(0, ge=0)


def under_condition(settings: GroupT, condition: Condition | None) -> GroupT:
    """Give `settings` as a condition changes them. With None, they stay as they are."""
    changes = condition.model_dump(include=set(StudySettings.model_fields)) if condition else {}
    return settings.model_copy(update=changes)
