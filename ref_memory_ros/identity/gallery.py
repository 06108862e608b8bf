"""Every object's views, as matrices that one product compares a frame with."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ref_memory_ros.core.types import Floats, View
from ref_memory_ros.identity.model import Cosines, view_consistency
from ref_memory_ros.identity.records import StoredView

Embeddings = Mapping[str, Floats]
Rows = NDArray[np.intp]
MAX_VIEWS = 16
_SAME_VIEW_COSINE = 0.95


class Gallery:
    """The stored views of all objects in RAM, with one matrix for each embedding.

    A view keeps its row of the matrices until it is removed, and the row is then used again.
    Nothing here writes to the memory file.

    Args:
        views: The views that it starts with.

    Attributes:
        owners: The object ID of each row; 0 for a free one.
    """

    def __init__(self, views: Sequence[StoredView] = ()) -> None:
        self.owners: Rows = np.zeros(len(views), np.intp)
        self._matrices: dict[tuple[str, int], Floats] = {}
        self._free = list(range(len(views)))[::-1]
        self._rows: dict[int, dict[StoredView, int]] = defaultdict(dict)
        self._view_consistency: dict[int, Floats] = {}
        for view in views:
            self.add(view)

    def of(self, object_id: int) -> list[StoredView]:
        """An object's views, oldest first."""
        return sorted(self._rows.get(object_id, ()), key=lambda view: view.id)

    def rows(self, object_ids: Iterable[int]) -> tuple[Rows, Rows]:
        """The rows of each object in turn, and where in those each object starts."""
        groups = [self._rows[each].values() for each in object_ids]
        starts = np.cumsum([0, *map(len, groups)])[:-1]
        return np.array([row for group in groups for row in group], np.intp), starts

    def has(self, name: str) -> bool:
        """Whether any view has had the embedding of this name."""
        return any(each == name for each, _ in self._matrices)

    def view_consistency(self, object_ids: Sequence[int]) -> Floats:
        """Objects x 3: how alike each object's views are. See `model.view_consistency`."""
        for each in set(object_ids) - self._view_consistency.keys():
            views = [view.embeddings for view in self._rows[each]]
            self._view_consistency[each] = view_consistency(
                self.compare(views, self.rows([each])[0])
            )
        return np.array([self._view_consistency[each] for each in object_ids])

    def is_partial(self, object_id: int) -> bool:
        """Whether the object has only ever been seen partly hidden."""
        return all(view.partial for view in self._rows[object_id])

    def is_novel(self, object_id: int, view: View) -> bool:
        """Whether `view` differs enough from all of the object's whole views to be stored."""
        rows = [row for each, row in self._rows[object_id].items() if not each.partial]
        cosines = self.compare([view.embeddings], np.array(rows, np.intp))
        return not (cosines.appearance > _SAME_VIEW_COSINE).any()

    def surplus(self, object_id: int) -> set[StoredView]:
        """The views that an object should give up.

        Partial views go once there is a whole one. Above `MAX_VIEWS`, those most like another go,
        but never the first or the newest.
        """
        views = self.of(object_id)
        kept = [view for view in views if not view.partial] or views[:1]
        while len(kept) > MAX_VIEWS:
            rows = np.array([self._rows[object_id][view] for view in kept])
            cosines = self.compare([view.embeddings for view in kept], rows)
            alike = np.nan_to_num(np.fmax(cosines.appearance, cosines.photo))
            np.fill_diagonal(alike, -np.inf)
            del kept[1 + int(alike[1:-1].max(axis=1).argmax())]
        return set(views) - set(kept)

    def hand_over(self, views: Iterable[StoredView], object_id: int) -> None:
        """Move these views to the object `object_id`."""
        for view in views:
            self.remove(view)
            self.add(replace(view, object_id=object_id))

    def add(self, view: StoredView) -> None:
        """Add a view to the object that it names."""
        if not self._free:
            self._grow()
        row = self._free.pop()
        self._view_consistency.pop(view.object_id, None)
        for name, vector in view.embeddings.items():
            key = name, len(vector)
            if key not in self._matrices:
                self._matrices[key] = np.full((len(self.owners), len(vector)), np.nan, np.float32)
            self._matrices[key][row] = vector
        self.owners[row], self._rows[view.object_id][view] = view.object_id, row

    def remove(self, view: StoredView) -> None:
        """Take out a view, which must be an instance that `of` gave or `add` got."""
        row = self._rows[view.object_id].pop(view)
        self._view_consistency.pop(view.object_id, None)
        if not self._rows[view.object_id]:
            del self._rows[view.object_id]
        for matrix in self._matrices.values():
            matrix[row] = np.nan
        self.owners[row] = 0
        self._free.append(row)

    def compare(self, seen: Sequence[Embeddings], rows: Rows | None = None) -> Cosines:
        """The cosines of new views with stored ones.

        Args:
            seen: The embeddings of each new view. Each gets a row of the result.
            rows: The stored views, which are the result's columns. None: all rows, as in `owners`.
        """
        by_model = {}
        for (name, length), matrix in self._matrices.items():
            vectors = [each.get(name, ()) for each in seen]
            if any(len(each) == length for each in vectors):
                blank = np.full(length, np.nan)
                stacked = np.array([each if len(each) == length else blank for each in vectors])
                known = matrix if rows is None else matrix[rows]
                by_model[name] = stacked.astype(np.float32) @ known.T
        return Cosines.of(by_model, (len(seen), len(self.owners if rows is None else rows)))

    def _grow(self) -> None:
        more = 16 + len(self.owners) // 4
        self._free = list(range(len(self.owners), len(self.owners) + more))[::-1]
        self.owners = np.pad(self.owners, (0, more))
        for key, matrix in self._matrices.items():
            self._matrices[key] = np.pad(matrix, ((0, more), (0, 0)), constant_values=np.nan)
