"""Answers a request by name when it is not certain which object each thing in view is."""

from collections.abc import Mapping, Sequence

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import Place
from ref_memory_ros.identity.ambiguity import Doubts
from ref_memory_ros.identity.records import STRANGER, SURE
from ref_memory_ros.memory.expressions import Expressions

Ranking = list[tuple[int, float]]


class UncertainNames:
    """Carries a ranking of objects, which have the names, over to the things that may be them.

    A thing in view goes by the ID of the object that it is most likely to be, but it may be
    another, which is then ranked too as a *stand-in*.

    Args:
        places: Where each candidate stands, by the ID that it goes by.
        doubts: Which objects each may really be.
        said: Gives the objects' names.
        asked: The mention.

    Attributes:
        stand_ins: The objects that are no candidates and have a name like the one asked for, by ID,
            each at the place of a thing that may be it.
    """

    def __init__(
        self, places: Mapping[int, Place], doubts: Doubts, said: Expressions, asked: Mention
    ) -> None:
        self._chances = {each: doubts.chances(each) for each in places}
        self._newcomers = {each for each in places if each in doubts and doubts[each].is_newcomer}
        self.stand_ins: dict[int, Place] = {}
        for thing_id, chances in self._chances.items():
            for each in chances.keys() - places.keys() - {STRANGER}:
                if any(asked.content & name.mention.content for name in said.names(each)):
                    self.stand_ins[each] = places[thing_id]

    def concerns(self, bearers: Sequence[int]) -> bool:
        """Whether an uncertain thing has the ID of any of these objects, or may be one."""
        uncertain = ({key, *each} for key, each in self._chances.items() if each.get(key) != 1)
        return any(not each.isdisjoint(bearers) for each in uncertain)

    def without_stand_ins(self, ranking: Ranking) -> Ranking:
        """The ranking of the candidates alone, scaled to sum to 1, if no stand-in is meant."""
        if not self.stand_ins:
            return ranking
        own = {key: chance for key, chance in ranking if key not in self.stand_ins}
        total = sum(own.values()) or 1.0
        return [(key, chance / total) for key, chance in own.items()]

    def resolve(self, ranking: Ranking, bearers: Sequence[int]) -> tuple[Ranking, bool]:
        """Turn a ranking of objects into one of the things in view.

        Args:
            ranking: (object ID, probability) for the candidates and the stand-ins.
            bearers: The objects that the words would be right for.

        Returns:
            The things' ranking, best first, and whether the first is surely one of `bearers`.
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
