"""How expressions are attached to objects, and taken off them."""

from collections import OrderedDict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from ref_memory_ros.core.errors import LimitError, UnknownIdError
from ref_memory_ros.core.interfaces import TextEncoder
from ref_memory_ros.core.mention import Mention, MentionParser
from ref_memory_ros.memory.history import History
from ref_memory_ros.memory.records import Expression, ParsedExpression
from ref_memory_ros.memory.store import Store

MAX_TAUGHT = 1000
"""An object can be taught this many expressions. None of them is ever dropped."""
MAX_ASSUMED, MAX_DENIED = 100, 1000
"""An object keeps this many of each, the newest. So no guess pushes a person's denial out."""
_HISTORIES_IN_RAM = 1024


class Change(NamedTuple):
    """The expressions that one write added, and those that it removed."""

    added: Sequence[ParsedExpression] = ()
    removed: Sequence[ParsedExpression] = ()


class Expressions:
    """Reads and changes what has been said of each object, with a cache and one step of undo.

    Each change is written to the store before it returns. Teaching an object more than `MAX_TAUGHT`
    expressions raises LimitError.

    Args:
        store: Holds the expressions.
        parse: Parses their words.
    """

    def __init__(self, store: Store, parse: MentionParser) -> None:
        self._store, self._parse = store, parse
        self._histories: OrderedDict[int, History] = OrderedDict()
        self._called: set[int] = set()
        self._last_write: Change | None = None

    def note_gone(self, object_ids: Collection[int], heir_id: int | None = None) -> None:
        """Drop what is cached of objects that have been removed, or merged into `heir_id`."""
        for object_id in (*object_ids, heir_id or 0):
            self._histories.pop(object_id, None)
            self._called.discard(object_id)
        touched = [said for each in self._last_write or () for said in each]
        if any(said.object_id in object_ids for said in touched):
            self._last_write = None

    def parsed(self, said: Expression) -> ParsedExpression:
        """`said`, with the parse of its words."""
        return ParsedExpression(**vars(said), mention=self._parse(said.text, said.speaker))

    def history(self, object_id: int) -> History:
        """An object's history. It is cached until the object's expressions change."""
        if object_id not in self._histories:
            stored = self._store.expressions(object_id)
            self._histories[object_id] = History(tuple(map(self.parsed, stored)))
            if len(self._histories) > _HISTORIES_IN_RAM:
                self._histories.popitem(last=False)
        self._histories.move_to_end(object_id)
        return self._histories[object_id]

    def embedded(self, object_id: int, encoders: Sequence[TextEncoder]) -> History:
        """An object's history, in which every expression has an embedding by each of `encoders`.

        An expression that lacks one is embedded again from its words, and stored.
        """
        history = self.history(object_id)
        names = {encoder.name for encoder in encoders}
        if stale := history.lacking(names):
            phrases = [said.mention.phrase for said in stale]
            vectors = {encoder.name: encoder.embed(phrases) for encoder in encoders}
            with self._store.transaction(flush=False):
                for row, said in enumerate(stale):
                    embeddings = {name: each[row] for name, each in vectors.items()}
                    self._store.set_embeddings(replace(said, embeddings=embeddings))
            del self._histories[object_id]
            return self.history(object_id)
        return history

    def of(self, object_id: int) -> Sequence[ParsedExpression]:
        """An object's expressions, oldest first."""
        return self.history(object_id).said

    def ids_of(self, object_id: int) -> list[int]:
        """The IDs of an object's expressions."""
        return [said.id for said in self.of(object_id)]

    def count(self, object_id: int) -> int:
        """How many expressions an object has. None is decoded, so it works for damaged ones."""
        return self._store.count_expressions(object_id)

    def names(self, object_id: int) -> Sequence[ParsedExpression]:
        """The names that an object was taught, newest first, each name once."""
        return self.history(object_id).names

    def is_called(self, object_id: int) -> bool:
        """Whether anything at all has been said of an object. This loads no history."""
        if object_id not in self._called and self._store.is_called(object_id):
            self._called.add(object_id)
        return object_id in self._called

    def last_bearer(self, mention: Mention) -> int | None:
        """The object that was last taught a name with these words, in view or not."""
        return next(iter(self.bearers(mention, limit=1)), None)

    def bearers(self, mention: Mention, limit: int = -1) -> list[int]:
        """The IDs of the objects that were taught a name with these words, the last taught first.

        If `mention` has an owner, only that owner's names count. `limit` is the most that are
        wanted; -1 is no limit.
        """
        self.index_names()
        return self._store.bearers(mention, limit)

    def index_names(self) -> None:
        """Build the index that `bearers` needs now, so that the first command need not wait."""
        self._store.index_names(self._parse)

    def assume(self, said: ParsedExpression) -> None:
        """Store a guess that was acted on. Nobody asked for that, so `undo` passes over it."""
        undoable = self._last_write
        self._write([said], self._repeats(said), flush=False)
        self._last_write = undoable

    def teach(self, said: ParsedExpression, wrong_id: int | None, mistaken_id: int | None) -> None:
        """Attach the taught expression `said` to its object, and lift any denial of it there.

        Args:
            said: The expression.
            wrong_id: The robot's guess, if any. Unless it was right, it loses the name and is
                denied it.
            mistaken_id: What an earlier correction of the same answer chose. It loses the name.
        """
        added = [said]
        removed = [old for old in self._same_name(said, said.object_id) if old.origin == "denied"]
        removed += self._repeats(said) + self._repeats(replace(said, origin="assumed"))
        for other_id in {wrong_id, mistaken_id}:
            if other_id is not None and other_id != said.object_id:
                removed += self._same_name(said, other_id)
                if other_id == wrong_id:
                    added.insert(0, replace(said, object_id=other_id, origin="denied"))
        self._write(added, removed)

    def deny(self, said: ParsedExpression) -> None:
        """Store the denial `said` in place of whatever its object had in the same words."""
        self._write([said], self._same_name(said, said.object_id))

    def name(self, said: ParsedExpression, instead_of: Sequence[ParsedExpression] = ()) -> None:
        """Store the taught expression `said`, and make its object the only bearer of that name.

        The expressions `instead_of` are erased in the same write.
        """
        removed = self._held_by_bearers(said.mention) + self._same_name(said, said.object_id)
        removed += instead_of
        self._write([said], list({old.id: old for old in removed}.values()))

    def unname(self, mention: Mention) -> bool:
        """Take a name off every object that was taught it. False if none was."""
        if removed := self._held_by_bearers(mention):
            self._write([], removed)
        return bool(removed)

    def _held_by_bearers(self, mention: Mention) -> list[ParsedExpression]:
        worded = (self.history(each).worded_as(mention) for each in self.bearers(mention))
        return [old for each in worded if any(said.is_name for said in each) for old in each]

    def forget(self, object_id: int | None, text: str | None, speaker: str | None) -> int:
        """Erase for good the expressions that fit all that is given, and count them.

        Args:
            object_id: The object that they were said of. None: any, which needs a speaker.
            text: A wording of them. None: any.
            speaker: Who said them, in any letter case. None: anyone.
        """
        gone = [
            said
            for each in ([object_id] if object_id else self._store.spoken_of_by(speaker or ""))
            for said in self.of(each)
            if (speaker is None or said.speaker.casefold() == speaker.casefold())
            and (text is None or said.mention.same_name(self._parse(text, said.speaker)))
        ]
        try:
            self._write([], gone)
        finally:
            # What the last change removed is kept for `undo`, and may be among the forgotten.
            self._last_write = None
        return len(gone)

    def with_ids(self, object_id: int, expression_ids: Collection[int]) -> list[ParsedExpression]:
        """Those of an object's expressions that have these IDs.

        Raises:
            UnknownIdError: The object lacks one of them.
        """
        for each in set(expression_ids).difference(self.ids_of(object_id)):
            raise UnknownIdError(
                f"Object {object_id} has no expression {each}, so nothing has changed."
            )
        return [said for said in self.of(object_id) if said.id in expression_ids]

    def remove(self, object_id: int, expression_ids: Collection[int]) -> None:
        """Erase expressions from the file. They stay in RAM for `undo`, until the next change.

        Raises:
            UnknownIdError: The object lacks one of them.
        """
        self._write([], self.with_ids(object_id, expression_ids))

    def restore(self, expression_id: int) -> None:
        """Bring back the expression that `remove` has just erased.

        Raises:
            UnknownIdError: Removing it was not the last change.
        """
        added, removed = self._last_write or Change()
        if added or [said.id for said in removed] != [expression_id]:
            raise UnknownIdError(
                "Names have changed since, so it cannot be brought back. Teach it again."
            )
        self.undo()

    def keep_last_change(self) -> None:
        """Put the last change out of reach of `undo`.

        Call it after a correction that stored nothing, or `undo` would take back an older one.
        """
        self._last_write = None

    def undo(self) -> bool:
        """Take back the last change of this run. False if there is none."""
        if self._last_write is None:
            return False
        self.revert(self._last_write)
        return True

    def take_last_change(self) -> Change:
        """Put the last change out of reach of `undo`, and give it, for a later `revert`."""
        change, self._last_write = self._last_write or Change(), None
        return change

    def revert(self, change: Change) -> None:
        """Erase what a change added, and store again what it removed."""
        self._write(change.removed, change.added)
        self._last_write = None

    def _same_name(self, said: ParsedExpression, object_id: int) -> list[ParsedExpression]:
        return self.history(object_id).worded_as(said.mention)

    def _repeats(self, said: ParsedExpression) -> list[ParsedExpression]:
        return [
            old
            for old in self._same_name(said, said.object_id)
            if (old.speaker, old.origin) == (said.speaker, said.origin)
        ]

    def _write(
        self,
        added: Sequence[ParsedExpression],
        removed: Sequence[ParsedExpression],
        flush: bool = True,
    ) -> None:
        """Add and remove expressions in one transaction, and note that for `undo`.

        The cache changes only once the file has, and keeps its instances of the other expressions.
        """
        gone = {said.id for said in removed}
        touched = {said.object_id for said in (*added, *removed)}
        kept = {each: [old for old in self.of(each) if old.id not in gone] for each in touched}
        with self._store.transaction(flush):
            self._store.remove_expressions(removed)
            stored = [self._add(said, kept[said.object_id]) for said in added]
        for object_id, history in kept.items():
            self._histories[object_id] = History(tuple(sorted(history, key=lambda said: said.id)))
        while len(self._histories) > _HISTORIES_IN_RAM:
            self._histories.popitem(last=False)
        self._called -= touched
        self._last_write = Change(stored, removed)

    def _add(self, said: ParsedExpression, history: list[ParsedExpression]) -> ParsedExpression:
        alike = [old for old in history if old.origin == said.origin]
        if said.origin != "taught":
            for old in alike[: 1 - (MAX_DENIED if said.origin == "denied" else MAX_ASSUMED)]:
                self._store.remove_expressions([old])
                history.remove(old)
        elif not said.id and len(alike) >= MAX_TAUGHT:
            raise LimitError(
                f"Object {said.object_id} has been taught {MAX_TAUGHT} expressions, which is the "
                "limit, so nothing has changed. Forget some."
            )
        history.append(replace(said, id=self._store.add_expression(said)))
        return history[-1]
