"""The objects that a reference can mean just now, and where they stand."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator

import numpy as np

from ref_memory_ros.core.types import Box, Floats, Picture, Place, SeenObject, TrackedFrame, View
from ref_memory_ros.identity.records import Sighting
from ref_memory_ros.identity.registry import ObjectRegistry


class _Candidates:
    """The IDs of the objects that are in view or were added from photos.

    They are listed only when read, since each frame hands them on and there may be thousands.
    """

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
    """The candidates for a reference: what the camera sees, and what this run added from photos.

    Args:
        registry: The objects.
        clock: Gives the time in seconds.
    """

    def __init__(self, registry: ObjectRegistry, clock: Callable[[], float]) -> None:
        self._registry = registry
        self._clock = clock
        self._candidates = _Candidates(registry)
        self._camera_from_target: Floats = np.eye(4)

    def add(self, rgb: Picture, box: Box, view: View) -> int:
        """Make a candidate object of the thing at `box` in the photo `rgb`, and give its ID.

        `view` is that thing's view. Objects that come from one photo can be compared by place.

        Raises:
            LimitError: The memory is full.
        """
        picture = hashlib.blake2b(rgb.data, digest_size=8).hexdigest()
        sighting = Sighting("", self._clock(), box, (rgb.shape[1], rgb.shape[0]), picture)
        self._candidates.added.append(self._registry.add(view, sighting))
        return self._candidates.added[-1]

    def see(self, tracked: TrackedFrame) -> None:
        """Bind the tracks of a new frame to objects, and note where the camera is."""
        self._registry.bind(tracked)
        self._camera_from_target = np.linalg.inv(tracked.target_from_camera)

    def note_merged(self, keep_id: int, drop_id: int) -> None:
        """Note a merge: if `drop_id` was added from a photo, `keep_id` takes its place."""
        added = self._candidates.added
        added[:] = dict.fromkeys(keep_id if each == drop_id else each for each in added)

    @property
    def added(self) -> list[int]:
        """The IDs of the objects that this run added from photos. An edit may change the list."""
        return self._candidates.added

    @property
    def candidates(self) -> Collection[int]:
        """The IDs of all that is in view or was added. The collection follows later changes."""
        return self._candidates

    def places(self, among: Iterable[int] | None = None) -> dict[int, Place]:
        """Where each object of `among`, or else each candidate, stands or last stood, by its ID.

        One that is in view with depth has a 3D box in the camera's optical frame.

        Raises:
            UnknownIdError: An object of `among` does not exist.
        """
        seen = {each.id: each for each in self._registry.in_view}
        ids = self.candidates if among is None else among
        return {int(each): self._place(each, seen.get(each)) for each in ids}

    def _place(self, object_id: int, seen: SeenObject | None) -> Place:
        last = self._registry.sighting(object_id)
        if seen and seen.solid:
            solid = seen.solid.transformed(self._camera_from_target)
            return Place(last.box, last.picture_size, solid_in_camera=solid)
        return Place(last.box, last.picture_size, last.picture)
