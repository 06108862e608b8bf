"""The objects that a reference can mean just now, and where they stand."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator

import numpy as np

from ref_memory_ros.core.types import Box, Floats, Picture, Place, SeenObject, TrackedFrame, View
from ref_memory_ros.identity.records import Sighting
from ref_memory_ros.identity.registry import ObjectRegistry


class _Candidates:
    """Listed only when read, since each frame hands them on and thousands may have been added."""

    def __init__(self, registry: ObjectRegistry) -> None:
        self._registry = registry
        self.added: list[int] = []

    def __iter__(self) -> Iterator[int]:
        yield from (each.id for each in self._registry.in_view)
        yield from filter(self._registry.__contains__, self.added)

    def __contains__(self, object_id: object) -> bool:
        return any(each == object_id for each in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class CurrentScene:
    def __init__(self, registry: ObjectRegistry, clock: Callable[[], float]) -> None:
        self._registry = registry
        self._clock = clock
        self._candidates = _Candidates(registry)
        self._camera_from_target: Floats = np.eye(4)

    def add(self, rgb: Picture, box: Box, view: View) -> int:
        picture = hashlib.blake2b(rgb.data, digest_size=8).hexdigest()
        sighting = Sighting("", self._clock(), box, (rgb.shape[1], rgb.shape[0]), picture)
        self._candidates.added.append(self._registry.add(view, sighting))
        return self._candidates.added[-1]

    def see(self, tracked: TrackedFrame) -> None:
        self._registry.bind(tracked)
        self._camera_from_target = np.linalg.inv(tracked.target_from_camera)

    def note_merged(self, keep_id: int, drop_id: int) -> None:
        added = self._candidates.added
        added[:] = [keep_id if each == drop_id else each for each in added]

    @property
    def candidates(self) -> Collection[int]:
        """All that is in view or was added."""
        return self._candidates

    def places(self, among: Iterable[int] | None = None) -> dict[int, Place]:
        """Those of `among`, or else of the candidates."""
        seen = {each.id: each for each in self._registry.in_view}
        ids = self.candidates if among is None else among
        return {int(each): self._place(each, seen.get(each)) for each in ids}

    def _place(self, object_id: int, seen: SeenObject | None) -> Place:
        last = self._registry.sighting(object_id)
        if seen and seen.solid:
            solid = seen.solid.transformed(self._camera_from_target)
            return Place(last.box, last.picture_size, solid_in_camera=solid)
        return Place(last.box, last.picture_size, last.picture)
