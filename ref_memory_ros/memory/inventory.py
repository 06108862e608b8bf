"""Lists and searches all that an open memory holds, for people to look through."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice

from ref_memory_ros.core.text import words
from ref_memory_ros.identity.records import Sighting
from ref_memory_ros.identity.registry import ObjectRegistry
from ref_memory_ros.memory.expressions import Expressions
from ref_memory_ros.memory.records import ParsedExpression
from ref_memory_ros.memory.store import Store

PRESENT_VIEW = 0
"""In place of a stored view's ID: the thing as the camera sees it now."""
MAX_DESCRIBED = 200
"""A search goes by the looks of only so many objects, since each takes a model to describe."""


class Inventory:
    """Reads the objects of a memory, in view or not. It changes none of them.

    Args:
        store: Holds the thumbnails and the expressions.
        registry: The objects.
        expressions: What has been said of them.
        clock: Gives the time in seconds.

    Attributes:
        clock: The same, by which sightings and expressions are dated.
        epoch: Differs between runs, and after `start_epoch`.
    """

    def __init__(
        self,
        store: Store,
        registry: ObjectRegistry,
        expressions: Expressions,
        clock: Callable[[], float],
    ) -> None:
        self._store, self._registry, self._expressions = store, registry, expressions
        self.clock = clock
        self.start_epoch()

    def __contains__(self, object_id: int) -> bool:
        return object_id in self._registry

    def start_epoch(self) -> None:
        """Tell whoever keeps a copy of people's words to drop it."""
        self.epoch = uuid.uuid4().hex

    @property
    def revision(self) -> int:
        """A number that changes whenever the memory is written to."""
        return self._store.changes

    def search(self, query: str, describe: Callable[[int], str]) -> list[int]:
        """The IDs of the objects that fit a query: those in view first, then the last seen.

        Args:
            query: Each of its words must be an object's ID, or a part of one of its expressions,
                of a speaker of one, of its label or of its description. Empty: every object.
            describe: Gives the description of an object. It is asked about the first
                `MAX_DESCRIBED` at most.
        """
        tracks, sightings = self._registry.tracks, self._registry.scorer.sightings
        absent = sorted(sightings.keys() - tracks, key=lambda it: (-sightings[it].time_s, it))
        ordered = [*sorted(tracks), *absent]
        if not (wanted := words(query)):
            return [] if query.strip() else ordered
        texts: dict[int, list[str]] = defaultdict(list)
        for object_id, text, speaker in self._store.wordings():
            texts[object_id] += text, f"{speaker}'s" if speaker else ""
        for object_id in islice(ordered, MAX_DESCRIBED):
            texts[object_id].append(describe(object_id))

        def fits(object_id: int) -> bool:
            known = " ".join([sightings[object_id].label, *texts.get(object_id, ())]).casefold()
            return all(each in known or each in ("object", str(object_id)) for each in wanted)

        return list(filter(fits, ordered))

    def sighting(self, object_id: int) -> Sighting:
        """When and where an object was last seen."""
        return self._registry.sighting(object_id)

    def is_in_view(self, object_id: int) -> bool:
        """Whether an object is in the last frame."""
        return object_id in self._registry.tracks

    def is_uncertain(self, object_id: int) -> bool:
        """Whether the thing that last had this ID may be another object."""
        return object_id in self._registry.doubts

    def expressions(self, object_id: int) -> Sequence[ParsedExpression]:
        """All that has been said of an object, oldest first, with the parse of each."""
        return self._expressions.of(object_id)

    def thumbnails(self, object_id: int, most: int | None = None) -> dict[int, bytes]:
        """An object's newest pictures as JPEG files, by view ID. `PRESENT_VIEW` comes first."""
        track = self._registry.tracks.get(object_id)
        found = {PRESENT_VIEW: track.view.thumbnail_jpeg} if track else {}
        for view in reversed(self._registry.scorer.gallery.of(object_id)):
            if len(found) == most:
                break
            found[view.id] = self._store.thumbnail_jpeg(view.id)
        return found
