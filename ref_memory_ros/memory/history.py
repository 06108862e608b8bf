"""All that has been said of one object at one moment, and what a command asks of it."""

from collections.abc import Callable, Set
from functools import cached_property

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.memory.records import Layout, ParsedExpression


class History:
    """A snapshot of one object's expressions.

    It never changes, so what is worked out from it can be cached.

    Attributes:
        said: The expressions, oldest first.
    """

    def __init__(self, said: tuple[ParsedExpression, ...]) -> None:
        self.said = said
        self._layouts = [each for each in said if each.layout is not None]
        self._holding: tuple[set[int], tuple[ParsedExpression, ...]] = set(), said
        self._models: Set[str] = set()

    @cached_property
    def names(self) -> tuple[ParsedExpression, ...]:
        """The names that the object was taught, newest first, each name once."""
        names: dict[object, ParsedExpression] = {}
        for said in reversed(self.said):
            if said.is_name:
                names.setdefault((said.mention.key, said.mention.owner), said)
        return tuple(names.values())

    def bears(self, mention: Mention) -> bool:
        """Whether it was taught a name with these words in any order, and their owner, if any."""
        return any(
            name.mention.content == mention.content and mention.owner in (None, name.mention.owner)
            for name in self.names
        )

    def worded_as(self, mention: Mention) -> list[ParsedExpression]:
        """The expressions of any origin that are a wording of the same name as `mention`."""
        return [said for said in self.said if said.mention.same_name(mention)]

    def holding(self, is_current: Callable[[Layout], bool]) -> tuple[ParsedExpression, ...]:
        """The expressions that still apply: all but those whose layout fails `is_current`.

        It gives the same tuple for as long as the outcome is the same.
        """
        lapsed = {said.id for said in self._layouts if not is_current(said.layout or {})}
        if lapsed != self._holding[0]:
            self._holding = lapsed, tuple(said for said in self.said if said.id not in lapsed)
        return self._holding[1]

    def lacking(self, models: Set[str]) -> list[ParsedExpression]:
        """The expressions that lack an embedding by any of the models with these names."""
        if models == self._models:
            return []
        if not (stale := [said for said in self.said if not models <= said.embeddings.keys()]):
            self._models = models
        return stale
