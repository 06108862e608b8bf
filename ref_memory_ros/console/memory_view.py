"""A session's memory as the console lists and edits it. It runs where the session is."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ref_memory_ros.console.records import Expression, KnownObject, Thumbnail, Title
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.text import clean
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.language.object_descriptions import whereabouts
from ref_memory_ros.memory.edits import Edit
from ref_memory_ros.session import Session

MAX_LISTED = 100


class MemoryView:
    """Puts the objects of `session` into words and pictures, and passes edits on to it."""

    def __init__(self, session: Session) -> None:
        self._session, self._inventory = session, session.inventory
        self._described = lru_cache(maxsize=1024)(self._describe)

    def title(self, object_id: int) -> Title:
        """What to call an object: its newest name, or else its colour and kind."""
        names = self._session.written_names(object_id)
        return Title(object_id, names[0] if names else self.description(object_id), bool(names))

    def description(self, object_id: int) -> str:
        """An object's colour and kind, such as "red mug"."""
        return self._described(object_id, self._inventory.revision)

    def expressions(self, object_id: int) -> list[Expression]:
        """All that has been said of an object, oldest first. It raises UnknownIdError."""
        self._inventory.sighting(object_id)
        return [
            Expression(said.id, said.text, said.written, said.speaker, said.origin, said.time_s)
            for said in self._inventory.expressions(object_id)
        ]

    def page(
        self,
        query: str = "",
        object_ids: Sequence[int] = (),
        offset: int = 0,
        limit: int = 0,
        all_views: bool = False,
    ) -> tuple[list[KnownObject], int]:
        """Serve srv/ListObjects.srv, whose request has these fields.

        Returns:
            The objects on the page, and how many there are on all pages.
        """
        if object_ids:
            ids = [each for each in object_ids if each in self._inventory]
        else:
            ids = self._inventory.search(clean(query), self.description)
        shown = ids[offset : offset + min(limit or MAX_LISTED, MAX_LISTED)]
        return [self._known(each, all_views) for each in shown], len(ids)

    def edit(
        self,
        action: str,
        object_id: int = 0,
        other_id: int = 0,
        expression_ids: Sequence[int] = (),
        view_ids: Sequence[int] = (),
        text: str = "",
        speaker: str = "",
        edit_id: int = 0,
    ) -> Edit:
        """Serve srv/EditMemory.srv, whose request has these fields. It raises as `Edits` does."""
        edits = self._session.edits
        match action:
            case "name":
                speaker = self._session.study_log.credited(speaker)
                return edits.name(object_id, text, speaker, expression_ids)
            case "forget":
                return edits.forget(object_id, expression_ids)
            case "merge":
                return edits.merge(object_id, other_id)
            case "part":
                return edits.part(object_id, view_ids, expression_ids)
            case "undo":
                return Edit(0, f"Undone: {edits.undo(edit_id).summary}")
        raise InputError(f"The action is {action!r}. Give name, forget, merge, part or undo.")

    def _describe(self, object_id: int, _revision: int) -> str:
        traits = self._session.traits(object_id)
        kind = traits.kind or self._inventory.sighting(object_id).label or "thing"
        return f"{traits.colour} {kind}".strip()

    def _known(self, object_id: int, all_views: bool) -> KnownObject:
        inventory = self._inventory
        last = inventory.sighting(object_id)
        x1, y1, x2, y2 = np.divide(last.box, np.maximum(last.picture_size * 2, 1)).clip(0, 1)
        where = whereabouts((x1, y1, x2, y2), (1, 1), False, catalogue())
        thumbnails = inventory.thumbnails(object_id, None if all_views else 1)
        return KnownObject(
            id=object_id,
            title=self.title(object_id).text,
            description=self.description(object_id),
            in_view=inventory.is_in_view(object_id),
            uncertain=inventory.is_uncertain(object_id),
            last_seen_s=last.time_s,
            where="in a photo" if last.picture else where,
            box=list(map(float, (x1, y1, x2, y2))),
            center_m=last.center_m or (),
            expressions=self.expressions(object_id),
            thumbnails=[Thumbnail(*each) for each in thumbnails.items()],
        )
