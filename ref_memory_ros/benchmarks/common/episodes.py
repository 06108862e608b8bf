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
    """An object that the turns of an episode can refer to.

    Attributes:
        id: Its name within the episode.
        image: The path of its picture, from the episodes' folder. None if it has no picture.
        box: x1, y1, x2, y2 in that picture's pixels. None means the whole picture.
        category: The kind of thing, in words, if the data gives it.
    """

    id: str
    image: str | None = None
    box: tuple[float, float, float, float] | None = None
    category: str | None = None

    @field_validator("image")
    @classmethod
    def _as_a_path_here(cls, image: str | None) -> str | None:
        """Accept a path that starts with `~`, or that was written on Windows."""
        return image and os.path.expanduser(image.replace("\\", "/"))  # noqa: PTH111


class Turn(_Record):
    """One message of an episode.

    Attributes:
        text: What was said.
        speaker: Who said it, if that is known. Names hold only within the episode.
        target: The ID of the object that was meant. None for a message that is only heard.
        candidates: The IDs of the objects to choose from. None means all of the episode's.
    """

    text: str
    speaker: str | None = None
    target: str | None = None
    candidates: tuple[str, ...] | None = None


class Episode(_Record):
    """One line of episodes.jsonl. Validation fails if a turn names an object that is not listed.

    Attributes:
        id: Its name, by which a weights file records that it was fitted to this episode.
        objects: All that can be referred to.
        turns: The messages, in the order in which they were said.
        context: A name for the pictures that it shares with other episodes.
        domain: Names its group if there is no `context`.
        image_set: Names its group if there is no `domain` either.
        image_size: The width and height, in pixels, of the picture that the boxes are in.
    """

    id: str
    objects: tuple[EpisodeObject, ...]
    turns: tuple[Turn, ...]
    context: str | None = None
    domain: str | None = None
    image_set: str | None = None
    image_size: tuple[int, int] | None = None

    @property
    def group(self) -> str:
        """The name shared by episodes with the same pictures, which a split must keep together."""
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
    """The path of `folder`'s episodes.jsonl. Raises InputError if `folder` is a file."""
    if folder.expanduser().is_file():
        raise InputError(f"{folder} is a file. Name the folder that holds episodes.jsonl.")
    return folder.expanduser() / "episodes.jsonl"


def read_episodes(folder: Path) -> Sequence[Episode]:
    """Read `folder`/episodes.jsonl. Raises InputError if it is missing, empty or malformed."""
    return read_json_lines(episode_file(folder), Episode)
