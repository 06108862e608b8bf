"""What is kept of an object's identity: its views, its last sighting, and any doubt about it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from ref_memory_ros.core.types import Box, Floats


@dataclass(frozen=True, eq=False)
class StoredView:
    """One view of an object's gallery, without its thumbnail."""

    object_id: int
    embeddings: Mapping[str, Floats]
    partial: bool = False
    """It was partly hidden. Such a view is kept only until there is a whole one."""
    id: int = 0


@dataclass(frozen=True)
class Sighting:
    """When and where an object was last seen."""

    label: str
    time_s: float
    box: Box
    picture_size: tuple[int, int]
    picture: str = ""
    """Equal for the objects that were added from one picture; empty for those of a camera."""
    center_m: tuple[float, float, float] | None = None
    size_m: tuple[float, float, float] | None = None


STRANGER = 0
"""In place of an object's ID: a thing that the memory does not hold."""
SURE = 0.85
"""With this chance of being an object, a thing answers to its names without a question."""


@dataclass(frozen=True)
class Doubt:
    """What the thing that last had an object's ID may in truth be."""

    chances: Mapping[int, float]
    """By object ID or `STRANGER`. Those too small to matter are left out."""
    is_newcomer: bool = False
    """The object was made for this thing, so if it is an older one the two are to be merged."""

    def is_slight(self, object_id: int) -> bool:
        return self.chances.get(object_id, 0.0) >= SURE or not self.chances

    def without(self, object_ids: Collection[int]) -> "Doubt":
        """What is left once these are ruled out."""
        if self.chances.keys().isdisjoint(object_ids):
            return self
        left = {key: chance for key, chance in self.chances.items() if key not in object_ids}
        return replace(self, chances={key: each / sum(left.values()) for key, each in left.items()})

    def renamed(self, old_id: int, new_id: int) -> "Doubt":
        """The chance of one added to that of the other."""
        chances = dict(self.chances)
        if chance := chances.pop(old_id, 0.0):
            chances[new_id] = min(chances.get(new_id, 0.0) + chance, 1.0)
        return replace(self, chances=chances)
