"""When places can be compared, and when words about them still hold."""

from collections.abc import Mapping, Sequence

from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.types import Place
from ref_memory_ros.language.references.relations import Description
from ref_memory_ros.memory.records import Layout

_UNMOVED_OVERLAP = 0.7


def same_layout(then: Layout, now: Layout) -> bool:
    """Whether two layouts have the same objects, and none of them has moved much."""
    return then.keys() == now.keys() and all(
        box == now[key] or iou(box, now[key]) > _UNMOVED_OVERLAP for key, box in then.items()
    )


def layout_if_needed(description: Description, places: Mapping[int, Place]) -> Layout | None:
    """Each object's box by its ID, if the description's words depend on where things stand.

    Otherwise, or if the places are in different pictures, None. Size does not depend on it.
    """
    if not description.says_where or (places and not share_a_picture(list(places.values()))):
        return None
    return {object_id: place.box for object_id, place in places.items()}


def share_a_picture(places: Sequence[Place]) -> bool:
    """Whether these places, at least one, are boxes within one picture and so can be compared.

    Otherwise "on the left" is about what is inside each picture, and is left to vision.
    """
    first = places[0]
    is_whole = len(places) == 1 and first.box == (0, 0, *first.picture_size)
    return not is_whole and all(place.picture == first.picture for place in places)
