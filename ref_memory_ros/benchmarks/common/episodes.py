"""The episode format: some objects, and the turns in which people refer to them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.io.json_lines import read_json_lines


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class EpisodeObject(_Record):
    id: str
    image: str | None = None
    box: tuple[float, float, float, float] | None = None
    category: str | None = None

    @field_validator("image")
    @classmethod
    def _as_a_path_here(cls, image: str | None) -> str | None:
        """It may start with `~`, or have been written on Windows."""
        return image and os.path.expanduser(image.replace("\\", "/"))  # noqa: PTH111


class Turn(_Record):
    text: str
    speaker: str | None = None
    target: str | None = None
    candidates: tuple[str, ...] | None = None


class Episode(_Record):
    id: str
    objects: tuple[EpisodeObject, ...]
    turns: tuple[Turn, ...]
    context: str | None = None
    domain: str | None = None
    image_set: str | None = None
    image_size: tuple[int, int] | None = None

    @property
    def group(self) -> str:
        """Episodes of one group share pictures, so a split must keep them together."""
        return self.context or self.domain or self.image_set or self.id

    @model_validator(mode="after")
    def _ids_exist(self) -> "Episode":
        named = {each for turn in self.turns for each in (turn.target, *(turn.candidates or ()))}
        if unknown := named - {thing.id for thing in self.objects} - {None}:
            raise ValueError(f"the turns name {min(map(str, unknown))!r}, which is no object's id")
        return self


@dataclass(frozen=True)
class DataSet:
    """Some or all of the episodes of one folder."""

    folder: Path
    episodes: Sequence[Episode]


def episode_file(folder: Path) -> Path:
    if folder.expanduser().is_file():
        raise InputError(f"{folder} is a file. Name the folder that holds episodes.jsonl.")
    return folder.expanduser() / "episodes.jsonl"


def read_episodes(folder: Path) -> Sequence[Episode]:
    return read_json_lines(episode_file(folder), Episode)
