"""Which objects may in truth be others."""

from collections.abc import Collection, Iterator, Mapping

from ref_memory_ros.identity.records import STRANGER, Doubt
from ref_memory_ros.identity.storage import ObjectStore


class Doubts(Mapping[int, Doubt]):
    """By object ID; a certain object has none. Each change is on disk when it returns."""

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
        """Of each object that the thing with this ID may be, and of `STRANGER`."""
        return self._doubts[object_id].chances if object_id in self else {object_id: 1.0}

    def set(self, object_id: int, doubt: Doubt | None) -> None:
        """A doubt that leaves the object all but certain is dropped."""
        doubt = None if doubt is None or doubt.is_slight(object_id) else doubt
        if doubt != self._doubts.get(object_id):
            self._store.set_doubt(object_id, doubt)
            self._doubts.pop(object_id, None)
            self._doubts |= {object_id: doubt} if doubt else {}

    def rule_out(self, object_ids: Collection[int], among: Collection[int]) -> None:
        """None of `among` is any of these objects, other than itself."""
        for each in [each for each in among if each in self]:
            self.set(each, self[each].without(set(object_ids) - {each}))

    def note_gone(self, object_ids: Collection[int], heir_id: int = STRANGER) -> None:
        """These objects have been removed, or merged into `heir_id`."""
        for each in object_ids:
            self._doubts.pop(each, None)
        for each, doubt in list(self.items()):
            for gone in doubt.chances.keys() & object_ids:
                doubt = doubt.renamed(gone, heir_id) if heir_id else doubt.without({gone})
            self.set(each, doubt)
