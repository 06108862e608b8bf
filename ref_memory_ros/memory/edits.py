"""A person's changes to the memory, the last of which can be undone for a short time.

An edit is on disk when it returns, and what it erased is overwritten in the file. The copy that
`undo` needs is only in this process's RAM.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ref_memory_ros.core.errors import InputError, UnknownIdError
from ref_memory_ros.core.mention import MentionParser
from ref_memory_ros.core.text import clean
from ref_memory_ros.identity.corrections import IdentityCorrector
from ref_memory_ros.identity.records import Snapshot
from ref_memory_ros.memory.expressions import Change
from ref_memory_ros.memory.inventory import PRESENT_VIEW
from ref_memory_ros.memory.memory import Memory

UNDO_S = 120.0
"""An edit can be undone for so long."""


@dataclass(frozen=True)
class Edit:
    """An edit that has been made.

    Attributes:
        id: What `Edits.undo` takes. No other edit of this memory has it.
        summary: What it did, as an English sentence.
    """

    id: int
    summary: str


@dataclass(frozen=True)
class _Before:
    """What it takes to undo an edit.

    Attributes:
        needed_ids: The objects that must still exist.
        change: The expressions that the edit added and removed.
        snapshots: The objects whose views it changed or erased.
        owned: The IDs of the expressions to hand back, by the object that had them.
        made_id: The object that it made out of the first snapshot's, if any.
        photo_ids: Those of the snapshots' objects that had been added from photos.
    """

    needed_ids: Collection[int] = ()
    change: Change = field(default_factory=Change)
    snapshots: Sequence[Snapshot] = ()
    owned: Mapping[int, Sequence[int]] = field(default_factory=dict)
    made_id: int | None = None
    photo_ids: Sequence[int] = ()


class Edits:
    """Names, forgets, merges and parts objects, and undoes the last of these.

    Each method raises UnknownIdError for an object, a view or an expression that is not there.

    Args:
        memory: What is edited.
        parse_name: Parses a name, and raises InputError for words that are none.
        on_change: Called after each change, to drop what rests on the memory as it was.
        clock: Gives the time in seconds.
    """

    def __init__(
        self,
        memory: Memory,
        parse_name: MentionParser,
        on_change: Callable[[], None],
        clock: Callable[[], float],
    ) -> None:
        self._memory, self._parse_name = memory, parse_name
        self._on_change, self._clock = on_change, clock
        self._registry, self._expressions = memory.registry, memory.expressions
        self._last: tuple[Edit, _Before] | None = None
        self._made_s, self._highest_id = 0.0, 0

    @property
    def last(self) -> Edit | None:
        """The edit that `undo` can take back now, if there is one."""
        self.expire()
        if self._last is None:
            return None
        edit, before = self._last
        is_intact = all(each in self._registry for each in before.needed_ids) and all(
            said.id in self._expressions.ids_of(said.object_id) for said in before.change.added
        )
        return edit if is_intact else None

    def name(
        self, object_id: int, text: str, speaker: str = "", instead_of: Collection[int] = ()
    ) -> Edit:
        """Teach an object the name `text`, in place of its expressions with the IDs `instead_of`.

        Raises:
            InputError: The words are no name, or the memory is frozen.
        """
        object_id, speaker = self._memory.known(object_id), clean(speaker)
        old = self._expressions.with_ids(object_id, instead_of)
        mention = self._parse_name(text, speaker)
        object_id = self._memory.corrections.name(object_id, mention, speaker, old)
        change = self._expressions.take_last_change()
        name = f'"{change.added[0].written}"'
        summary = f"Named object {object_id} {name}."
        if old:
            summary = f'Renamed "{old[0].written}" to {name}.'
        for loser_id in sorted({said.object_id for said in change.removed} - {object_id}):
            summary += f" Object {loser_id} no longer has that name."
        touched = {said.object_id for said in (*change.added, *change.removed)}
        return self._note(summary, _Before(touched, change))

    def forget(self, object_id: int, expression_ids: Collection[int] = ()) -> Edit:
        """Erase exactly these expressions of an object or, with none, the whole object."""
        object_id = self._memory.known(object_id)
        if expression_ids:
            self._expressions.remove(object_id, expression_ids)
            self._memory.corrections.note_forgotten(object_id, None)
            change = self._expressions.take_last_change()
            quoted = ", ".join(f'"{said.written}"' for said in change.removed)
            return self._note(f"Forgot {quoted}.", _Before([object_id], change))
        before = _Before(
            change=Change(removed=self._expressions.of(object_id)),
            snapshots=[self._registry.snapshot(object_id)],
        )
        summary = f"Forgot {self._called(object_id)} and all that was said of it."
        if object_id in self._registry.tracks:
            summary += " It is still in view, so it comes back as a new thing."
        self._memory.maintenance.forget(object_id, None, None)
        return self._note(summary, before)

    def merge(self, keep_id: int, drop_id: int) -> Edit:
        """Make one object, `keep_id`, of two that are the same thing.

        Raises:
            InputError: The two are one object already, or both are in view.
        """
        ids = keep_id, drop_id = self._memory.known(keep_id), self._memory.known(drop_id)
        if keep_id != drop_id and all(each in self._registry.tracks for each in ids):
            raise InputError("Both are in view, so they are two things. Nothing has changed.")
        before = _Before(
            [keep_id],
            snapshots=[self._registry.snapshot(each) for each in ids],
            owned={drop_id: self._expressions.ids_of(drop_id)},
            photo_ids=[each for each in ids if each in self._memory.scene.added],
        )
        summary = f"Merged {self._called(drop_id)} into {self._called(keep_id)}."
        self._join(keep_id, drop_id)
        return self._note(summary, before)

    def part(
        self, object_id: int, view_ids: Collection[int], expression_ids: Collection[int] = ()
    ) -> Edit:
        """Make a new object of those views and expressions of an object that are another thing's.

        If `PRESENT_VIEW` is among the views, the thing in view becomes the new object.

        Raises:
            InputError: One of the two would have no view.
            LimitError: The memory is full.
        """
        object_id, scene = self._memory.known(object_id), self._memory.scene
        self._expressions.with_ids(object_id, expression_ids)
        snapshot = self._registry.snapshot(object_id)
        stored = {view.id for view, _ in snapshot.views}
        if set(view_ids) - stored - ({PRESENT_VIEW} if snapshot.track else set()):
            raise UnknownIdError(f"The pictures of object {object_id} have changed. Choose again.")
        if not view_ids or stored <= set(view_ids):
            raise InputError(
                "Choose a picture for the new thing, and leave a stored one for this thing."
            )
        made_id = self._registry.part(
            object_id, stored.intersection(view_ids), expression_ids, PRESENT_VIEW in view_ids
        )
        self._expressions.note_gone([object_id])
        if photo_ids := [object_id] * (object_id in scene.added):
            scene.added.append(made_id)
        before = _Before(
            [object_id, made_id], snapshots=[snapshot], made_id=made_id, photo_ids=photo_ids
        )
        return self._note(f"Parted {self._called(made_id)} from {self._called(object_id)}.", before)

    def undo(self, edit_id: int) -> Edit:
        """Take back the `last` edit, and give it. Names that were taught since then stay.

        Raises:
            UnknownIdError: That edit is not the last, or can no longer be undone.
        """
        edit = self.last
        if edit is None or self._last is None or edit.id != edit_id:
            raise UnknownIdError("That can no longer be undone, so nothing has changed.")
        before, added = self._last[1], self._memory.scene.added
        with self._registry.writing():
            if before.made_id:
                self._join(before.snapshots[0].object_id, before.made_id)
            for snapshot in before.snapshots:
                self._restore(snapshot)
            for object_id, expression_ids in before.owned.items():
                self._memory.store.hand_back(object_id, (), expression_ids)
            self._expressions.note_gone([each.object_id for each in before.snapshots])
            self._expressions.revert(before.change)
        if before.photo_ids:
            ids = {each.object_id for each in before.snapshots}
            added[:] = [*(each for each in added if each not in ids), *before.photo_ids]
        self.make_final()
        self._on_change()
        return edit

    def expire(self) -> None:
        """Make the last edit final if it is older than `UNDO_S`."""
        if self._last and self._clock() - self._made_s > UNDO_S:
            self.make_final()

    def make_final(self) -> None:
        """Drop the copy of what the last edit erased."""
        self._last = None

    def _note(self, summary: str, before: _Before) -> Edit:
        """Keep an edit for `undo`. A spoken "undo that" must not reach past it to an older one."""
        memory, self._last = self._memory, None
        self._expressions.keep_last_change()
        self._on_change()
        edit = Edit(memory.corrections.next_id(), summary)
        self._last, self._made_s = (edit, before), self._clock()
        self._highest_id = memory.store.used_ids()["objects"]
        memory.store.check_erased()
        return edit

    def _join(self, keep_id: int, drop_id: int) -> None:
        self._memory.maintenance.merge(keep_id, drop_id)
        self._memory.scene.note_merged(keep_id, drop_id)

    def _restore(self, snapshot: Snapshot) -> None:
        """A forgotten thing that stayed in view has become a new object, which is merged back."""
        holder_id = IdentityCorrector(self._registry, self._expressions).holder_of(snapshot)
        self._registry.restore(snapshot, holder_id)
        if holder_id and holder_id > self._highest_id:
            self._join(snapshot.object_id, holder_id)
            self._registry.restore(snapshot)

    def _called(self, object_id: int) -> str:
        names = self._expressions.names(object_id)
        return f'"{names[0].written}" (object {object_id})' if names else f"object {object_id}"
