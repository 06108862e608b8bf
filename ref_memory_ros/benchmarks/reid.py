"""Scores recognition of individual things from photos taken in other places."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pictures import read_picture
from ref_memory_ros.core.types import Picture
from ref_memory_ros.io.json_lines import read_json_lines
from ref_memory_ros.session import Session

Photos = Mapping[str, Sequence[Picture]]
_FOLDS, _LEAST_THINGS = 3, 3


class _Instance(BaseModel):
    id: str
    images: list[str] = Field(min_length=3)


def read_photos(folder: Path) -> dict[str, list[Picture]]:
    """Read the photos of each thing in `folder`/instances.jsonl, by its ID.

    Raises:
        InputError: A file cannot be read, there are fewer than three things, or a thing has fewer
            than three photos.
    """
    instances = read_json_lines(folder / "instances.jsonl", _Instance)
    if len(instances) < _LEAST_THINGS:
        raise InputError(f"{folder} lists {len(instances)} things; it takes {_LEAST_THINGS}.")
    return {each.id: [read_picture(folder / name) for name in each.images] for each in instances}


def run(photos: Photos, open_session: Callable[[Photos], Session]) -> dict[str, Any]:
    """Measure how often a thing is recognised after one or two of its photos were enrolled.

    Each photo position is enrolled in turn, and the thing's other photos are the queries.

    Args:
        photos: Several photos of each thing, by its ID. All things are enrolled.
        open_session: Gives an empty session. It gets the things that it may be calibrated on, and
            only the others are asked for.

    Returns:
        For `one_photo` and `two_photos`, the share of queries whose thing was ranked first
        (`top1`), was first and likelier than not (`recognised_rate`), and for which another thing
        was likelier than not (`stranger_rate`).
    """
    figures: dict[str, Any] = {"instances": len(photos), "photos": sum(map(len, photos.values()))}
    for name, enrolled in (("one_photo", 1), ("two_photos", 2)):
        counts = Counter[str]()
        for fold, first in product(range(_FOLDS), range(min(map(len, photos.values())))):
            asked = list(photos)[fold::_FOLDS]
            turned = {key: [*own[first:], *own[:first]] for key, own in photos.items()}
            with open_session({key: photos[key] for key in photos if key not in asked}) as session:
                counts += _play(session, turned, enrolled, asked)
        rates = ("top1", "recognised_rate", "stranger_rate")
        figures[name] = {"queries": counts["queries"]}
        figures[name] |= {rate: counts[rate] / counts["queries"] for rate in rates}
    return figures


def _play(session: Session, photos: Photos, enrolled: int, asked: Sequence[str]) -> Counter[str]:
    ids, counts = {}, Counter[str]()
    for name, own in photos.items():
        ids[name], *others = map(session.add_object, own[:enrolled])
        for other in others:
            session.merge(ids[name], other)
    for name in asked:
        for photo in photos[name][enrolled:]:
            ranking = session.recognise(photo)
            taken_for = [each for each, evidence in ranking if evidence > 0]
            counts["queries"] += 1
            counts["top1"] += ranking[0][0] == ids[name]
            counts["recognised_rate"] += taken_for[:1] == [ids[name]]
            # Had this thing not been enrolled, any other that fits would have been taken for it.
            counts["stranger_rate"] += any(each != ids[name] for each in taken_for)
    return counts
