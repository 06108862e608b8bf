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
        """Erase an object, or the expressions that fit all that is given. Counts expressions."""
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
        self._expressions.remove(object_id, expression_id)
        self._corrections.note_forgotten(object_id, None)

    def merge(self, keep_id: int, drop_id: int) -> None:
        self._registry.merge(keep_id, drop_id)
        self._expressions.note_gone([drop_id], keep_id)
        self._corrections.note_gone([drop_id], keep_id)

    def reset(self) -> int:
        """Erase every object and all that was said of them. Counts objects."""
        everything = set(self._registry.unseen_since(math.inf))
        self._remove(everything)
        self._corrections.clear()
        return len(everything)

    def expire(self, lifetime_s: float, in_use: Collection[int]) -> None:
        """Remove the unnamed objects that have not been seen for so long. Call it at each frame."""
        now_s = self._clock()
        if abs(now_s - self._expired_s) < min(_EXPIRE_EVERY_S, lifetime_s):
            return
        self._expired_s = now_s
        unseen = set(self._registry.unseen_since(now_s - lifetime_s)).difference(in_use)
        if old := set(filterfalse(self._may_be_named, unseen)):
            self._remove(old)

    def refresh_views(self, names: Iterable[str], embed: Callable[[Picture], Embeddings]) -> None:
        """See to it that every stored view has these embeddings, which `embed` makes."""
        if new := set(names) - self._refreshed:
            self._registry.refresh(lambda view: not new <= view.embeddings.keys(), embed)
            self._refreshed |= new

    def note_added(self) -> None:
        """A photo has been enrolled, which has none of a camera's embeddings yet."""
        self._refreshed.clear()

    def _may_be_named(self, object_id: int) -> bool:
        """An uncertain object may be a named one."""
        others = self._registry.doubts.chances(object_id).keys() - {STRANGER}
        return any(map(self._expressions.is_called, {object_id, *others}))

    def _remove(self, object_ids: Collection[int]) -> None:
        self._registry.remove(object_ids)
        self._expressions.note_gone(object_ids)
        self._corrections.note_gone(object_ids)
