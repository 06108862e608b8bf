"""What uncertain things in view do to a request by name."""

from collections.abc import Mapping, Sequence

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import Place
from ref_memory_ros.identity.ambiguity import Doubts
from ref_memory_ros.identity.records import STRANGER, SURE
from ref_memory_ros.memory.expressions import Expressions

Ranking = list[tuple[int, float]]


class UncertainNames:
    """A name belongs to an object. Which thing in view that object is may be in doubt."""

    def __init__(
        self, places: Mapping[int, Place], doubts: Doubts, said: Expressions, asked: Mention
    ) -> None:
        self._chances = {each: doubts.chances(each) for each in places}
        self._newcomers = {each for each in places if each in doubts and doubts[each].is_newcomer}
        self.stand_ins: dict[int, Place] = {}
        """Absent objects with a name like the one asked for, each where a thing may be it."""
        for thing_id, chances in self._chances.items():
            for each in chances.keys() - places.keys() - {STRANGER}:
                if any(asked.content & name.mention.content for name in said.names(each)):
                    self.stand_ins[each] = places[thing_id]

    def concerns(self, bearers: Sequence[int]) -> bool:
        """Whether an uncertain thing has the ID of any of these objects, or may be one."""
        uncertain = ({key, *each} for key, each in self._chances.items() if each.get(key) != 1)
        return any(not each.isdisjoint(bearers) for each in uncertain)

    def without_stand_ins(self, ranking: Ranking) -> Ranking:
        """For a request that is about none of them."""
        if not self.stand_ins:
            return ranking
        own = {key: chance for key, chance in ranking if key not in self.stand_ins}
        total = sum(own.values()) or 1.0
        return [(key, chance / total) for key, chance in own.items()]

    def resolve(self, ranking: Ranking, bearers: Sequence[int]) -> tuple[Ranking, bool]:
        """A ranking of objects as one of the things in view, and whether its first is certain.

        `bearers` are the objects that the words would be right for.
        """
        odds = dict(ranking)
        top = max((odds.get(each, 0.0) for each in bearers), default=0.0)
        odds |= dict.fromkeys(bearers, top)
        shares = {
            thing_id: sum(odds.get(each, 0.0) * share for each, share in chances.items())
            for thing_id, chances in self._chances.items()
        }
        total = sum(shares.values()) or 1.0
        ranked = sorted(((key, each / total) for key, each in shares.items()), key=lambda p: -p[1])
        # Whichever older object a newcomer may be, the names that it was given are its own.
        if ranked[0][0] in self._newcomers.intersection(bearers):
            return ranked, True
        first = self._chances[ranked[0][0]]
        return ranked, sum(first.get(each, 0.0) for each in bearers) >= SURE
