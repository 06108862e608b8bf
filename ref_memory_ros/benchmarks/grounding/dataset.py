"""Reads folders of episodes, and keeps those that can be played and scored."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ref_memory_ros.benchmarks.common.episodes import DataSet, Episode, read_episodes
from ref_memory_ros.benchmarks.grounding.player import is_scored
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.text import clean


@dataclass(frozen=True)
class Playable(DataSet):
    """Those episodes of a folder that can be played and scored.

    Attributes:
        name: The folder's name in reports, or its whole path if another folder has that name.
        skipped: How many episodes were left out, by reason.
    """

    name: str
    skipped: dict[str, int]


def read_playable(folders: Sequence[Path]) -> list[Playable]:
    """Read each folder once, and leave out the episodes that cannot be scored.

    Those are the ones with an object whose `image` is null, with fewer than two objects, or with no
    turn that has a target.

    Raises:
        InputError: A folder is unreadable or has no episode left, an image file is missing, an
            object's ID repeats, or a turn has a target but no text.
    """
    folders = list(dict.fromkeys(folder.expanduser().resolve() for folder in folders))
    names = Counter(folder.name for folder in folders)
    return [_read(each, each.name if names[each.name] == 1 else str(each)) for each in folders]


def _read(folder: Path, name: str) -> Playable:
    episodes = read_episodes(folder)
    skipped = Counter(filter(None, map(_reason_to_skip, episodes)))
    kept = [episode for episode in episodes if not _reason_to_skip(episode)]
    if not kept:
        reasons = ", ".join(f"{count} {reason}" for reason, count in skipped.items())
        raise InputError(f"No episode in {folder} can be scored: {reasons}.")
    for episode in kept:
        try:
            _check(folder, episode)
        except InputError as error:
            raise InputError(f"{folder}, episode {episode.id}: {error}") from None
    return Playable(folder, kept, name, dict(skipped))


def _reason_to_skip(episode: Episode) -> str:
    if any(thing.image is None for thing in episode.objects):
        return "with an object that has no image"
    if not is_scored(episode):
        return "with fewer than two objects"
    if all(turn.target is None for turn in episode.turns):
        return "with no turn that has a target"
    return ""


def _check(folder: Path, episode: Episode) -> None:
    ((commonest, uses),) = Counter(thing.id for thing in episode.objects).most_common(1)
    if uses > 1:
        raise InputError(f"{uses} objects have the id {commonest!r}.")
    for thing in episode.objects:
        if not (folder / str(thing.image)).is_file():
            raise InputError(f"the image of object {thing.id}, {thing.image}, is missing.")
    for number, turn in enumerate(episode.turns, 1):
        if not clean(turn.text) and turn.target is not None:
            raise InputError(f"turn {number} has a target but no text.")
