"""Sets of things, each seen several times, among which some are hard to tell apart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.geometry import box_of
from ref_memory_ros.core.types import Frame, Mask, Picture, Proposal, Track
from ref_memory_ros.depth.depth_maps import DepthMaps
from ref_memory_ros.perception.proposals import located
from ref_memory_ros.perception.view_encoder import ViewEncoder
from ref_memory_ros.sim.generated import generate_items, relabelled
from ref_memory_ros.sim.world import World
from ref_memory_ros.training.real_photos import Sample
from ref_memory_ros.training.synthetic_tables.room import Room
from ref_memory_ros.training.synthetic_tables.textures import Painter
from ref_memory_ros.training.synthetic_tables.things import look_alike, random_thing

_PAIRS, _SHOTS = 6, 9
_LEAST_PIXELS = 200
_RANGE_M = 2.5


@dataclass(frozen=True, eq=False)
class TrainingView:
    """One view of a thing.

    Attributes:
        thing: Equal for the views of one thing within a set.
        family: Equal for things that look alike.
        track: The view's box and embeddings, and its 3D box if there was depth.
    """

    thing: object
    family: object
    track: Track


def in_a_room(
    seed: Sequence[int], photos: Sequence[Picture], encoder: ViewEncoder
) -> list[TrainingView]:
    """Views of random things and a look-alike of each, mostly on one table under one camera.

    `photos` are cut up for print and walls.
    """
    random = np.random.default_rng(seed)
    painter, setting = Painter(random, photos), int(random.integers(2**31))
    things = [random_thing(random, painter) for _ in range(_PAIRS)]
    things += [look_alike(each, random, painter) for each in things]
    seen = []
    with closing(Room(things, random, painter)) as room:
        for number in range(_SHOTS):
            shot = room.shoot(3 * _PAIRS, 0.1, setting if number > 1 else None)
            masks = {index: shot.labels == index + 1 for index in range(len(things))}
            for index, track in _tracks(shot.frame, masks, encoder):
                seen.append(TrainingView(index, index % _PAIRS, track))
    return seen


def at_baxters_table(seed: Sequence[int], encoder: ViewEncoder) -> list[TrainingView]:
    """Views of the simulator's own objects: two pairs differ only in pattern, and one in label."""
    random = np.random.default_rng(seed)
    number = int(random.integers(2**31))
    items = [*generate_items(number, 4, 2), *relabelled(number)]
    seen = []
    with World(items, number, depth_noise_m=0.002, least_gap_m=0.01) as world:
        for _ in range(_SHOTS - 3):
            masks = world.masks()
            found = {at: masks[each.name] for at, each in enumerate(items) if each.name in masks}
            for index, track in _tracks(world.frame(), found, encoder):
                seen.append(TrainingView(index, index % 2 if index < 4 else 2, track))
            world.shuffle()
            world.change_light()
            world.move_camera()
    return seen


def in_photos(samples: Sequence[Sample], encoder: ViewEncoder) -> list[list[TrainingView]]:
    """Views of the real photos, in sets that each hold up to two things of every category."""
    instances, sets = defaultdict(dict), defaultdict(list)  # type: ignore[var-annotated]
    for each in samples:
        (view,) = encoder.of_things(each.rgb, [each.thing])
        numbers = instances[each.category]
        number = numbers.setdefault(each.instance, len(numbers))
        sets[number // 2].append(
            TrainingView(each.instance, each.category, Track(0, each.thing.box, view))
        )
    return list(sets.values())


def _tracks(
    frame: Frame, masks: dict[int, Mask], encoder: ViewEncoder
) -> Iterator[tuple[int, Track]]:
    depth_maps = DepthMaps.of(frame, _RANGE_M)
    for index, mask in masks.items():
        if mask.sum() > _LEAST_PIXELS and (
            thing := located(Proposal(box_of(mask), mask=mask), frame, depth_maps, _RANGE_M)
        ):
            (view,) = encoder.of_things(frame.rgb, [thing])
            yield index, Track(0, thing.box, view, solid=thing.solid, occluded=thing.occluded)
