"""Sums up the scores of a study for each condition and repetition."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ref_memory_ros.benchmarks.common.confidence_intervals import Estimate, estimate
from ref_memory_ros.study.scores import Score

MEANS = ("top_1", "questions", "words")
"""The columns of a score that are plotted, and whose mean has an interval."""
_TOTALS = ("top_1", "right_at_once", "right_in_the_end", "questions", "words", "corrections")
COLUMNS = (
    *("condition", "repetition", "participants", "trials", "scored", *_TOTALS, "overrides"),
    *(f"{name}_{part}" for name in MEANS for part in ("mean", "low", "high")),
)


@dataclass(frozen=True)
class Group:
    """The trials of one condition, in one repetition or, with None, in all of them."""

    condition: str
    repetition: int | None
    scores: Sequence[Score]

    @property
    def scored(self) -> int:
        """How many of the trials can be called right or wrong."""
        return sum(each.top_1 is not None for each in self.scores)

    def total(self, column: str) -> int:
        """The sum of a column of the scores."""
        return sum(getattr(each, column) or 0 for each in self.scores)

    @cached_property
    def means(self) -> dict[str, Estimate]:
        """Each of `MEANS` where it is known, with an interval from resampling participants."""
        return {
            column: estimate(
                (each.participant, value)
                for each in self.scores
                if (value := getattr(each, column)) is not None
            )
            for column in MEANS
        }

    def row(self) -> dict[str, object]:
        """Its row of summary.csv, by `COLUMNS`."""
        row: dict[str, object] = {
            "condition": self.condition,
            "repetition": self.repetition or "all",
            "participants": len({each.participant for each in self.scores}),
            "trials": len(self.scores),
            "scored": self.scored,
        }
        row |= {name: self.total(name) for name in (*_TOTALS, "overrides")}
        for name, mean in self.means.items():
            row |= {f"{name}_mean": mean["value"], f"{name}_low": mean["low"]}
            row[f"{name}_high"] = mean["high"]
        return row


def groups(scores: Sequence[Score]) -> Iterator[Group]:
    """For each condition, a group for each of its repetitions in order, and then one for all."""
    for condition in dict.fromkeys(each.condition for each in scores):
        own = [each for each in scores if each.condition == condition]
        for repetition in sorted({each.repetition for each in own if each.repetition}):
            yield Group(condition, repetition, [it for it in own if it.repetition == repetition])
        yield Group(condition, None, own)
