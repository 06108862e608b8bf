"""What identity needs of the memory. `memory.store.Store` and `memory.expressions` provide it."""

from collections.abc import Collection, Iterable, Sequence, Sized
from contextlib import AbstractContextManager
from typing import Protocol

from ref_memory_ros.identity.records import Doubt, Sighting, StoredView


class ObjectStore(Protocol):
    """The stored objects. Any method raises MemoryFileError if the file cannot be used."""

    def transaction(self, flush: bool = True) -> AbstractContextManager[None]:
        """A context whose writes all happen, or none. With `flush` they outlast a power cut."""

    def sightings(self) -> dict[int, Sighting]:
        """When and where each object was last seen, by its ID."""

    def set_sighting(self, object_id: int, sighting: Sighting) -> None:
        """Replace an object's last sighting."""

    def add_object(self, sighting: Sighting, object_id: int | None = None) -> int:
        """Store an object, under `object_id` if that is given, and give its ID.

        Raises:
            LimitError: The memory is full.
        """

    def remove_object(self, object_id: int) -> None:
        """Erase an object with its views and expressions."""

    def hand_over(self, from_id: int, to_id: int) -> None:
        """Give all the views and expressions of one object to another."""

    def hand_back(self, to_id: int, view_ids: Iterable[int], expression_ids: Iterable[int]) -> None:
        """Give the views and the expressions with these IDs to an object."""

    def doubts(self) -> dict[int, Doubt]:
        """The doubt about each uncertain object, by its ID."""

    def set_doubt(self, object_id: int, doubt: Doubt | None) -> None:
        """Replace the doubt about an object. None makes it certain."""

    def views(self) -> list[StoredView]:
        """Every stored view, oldest first."""

    def add_view(self, view: StoredView, thumbnail_jpeg: bytes) -> int:
        """Store a view and give its ID."""

    def remove_view(self, view_id: int) -> None:
        """Erase a view."""

    def thumbnail_jpeg(self, view_id: int) -> bytes:
        """The picture that a view was made from."""

    def set_embeddings(self, record: StoredView) -> None:
        """Replace the stored embeddings of a view with those of `record`."""


class ObjectWords(Protocol):
    """What has been said of the objects, which has to follow them when two are merged."""

    def ids_of(self, object_id: int) -> Sequence[int]:
        """The IDs of an object's expressions."""

    def names(self, object_id: int) -> Sized:
        """The names that an object was taught."""

    def note_gone(self, object_ids: Collection[int], heir_id: int | None = None) -> None:
        """Note that these objects have been removed, or merged into `heir_id`."""
