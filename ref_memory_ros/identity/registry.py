"""Binds short-lived tracks to object IDs that last."""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ref_memory_ros.core.errors import InputError, LimitError, UnknownIdError
from ref_memory_ros.core.pictures import read_picture
from ref_memory_ros.core.types import Picture, SeenObject, Track, TrackedFrame, View
from ref_memory_ros.identity import matching
from ref_memory_ros.identity.ambiguity import Doubts
from ref_memory_ros.identity.gallery import Embeddings, Gallery
from ref_memory_ros.identity.model import ReidModel
from ref_memory_ros.identity.records import STRANGER, SURE, Doubt, Sighting, Snapshot, StoredView
from ref_memory_ros.identity.scoring import GalleryScorer
from ref_memory_ros.identity.storage import ObjectStore

log = logging.getLogger(__name__)
_SAVE_EVERY_S = 10.0


class ObjectRegistry:
    """The known objects, and which of them each track in view is.

    Changes are written to the store at once, except for last sightings, which `save` writes.

    Args:
        store: Holds the objects between runs.
        reid_model: Compares views.
        clock: Gives the time in seconds.

    Attributes:
        doubts: Which objects are uncertain, and what each may be.
        refusal: Why a thing of the last frame got no object; empty if all got one.
    """

    def __init__(
        self, store: ObjectStore, reid_model: ReidModel, clock: Callable[[], float]
    ) -> None:
        self._store, self._reid_model, self._clock = store, reid_model, clock
        self._tracks: dict[int, Track] = {}
        self._created_in_view: set[int] = set()
        self._stamp_s = -np.inf
        self.refusal = ""
        self._unsaved: set[int] = set()
        self._saved_s = clock()
        self._sightings = store.sightings()
        self._gallery, self.doubts = Gallery(store.views()), Doubts(store)

    def __contains__(self, object_id: int) -> bool:
        return object_id in self._sightings

    @property
    def scorer(self) -> GalleryScorer:
        """A scorer that compares views with the objects as they now are."""
        return GalleryScorer(self._gallery, self._sightings, self._reid_model)

    @property
    def tracks(self) -> Mapping[int, Track]:
        """The track of each object in view, by object ID."""
        return self._tracks

    @property
    def in_view(self) -> list[SeenObject]:
        """The objects in the last frame, with 3D boxes in the frame that its tracks came in."""
        return [
            SeenObject(key, track.box, self._sightings[key].label, track.solid, key in self.doubts)
            for key, track in self._tracks.items()
        ]

    def sighting(self, object_id: int) -> Sighting:
        """When and where an object was last seen.

        Raises:
            UnknownIdError: There is no such object.
        """
        if object_id not in self._sightings:
            raise UnknownIdError(f"There is no object {object_id!r}.")
        return self._sightings[object_id]

    def is_newcomer(self, object_id: int) -> bool:
        """Whether the object was made for the thing that has its ID, and may duplicate another.

        That holds while it has not yet left the view, or while its doubt says so.
        """
        doubt = self.doubts.get(object_id)
        return object_id in self._created_in_view or bool(doubt and doubt.is_newcomer)

    def unseen_since(self, time_s: float) -> list[int]:
        """The IDs of the objects that were last seen before `time_s`, by the clock."""
        return [each for each, last in self._sightings.items() if last.time_s < time_s]

    def looks(self, object_id: int) -> Embeddings:
        """An object's embeddings as it looks now or, out of view, in its newest stored view."""
        track = self._tracks.get(object_id)
        return track.view.embeddings if track else self._gallery.of(object_id)[-1].embeddings

    def add(self, view: View, sighting: Sighting, partial: bool = False) -> int:
        """Make an object with one view, which is `partial` if partly hidden, and give its ID.

        Raises:
            LimitError: The memory is full.
        """
        with self.writing():
            object_id = self._store.add_object(sighting)
            self.add_view(object_id, view, partial)
        self._sightings[object_id] = sighting
        return object_id

    def bind(self, tracked: TrackedFrame) -> None:
        """Give each track of a new frame a known object, one to one, or else a new one.

        Doubts and sightings are updated, and new views of certain objects are stored. If the memory
        is full, new things are left out and `refusal` says so.
        """
        matches = matching.match(
            tracked, self.scorer, matching.PreviousFrame(self._stamp_s, self._tracks)
        )
        bound: dict[int, Track] = {}
        refusal = ""
        for track, found in zip(tracked.tracks, matches, strict=True):
            sighting, object_id = self._sighting_of(track, tracked), found.object_id
            if object_id is None:
                try:
                    object_id = self.add(track.view, sighting, track.occluded)
                except LimitError as error:  # The known things are still to be seen.
                    refusal = str(error)
                    continue
                self._created_in_view.add(object_id)
                self.doubts.set(object_id, found.doubt and found.doubt.renamed(STRANGER, object_id))
            else:
                if found.doubt:
                    self._see_again(object_id, track, found)
                self._update(object_id, sighting)
            bound[object_id] = track
        if refusal and not self.refusal:
            log.warning("New things are left out. %s", refusal)
        self.refusal = refusal
        self._tracks, self._stamp_s = bound, tracked.stamp_s
        self._created_in_view &= bound.keys()
        self.doubts.rule_out([each for each in bound if each not in self.doubts], among=bound)
        if abs(self._clock() - self._saved_s) > _SAVE_EVERY_S:
            self.save()

    def rebind(self, new_ids: Mapping[int, int]) -> None:
        """Give things in view other object IDs. An object that loses its thing is out of view.

        Args:
            new_ids: The new ID by the present one: one entry, or two that exchange IDs.
        """
        places = {new: self._sightings[old] for old, new in new_ids.items()}
        if len(new_ids) == 1:  # Or the two would both be expected at one place.
            places |= {old: self._sightings[new] for old, new in new_ids.items()}
        with self.writing():
            for object_id, sighting in places.items():
                self._store.set_sighting(object_id, sighting)
        self._sightings |= places
        self._tracks = {new_ids.get(key, key): track for key, track in self._tracks.items()}

    def merge(self, keep_id: int, drop_id: int, prune: bool = True) -> None:
        """Make one object of two that are the same thing.

        Args:
            keep_id: The object that stays. It gains the other's views and expressions, and the
                later sighting of the two.
            drop_id: The object that is removed.
            prune: Whether surplus views are dropped. Keep them if `split` may follow.

        Raises:
            UnknownIdError: Either object does not exist.
            InputError: The two IDs are equal.
        """
        last = max(self.sighting(keep_id), self.sighting(drop_id), key=lambda each: each.time_s)
        if keep_id == drop_id:
            raise InputError(f"Object {keep_id} cannot be merged with itself. Name two objects.")
        if drop_id in self._tracks and keep_id not in self._tracks:
            last = self._sightings[drop_id]
        with self.writing():
            doubt = self.doubts.get(drop_id if last is self._sightings[drop_id] else keep_id)
            self.doubts.set(keep_id, doubt and Doubt(doubt.chances).renamed(drop_id, keep_id))
            self._store.hand_over(drop_id, keep_id)
            self._store.remove_object(drop_id)
            self.doubts.note_gone([drop_id], keep_id)
            self._store.set_sighting(keep_id, last)
            self._gallery.hand_over(self._gallery.of(drop_id), keep_id)
            if prune:
                self._prune(keep_id)
        self._sightings[keep_id] = last
        if track := self._tracks.get(drop_id):
            self._tracks.setdefault(keep_id, track)
        self._drop(drop_id)

    def split(
        self, keep_id: int, drop_id: int, view_ids: Collection[int], expression_ids: Collection[int]
    ) -> None:
        """Take back a merge: `drop_id` exists again, with these views and expressions of `keep_id`.

        The thing in view gets `drop_id` back. Nothing happens if either would be left with no view.
        """
        views = [view for view in self._gallery.of(keep_id) if view.id in view_ids]
        if 0 < len(views) < len(self._gallery.of(keep_id)):
            with self.writing():
                self._store.add_object(self._sightings[keep_id], drop_id)
                self._store.hand_back(drop_id, view_ids, expression_ids)
                self._gallery.hand_over(views, drop_id)
            self._sightings[drop_id] = self._sightings[keep_id]
            self._tracks = {
                drop_id if key == keep_id else key: t for key, t in self._tracks.items()
            }

    def part(
        self,
        object_id: int,
        view_ids: Collection[int],
        expression_ids: Collection[int],
        takes_track: bool,
    ) -> int:
        """Make a new object of some of an object's views and expressions, and give its ID.

        With `takes_track`, the thing in view becomes the new object, which learns how it looks.
        Each of the two must be left with a view.

        Raises:
            LimitError: The memory is full.
        """
        sighting = self._sightings[object_id]
        views = [view for view in self._gallery.of(object_id) if view.id in view_ids]
        with self.writing():
            new_id = self._store.add_object(sighting)
            self._store.hand_back(new_id, view_ids, expression_ids)
            self._gallery.hand_over(views, new_id)
            if takes_track:
                track = self._tracks[object_id]
                self.unlearn(object_id)
                self.doubts.set(object_id, None)
                if not views or self._gallery.is_novel(new_id, track.view):
                    self.add_view(new_id, track.view, track.occluded)
        self._sightings[new_id] = sighting
        if takes_track:
            self._tracks[new_id] = self._tracks.pop(object_id)
        return new_id

    def snapshot(self, object_id: int) -> Snapshot:
        """Copy all that `restore` needs of an object."""
        views = [(it, self._store.thumbnail_jpeg(it.id)) for it in self._gallery.of(object_id)]
        doubt, track = self.doubts.get(object_id), self._tracks.get(object_id)
        return Snapshot(object_id, self.sighting(object_id), doubt, views, track)

    def restore(self, snapshot: Snapshot, holder_id: int | None = None) -> None:
        """Give an object the views, sighting and doubt of `snapshot`, making it again if need be.

        The thing in view that has the ID `holder_id`, if that is given, becomes this object.
        """
        object_id, doubt = snapshot.object_id, snapshot.doubt
        with self.writing():
            if object_id in self:
                self._store.set_sighting(object_id, snapshot.sighting)
            else:
                self._store.add_object(snapshot.sighting, object_id)
            for view in self._gallery.of(object_id):
                self._store.remove_view(view.id)
                self._gallery.remove(view)
            for view, jpeg in snapshot.views:
                self._gallery.add(replace(view, id=self._store.add_view(view, jpeg)))
            if doubt:
                gone = {each for each in doubt.chances if each not in self} - {STRANGER, object_id}
                doubt = doubt.without(gone)
            self.doubts.set(object_id, doubt)
        self._sightings[object_id] = snapshot.sighting
        if holder_id is not None:
            self._tracks[object_id] = self._tracks.pop(holder_id)

    def remove(self, object_ids: Collection[int]) -> None:
        """Erase these objects with their views and expressions, and drop them from all doubts."""
        with self.writing():
            for object_id in object_ids:
                self._store.remove_object(object_id)
            self.doubts.note_gone(object_ids)
        for object_id in object_ids:
            self._drop(object_id)

    def add_view(self, object_id: int, view: View, partial: bool = False) -> int:
        """Store a view of an object, which is `partial` if partly hidden, and give the view's ID.

        If the object's gallery is full, an older view makes room.
        """
        stored = StoredView(object_id, view.embeddings, partial)
        with self.writing():
            view_id = self._store.add_view(stored, view.thumbnail_jpeg)
            self._gallery.add(replace(stored, id=view_id))
            self._prune(object_id)
        return view_id

    def remove_view(self, object_id: int, view_id: int) -> None:
        """Erase one of an object's views, unless it is the only one."""
        views = self._gallery.of(object_id)
        for view in (each for each in views if each.id == view_id and len(views) > 1):
            self._store.remove_view(view.id)
            self._gallery.remove(view)

    def unlearn(self, object_id: int) -> None:
        """Erase the present view of an object in view, whose thing has proved to be another."""
        shown = self._tracks[object_id].view.embeddings
        for view in self._gallery.of(object_id):
            if view.embeddings is shown:
                self.remove_view(object_id, view.id)

    def refresh(
        self, is_stale: Callable[[StoredView], bool], embed: Callable[[Picture], Embeddings]
    ) -> None:
        """Add to each stored view that `is_stale` the embeddings that `embed` makes of its crop."""
        everything = (view for each in self._sightings for view in self._gallery.of(each))
        stale = list(filter(is_stale, everything))
        for number, view in enumerate(stale):
            if not number % 64:
                log.info("Embedding stored view %d of %d again.", number + 1, len(stale))
            made = embed(read_picture(self._store.thumbnail_jpeg(view.id)))
            renewed = replace(view, embeddings={**view.embeddings, **made})
            with self._store.transaction(flush=False):
                self._store.set_embeddings(renewed)
            self._gallery.remove(view)
            self._gallery.add(renewed)

    def save(self) -> None:
        """Write where things were last seen, which changes too often to write at each frame."""
        self._saved_s = self._clock()
        if self._unsaved:
            with self._store.transaction():
                for object_id in self._unsaved:
                    self._store.set_sighting(object_id, self._sightings[object_id])
            self._unsaved.clear()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Open a transaction. If it fails, the gallery and the doubts are reloaded."""
        try:
            with self._store.transaction():
                yield
        except Exception:
            self._gallery, self.doubts = Gallery(self._store.views()), Doubts(self._store)
            raise

    def _drop(self, object_id: int) -> None:
        for view in self._gallery.of(object_id):
            self._gallery.remove(view)
        del self._sightings[object_id]
        self._tracks.pop(object_id, None)
        self._unsaved.discard(object_id)

    def _see_again(self, object_id: int, track: Track, found: matching.Match) -> None:
        """Update the object's doubt, and store the view only if the thing is surely that object."""
        doubt, before = found.doubt, self.doubts.get(object_id)
        assert doubt
        is_sure = doubt.is_slight(object_id)
        if before and before.is_newcomer:
            # However sure the look is, it is still open which older object this one is.
            doubt = before if is_sure else doubt
        elif before and is_sure and found.is_in_place and found.chance_by_looks < SURE:
            doubt = before
        self.doubts.set(object_id, doubt)
        is_own = object_id not in self.doubts or (is_sure and doubt.is_newcomer)
        if is_own and not track.occluded and self._gallery.is_novel(object_id, track.view):
            self.add_view(object_id, track.view)

    def _update(self, object_id: int, sighting: Sighting) -> None:
        last = self._sightings[object_id]
        size_m = None if object_id in self.doubts else sighting.size_m
        self._sightings[object_id] = replace(
            sighting, label=sighting.label or last.label, size_m=size_m or last.size_m
        )
        self._unsaved.add(object_id)

    def _prune(self, object_id: int) -> None:
        for view in self._gallery.surplus(object_id):
            self._store.remove_view(view.id)
            self._gallery.remove(view)

    def _sighting_of(self, track: Track, tracked: TrackedFrame) -> Sighting:
        sighting = Sighting(track.label, self._clock(), track.box, tracked.size)
        if track.solid is None:
            return sighting
        # What is partly hidden does not show its size.
        size_m = None if track.occluded else tuple(track.solid.size_m.tolist())
        return replace(sighting, center_m=tuple(track.solid.center_m.tolist()), size_m=size_m)
