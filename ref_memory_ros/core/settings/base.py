"""The base of every group of settings."""

from typing import TypeVar

from pydantic import BaseModel, ConfigDict

GroupT = TypeVar("GroupT", bound="SettingsGroup")


class SettingsGroup(BaseModel):
    """Settings that cannot be changed, and that refuse unknown names and infinite numbers."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def as_group(self, kind: type[GroupT]) -> GroupT:
        """Give the model `kind`, with the values that the two share and defaults for the rest."""
        return kind.model_validate(self.model_dump(include=set(kind.model_fields)))
