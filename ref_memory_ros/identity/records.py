"""What is kept of an object's identity: its views, its last sighting, and any doubt about it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ref_memory_ros.core.types import Box, Floats, Track


@dataclass(frozen=True, eq=False)
class StoredView:
    """One view of an object's gallery, without its thumbnail.

    Attributes:
        object_id: The object that it shows.
        embeddings: Unit vectors, by the name of the model that made each.
        partial: Whether the thing was partly hidden. Such a view is kept only until there is a
            whole one.
        id: Its ID in the memory, which is higher for later views; 0 until it is stored.
    """

    object_id: int
    embeddings: Mapping[str, Floats]
    partial: bool = False
    id: int = 0


@dataclass(frozen=True)
class Sighting:
    """When and where an object was last seen.

    Attributes:
        label: The detector's class for it; empty if there is none.
        time_s: When it was seen, by the session's clock, which by default is Unix time.
        box: Where it was in the picture, as (x1, y1, x2, y2) in pixels.
        picture_size: That picture's width and height in pixels.
        picture: A digest that is equal for the objects that were added from one photo; empty for
            those of a camera.
        center_m: Its centre in metres, or None without depth. It is in the world's frame if the
            camera's pose was given, and otherwise in the camera's optical frame.
        size_m: The sides of its 3D box in metres. None until it has been seen whole and with depth.
    """

    label: str
    time_s: float
    box: Box
    picture_size: tuple[int, int]
    picture: str = ""
    center_m: tuple[float, float, float] | None = None
    size_m: tuple[float, float, float] | None = None


STRANGER = 0
"""In place of an object's ID: a thing that the memory does not hold."""
SURE = 0.85
"""A thing with at least this chance of being an object answers to its names without a question."""


@dataclass(frozen=True)
class Doubt:
    """The chances of each object that the thing which last had an object's ID may really be.

    Attributes:
        chances: Probabilities by object ID or `STRANGER`. Those too small to matter are left out.
        is_newcomer: Whether the object was made for this thing. If the thing then proves to be an
            older object, the two are merged.
    """

    chances: Mapping[int, float]
    is_newcomer: bool = False

    def is_slight(self, object_id: int) -> bool:
        """Whether the thing is `object_id` with a chance of `SURE`, or no chances are left."""
        return self.chances.get(object_id, 0.0) >= SURE or not self.chances

    def without(self, object_ids: Collection[int]) -> "Doubt":
        """The doubt that is left once these objects are ruled out, scaled to sum to 1 again."""
        if self.chances.keys().isdisjoint(object_ids):
            return self
        left = {key: chance for key, chance in self.chances.items() if key not in object_ids}
        return replace(self, chances={key: each / sum(left.values()) for key, each in left.items()})

    def renamed(self, old_id: int, new_id: int) -> "Doubt":
        """The same doubt with the chance of `old_id` added to that of `new_id`."""
        chances = dict(self.chances)
        if chance := chances.pop(old_id, 0.0):
            chances[new_id] = min(chances.get(new_id, 0.0) + chance, 1.0)
        return replace(self, chances=chances)


@dataclass(frozen=True)
class Snapshot:
    """An object's identity at one moment, from which `ObjectRegistry.restore` can make it again.

    Attributes:
        object_id: The object.
        sighting: When and where it had last been seen.
        doubt: Which other objects it might have been, if any.
        views: Its views, each with its thumbnail as the bytes of a JPEG file.
        track: Its track, if it was in view.
    """

    object_id: int
    sighting: Sighting
    doubt: Doubt | None
    views: Sequence[tuple[StoredView, bytes]]
    track: Track | None
