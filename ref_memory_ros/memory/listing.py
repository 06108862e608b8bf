"""A memory's content as plain data, for people and scripts to read."""

from typing import Any

from ref_memory_ros.core.errors import UnknownIdError
from ref_memory_ros.core.mention import MentionParser
from ref_memory_ros.identity.ambiguity import Doubts
from ref_memory_ros.identity.records import STRANGER
from ref_memory_ros.memory.expressions import Expressions
from ref_memory_ros.memory.store import Store


def summaries(store: Store, parse: MentionParser) -> list[dict[str, Any]]:
    """Summarise each object in `store`, in order of ID. `parse` reads the names.

    Returns:
        For each object its `id`, `names`, `label`, `last_seen_s`, `center_m` and `size_m`, and
        `uncertain_with`, the IDs of the other objects that it may be.
    """
    expressions, doubts = Expressions(store, parse), Doubts(store)
    return [
        {
            "id": object_id,
            "names": [name.mention.shared_form for name in expressions.names(object_id)],
            "label": last.label,
            "last_seen_s": last.time_s,
            "center_m": last.center_m,
            "size_m": last.size_m,
            "uncertain_with": sorted(doubts.chances(object_id).keys() - {object_id, STRANGER}),
        }
        for object_id, last in store.sightings().items()
    ]


def details(store: Store, object_id: int, parse: MentionParser) -> tuple[dict[str, Any], bytes]:
    """Describe one object in full.

    Returns:
        Its entry of `summaries` with the number of its `views` and its `expressions`, and the JPEG
        thumbnail of its newest view.

    Raises:
        UnknownIdError: There is no such object.
    """
    summary = next((each for each in summaries(store, parse) if each["id"] == object_id), None)
    if summary is None:
        raise UnknownIdError(f"There is no object {object_id}.")
    views = [view for view in store.views() if view.object_id == object_id]
    expressions = [
        {name: getattr(said, name) for name in ("text", "speaker", "origin", "time_s")}
        for said in store.expressions(object_id)
    ]
    jpeg = store.thumbnail_jpeg(views[-1].id)
    return summary | {"views": len(views), "expressions": expressions}, jpeg
