"""Forgetting, merging, expiry and new models: changes that concern the whole memory."""

import math
from collections.abc import Callable, Collection, Iterable
from itertools import filterfalse

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.text import clean, marked_span
from ref_memory_ros.core.types import Picture
from ref_memory_ros.identity.gallery import Embeddings
from ref_memory_ros.identity.records import STRANGER
from ref_memory_ros.identity.registry import ObjectRegistry
from ref_memory_ros.memory.corrections import Corrections
from ref_memory_ros.memory.expressions import Expressions

_EXPIRE_EVERY_S = 60.0


class Maintenance:
    """Erases, merges and re-embeds, and keeps the parts of the memory in step while it does.

    Args:
        registry: The objects.
        expressions: What has been said of them.
        corrections: The answers that can be corrected, which refer to both.
        clock: Gives the time in seconds.
    """

    def __init__(
        self,
        registry: ObjectRegistry,
        expressions: Expressions,
        corrections: Corrections,
        clock: Callable[[], float],
    ) -> None:
        self._registry = registry
        self._expressions = expressions
        self._corrections = corrections
        self._clock = clock
        self._expired_s = -math.inf
        self._refreshed: set[str] = set()

    def forget(self, object_id: int | None, text: str | None, speaker: str | None) -> int:
        """Erase an object, or the expressions that fit all that is given, and count expressions.

        Args:
            object_id: The object. Given alone, the object itself is erased.
            text: The wording to erase from that object. None: any.
            speaker: Whose expressions to erase, in any letter case. None: anyone's.

        Raises:
            InputError: There is no object, and either no speaker or a text as well.
        """
        if object_id is None and (speaker is None or text is not None):
            raise InputError("Name an object, an object and a text, or a speaker to forget.")
        if object_id is not None and text is None and speaker is None:
            count = self._expressions.count(object_id)
            self._remove([object_id])
            return count
        text = None if text is None else marked_span(text, None)
        speaker = None if speaker is None else clean(speaker)
        count = self._expressions.forget(object_id, text, speaker)
        self._corrections.note_forgotten(object_id, speaker)
        return count

    def forget_expression(self, object_id: int, expression_id: int) -> None:
        """Erase one expression of an object, in a way that can be undone.

        Raises:
            UnknownIdError: The object has no such expression.
        """
        self._expressions.remove(object_id, [expression_id])
        self._corrections.note_forgotten(object_id, None)

    def merge(self, keep_id: int, drop_id: int) -> None:
        """Merge the object `drop_id` into `keep_id`. It raises as `ObjectRegistry.merge` does."""
        self._registry.merge(keep_id, drop_id)
        self._expressions.note_gone([drop_id], keep_id)
        self._corrections.note_gone([drop_id], keep_id)

    def reset(self) -> int:
        """Erase every object and all that was said of them, and count the objects."""
        everything = set(self._registry.unseen_since(math.inf))
        self._remove(everything)
        self._corrections.clear()
        return len(everything)

    def expire(self, lifetime_s: float, in_use: Collection[int]) -> None:
        """Remove the objects that nothing was said of and that have long been out of view.

        Call it at each frame. It does its work once a minute, or once a lifetime if that is less.

        Args:
            lifetime_s: How long such an object is kept after it was last seen, in seconds.
            in_use: The IDs of objects to keep in any case.
        """
        now_s = self._clock()
        if abs(now_s - self._expired_s) < min(_EXPIRE_EVERY_S, lifetime_s):
            return
        self._expired_s = now_s
        unseen = set(self._registry.unseen_since(now_s - lifetime_s)).difference(in_use)
        if old := set(filterfalse(self._may_be_named, unseen)):
            self._remove(old)

    def refresh_views(self, names: Iterable[str], embed: Callable[[Picture], Embeddings]) -> None:
        """Give every stored view the embeddings called `names`, which `embed` makes of a crop."""
        if new := set(names) - self._refreshed:
            self._registry.refresh(lambda view: not new <= view.embeddings.keys(), embed)
            self._refreshed |= new

    def note_added(self) -> None:
        """Note that a photo was added, so that `refresh_views` gives it a camera's embeddings."""
        self._refreshed.clear()

    def _may_be_named(self, object_id: int) -> bool:
        """Whether anything was said of the object, or of another that it may really be."""
        others = self._registry.doubts.chances(object_id).keys() - {STRANGER}
        return any(map(self._expressions.is_called, {object_id, *others}))

    def _remove(self, object_ids: Collection[int]) -> None:
        self._registry.remove(object_ids)
        self._expressions.note_gone(object_ids)
        self._corrections.note_gone(object_ids)
