"""Keeps track of the uncertain objects: those whose thing may really be another object."""

from collections.abc import Collection, Iterator, Mapping

from ref_memory_ros.identity.records import STRANGER, Doubt
from ref_memory_ros.identity.storage import ObjectStore


class Doubts(Mapping[int, Doubt]):
    """The doubt about each uncertain object, by object ID. A certain object has none.

    Args:
        store: Holds the doubts. Each change is written to it at once.
    """

    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._doubts = store.doubts()

    def __getitem__(self, object_id: int) -> Doubt:
        return self._doubts[object_id]

    def __iter__(self) -> Iterator[int]:
        return iter(self._doubts)

    def __len__(self) -> int:
        return len(self._doubts)

    def chances(self, object_id: int) -> Mapping[int, float]:
        """The probability of each object, or `STRANGER`, that the thing with this ID may be.

        A certain object has the probability 1 of being itself.
        """
        return self._doubts[object_id].chances if object_id in self else {object_id: 1.0}

    def set(self, object_id: int, doubt: Doubt | None) -> None:
        """Replace the doubt about an object. None, or a doubt that is slight, makes it certain."""
        doubt = None if doubt is None or doubt.is_slight(object_id) else doubt
        if doubt != self._doubts.get(object_id):
            self._store.set_doubt(object_id, doubt)
            self._doubts.pop(object_id, None)
            self._doubts |= {object_id: doubt} if doubt else {}

    def rule_out(self, object_ids: Collection[int], among: Collection[int]) -> None:
        """Note that no thing in `among` is any of `object_ids`, apart from its own object."""
        for each in [each for each in among if each in self]:
            self.set(each, self[each].without(set(object_ids) - {each}))

    def note_gone(self, object_ids: Collection[int], heir_id: int = STRANGER) -> None:
        """Update all doubts after these objects have been removed, or merged into `heir_id`."""
        for each in object_ids:
            self._doubts.pop(each, None)
        for each, doubt in list(self.items()):
            for gone in doubt.chances.keys() & object_ids:
                doubt = doubt.renamed(gone, heir_id) if heir_id else doubt.without({gone})
            self.set(each, doubt)
