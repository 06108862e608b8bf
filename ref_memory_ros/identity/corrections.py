"""Changes which object a thing in view is taken for, when a person says what it is or is not."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.identity.records import STRANGER, Doubt, Snapshot
from ref_memory_ros.identity.registry import ObjectRegistry
from ref_memory_ros.identity.storage import ObjectWords

_MIN_LOG_ODDS = -4.0
"""At lower log odds, a thing that is given an absent object's name is another thing."""


@dataclass(frozen=True)
class IdentityCorrection:
    """What `IdentityCorrector.settle` changed, so that `unsettle` can take it back.

    Attributes:
        pointed_id: The ID that the thing had before.
        object_id: The ID that it has afterwards.
        doubts: The doubts as they were before, by the ID that each thing has afterwards.
        view_id: The view that was stored, if any.
        joined: The IDs of the views and of the expressions of a newcomer that was merged into the
            object. None if there was no merge.
    """

    pointed_id: int
    object_id: int
    doubts: Mapping[int, Doubt]
    view_id: int | None = None
    joined: tuple[Collection[int], Collection[int]] | None = None


class IdentityCorrector:
    """Applies a person's yes, no or new name to the identity of the things in view.

    A `thing_id` is the object ID that a thing in view has at present, rightly or not. The bearers
    of a name are the objects that have been taught it.

    Args:
        registry: The objects and their tracks.
        expressions: What has been said of the objects.
    """

    def __init__(self, registry: ObjectRegistry, expressions: ObjectWords) -> None:
        self._registry, self._expressions = registry, expressions

    def bearer_for(self, thing_id: int, bearers: Collection[int]) -> int | None:
        """Which of a name's `bearers` a thing in view must be, now that it is called that.

        Returns:
            The bearer's ID. None if the thing is out of view or can be none of them, in which case
            the name is being given to another object.
        """
        registry = self._registry
        tracks, doubts = registry.tracks, registry.doubts
        free = [
            each
            for each in bearers
            if each in registry and (each not in tracks or each in doubts or each == thing_id)
        ]
        if thing_id not in tracks or not free:
            return None
        chances = doubts.chances(thing_id)
        likeliest = max(free, key=lambda each: chances.get(each, 0))
        if likeliest in chances:
            return likeliest
        log_odds = registry.scorer.log_odds([tracks[thing_id]], free)[0]
        return free[int(log_odds.argmax())] if log_odds.max() > _MIN_LOG_ODDS else None

    def settle(self, thing_id: int, bearer_id: int) -> IdentityCorrection:
        """Make the thing in view certain to be the object `bearer_id`, and learn how it looks.

        A newcomer is merged into that object. If another thing in view had `bearer_id`, which must
        then be uncertain, it gets another ID.

        Returns:
            The record that `unsettle` needs.
        """
        registry, doubts = self._registry, self._registry.doubts
        track = registry.tracks[thing_id]
        before = {each: doubts[each] for each in registry.tracks if each in doubts}
        is_newcomer = registry.is_newcomer(thing_id) and thing_id != bearer_id
        new_ids, joined, view_id = {thing_id: bearer_id}, None, None
        with registry.writing():
            if thing_id != bearer_id and bearer_id in registry.tracks:
                if not is_newcomer and thing_id in doubts.chances(bearer_id):
                    new_ids[bearer_id] = thing_id
                else:
                    before[self.part(bearer_id)] = before.pop(bearer_id)
            if is_newcomer:
                views = registry.scorer.gallery.of(thing_id)
                joined = [v.id for v in views], self._expressions.ids_of(thing_id)
                registry.merge(bearer_id, thing_id, prune=False)
                self._expressions.note_gone([thing_id], bearer_id)
            elif thing_id != bearer_id:
                for old_id in new_ids:
                    registry.unlearn(old_id)
                registry.rebind(new_ids)
                doubts.set(thing_id, before.get(bearer_id) if bearer_id in new_ids else None)
            doubts.set(bearer_id, None)
            doubts.rule_out([bearer_id], among=registry.tracks)
            if registry.scorer.gallery.is_novel(bearer_id, track.view) and not (
                joined and track.occluded
            ):
                view_id = registry.add_view(bearer_id, track.view)
        before.setdefault(thing_id, Doubt({thing_id: 0.5, bearer_id: 0.5}))
        before = {new_ids.get(each, each): was for each, was in before.items()}
        return IdentityCorrection(thing_id, bearer_id, before, view_id, joined)

    def unsettle(self, settled: IdentityCorrection) -> None:
        """Take back a `settle`: the doubts return, the view is dropped and a merge is split."""
        registry, doubts = self._registry, dict(settled.doubts)
        with registry.writing():
            if settled.view_id:
                registry.remove_view(settled.object_id, settled.view_id)
            if settled.joined:
                registry.split(settled.object_id, settled.pointed_id, *settled.joined)
                self._expressions.note_gone([settled.object_id])
                doubts[settled.pointed_id] = doubts.pop(settled.object_id)
            for each in filter(registry.__contains__, doubts):
                gone = {one for one in doubts[each].chances if one and one not in registry}
                registry.doubts.set(each, doubts[each].without(gone))

    def holder_of(self, snapshot: Snapshot) -> int | None:
        """The ID that the thing of a snapshot has now. None if it has not stayed in view."""
        registry, was = self._registry, snapshot.track
        for object_id, track in registry.tracks.items():
            # Track IDs start again with perception, so an equal one proves nothing alone.
            if was and track.id == was.id and iou(track.box, was.box) > 0:
                return object_id
        return None

    def vouch(self, thing_id: int) -> int:
        """Give the ID under which a thing can safely take a name that nothing bears yet.

        A certain thing, a newcomer and a thing out of view keep their IDs. Any other that may be a
        stranger or a named object becomes a newcomer, or an absent object would get the name. The
        rest keep their IDs and become certain.

        Raises:
            LimitError: It needs a new object, and the memory is full.
        """
        registry = self._registry
        doubt = registry.doubts.get(thing_id)
        if doubt is None or doubt.is_newcomer or thing_id not in registry.tracks:
            return thing_id
        if STRANGER in doubt.chances or any(map(self._expressions.names, doubt.chances)):
            return self._as_newcomer(thing_id, doubt)
        return self.settle(thing_id, thing_id).object_id

    def part(self, thing_id: int, bearers: Collection[int] = ()) -> int:
        """Rule out that an uncertain thing in view is any of `bearers`, or else its present object.

        Returns:
            Its ID afterwards. If its present object is ruled out, that is the ID of the likeliest
            object that is out of view, or of a newcomer.

        Raises:
            LimitError: It needs a new object, and the memory is full.
        """
        registry = self._registry
        doubt = registry.doubts[thing_id].without(bearers or {thing_id})
        if bearers and thing_id not in bearers:
            registry.doubts.set(thing_id, doubt)
            return thing_id
        free = {key: p for key, p in doubt.chances.items() if key not in registry.tracks}
        if (likeliest := max(free, key=free.__getitem__, default=STRANGER)) == STRANGER:
            return self._as_newcomer(thing_id, doubt)
        with registry.writing():
            registry.rebind({thing_id: likeliest})
            registry.doubts.set(thing_id, None)
            registry.doubts.set(likeliest, doubt)
        return likeliest

    def _as_newcomer(self, thing_id: int, doubt: Doubt) -> int:
        registry, track = self._registry, self._registry.tracks[thing_id]
        with registry.writing():
            new_id = registry.add(track.view, registry.sighting(thing_id), track.occluded)
            registry.rebind({thing_id: new_id})
            registry.doubts.set(thing_id, None)
            registry.doubts.set(new_id, replace(doubt.renamed(STRANGER, new_id), is_newcomer=True))
        return new_id
