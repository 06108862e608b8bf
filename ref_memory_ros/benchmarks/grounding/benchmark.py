"""The grounding benchmark's figures. Shares are from 0 to 1; each is an `Estimate`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ref_memory_ros.benchmarks.common.confidence_intervals import (
    Estimate,
    by_history,
    calibration_error,
    estimate,
)
from ref_memory_ros.benchmarks.grounding.conditions import Conditions
from ref_memory_ros.benchmarks.grounding.cross_validation import Method, fixed
from ref_memory_ros.benchmarks.grounding.dataset import Playable
from ref_memory_ros.benchmarks.grounding.player import HALF_CORRECTING, SILENT, Outcome
from ref_memory_ros.benchmarks.grounding.vision_baseline import VisionRanker
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.grounding.text_embeddings import TextVectors

Figures = dict[str, Any]
ACROSS_USERS = (
    "The history is one other episode with the same objects, taught in full; the episode's own "
    "turns are never stored. Not applicable without named speakers and such an episode."
)
CURVE = ("0", "1", "2", "3", "4", "5+")


class GroundingBenchmark:
    """Scores grounding methods on sets of episodes.

    Args:
        sets: The episodes to score, as `read_playable` gives them.
        models: The encoders.
        seed: Seeds the shuffles, the simulated users and the bootstrap.
        settings: The sessions' settings. None gives the defaults.
    """

    def __init__(
        self,
        sets: Sequence[Playable],
        models: ModelSet,
        seed: int,
        settings: Settings | None = None,
    ) -> None:
        self._sets, self._models, self._seed = sets, models, seed
        self._settings = settings

    def run(self, methods: Mapping[str, Method], in_depth: Iterable[str] = ()) -> Figures:
        """Measure each method as in Roy et al.'s Table 2, and give figures for `grounding_tables`.

        Args:
            methods: The methods, by name.
            in_depth: The names of those that are also played under all the other conditions.
        """
        return {
            "seed": self._seed,
            "across_users": ACROSS_USERS,
            "sets": {each.name: _describe(each) for each in self._sets},
            "methods": {
                name: self._measure(method, name in in_depth) for name, method in methods.items()
            },
        }

    def run_untaught(self, methods: Mapping[str, Method]) -> Figures:
        """Measure each method only with nothing taught, and give figures for `untaught_tables`."""
        return {
            "seed": self._seed,
            "sets": {each.name: _describe(each) for each in self._sets},
            "methods": {
                name: {
                    "fitting": method.fitting,
                    "sets": {
                        each.name: {"nothing_taught": self._nothing_taught(each, method)}
                        for each in self._sets
                    },
                }
                for name, method in methods.items()
            },
        }

    def _conditions(self, data: Playable, method: Method) -> Conditions:
        return Conditions(data, method, self._models, self._seed, settings=self._settings)

    def _nothing_taught(self, data: Playable, method: Method) -> Figures:
        outcomes = list(self._conditions(data, method).nothing_taught())
        return {"top1": self._top1(outcomes), **self._acting(outcomes)}

    def _measure(self, method: Method, in_depth: bool) -> Figures:
        figures: Figures = {"fitting": method.fitting, "sets": {}}
        vision = fixed(VisionRanker(TextVectors(self._models.captions())), "")
        firsts: list[tuple[Outcome, Outcome]] = []
        for each in self._sets:
            conditions = self._conditions(each, method)
            taught = list(conditions.in_order())
            figures["sets"][each.name] = self._accuracy(taught, list(conditions.across_users()))
            if in_depth:
                seen = list(self._conditions(each, vision).in_order())
                own = [pair for pair in zip(taught, seen, strict=True) if _is_first(pair[0])]
                firsts += own
                figures["sets"][each.name] |= {
                    "first_mentions": self._against_vision(own),
                    "nothing_taught": self._nothing_taught(each, method),
                    **self._behaviour(conditions, taught, seen),
                }
        if in_depth:
            figures["pooled"] = {"first_mentions": self._against_vision(firsts)}
        return figures

    def _accuracy(self, taught: Sequence[Outcome], across: Sequence[Outcome]) -> Figures:
        rows = ((each.group, each.past_expressions, each.is_right) for each in taught)
        last = len(CURVE) - 1
        return {
            "same_user": by_history(rows, self._seed),
            "across_users": self._top1(across) if across else None,
            "curve": {
                label: self._top1(o for o in taught if min(o.past_expressions, last) == past)
                for past, label in enumerate(CURVE)
            },
        }

    def _behaviour(
        self, conditions: Conditions, taught: Sequence[Outcome], seen: Sequence[Outcome]
    ) -> Figures:
        shuffled, twice = conditions.shuffled(), conditions.said_twice()
        # Each group has the same turns in both runs, so the mean of these is the paired change.
        change = [(o.group, 2.0 * o.is_right) for o in shuffled]
        change += [(o.group, -2.0 * o.is_right) for o in taught]
        figures = {
            **self._acting(taught),
            "calibration_error": calibration_error(
                [each.answer.ranking[0][1] for each in taught], [each.is_right for each in taught]
            ),
            "shuffled": {
                "top1": self._top1(shuffled),
                "change": {**estimate(change, self._seed), "count": len(taught)},
            },
            "said_twice": {
                "same_object": self._agreement(twice, lambda o: o.answer.ranking[0][0]),
                "same_action": self._agreement(twice, lambda o: o.answer.object_id),
            },
            "absent_not_acted_on": {
                "before_history": self._refusals(conditions.absent(taught=False)),
                "after_history": self._refusals(conditions.absent(taught=True)),
            },
        }
        for name, user in (("no_corrections", SILENT), ("half_corrected", HALF_CORRECTING)):
            outcomes = list(conditions.in_order(user))
            pairs = list(zip(outcomes, seen, strict=True))
            figures[name] = self._against_vision(pairs) | self._acting(outcomes)
        return figures

    def _top1(self, outcomes: Iterable[Outcome]) -> Estimate:
        return estimate(((each.group, each.is_right) for each in outcomes), self._seed)

    def _acting(self, outcomes: Sequence[Outcome]) -> Figures:
        return {
            "right_when_acting": self._top1(each for each in outcomes if each.acted),
            "acted_on": estimate(((each.group, each.acted) for each in outcomes), self._seed),
        }

    def _against_vision(self, pairs: Sequence[tuple[Outcome, Outcome]]) -> Figures:
        gains = ((own.group, own.is_right - seen.is_right) for own, seen in pairs)
        return {
            "top1": self._top1(own for own, _ in pairs),
            "vision": self._top1(seen for _, seen in pairs),
            "difference": estimate(gains, self._seed),
        }

    def _agreement(
        self, pairs: Sequence[tuple[Outcome, Outcome]], of: Callable[[Outcome], int | None]
    ) -> Estimate:
        return estimate(((one.group, of(one) == of(two)) for one, two in pairs), self._seed)

    def _refusals(self, sources: dict[str, list[Outcome]]) -> Figures:
        together = [outcome for outcomes in sources.values() for outcome in outcomes]
        return {
            name: estimate(((each.group, not each.acted) for each in outcomes), self._seed)
            for name, outcomes in (sources | {"together": together}).items()
        }


def _is_first(outcome: Outcome) -> bool:
    return outcome.past_expressions == 0


def _describe(data: Playable) -> Figures:
    turns = [turn for episode in data.episodes for turn in episode.turns]
    return {
        "episodes": len(data.episodes),
        "groups": len({episode.group for episode in data.episodes}),
        "scored_turns": sum(turn.target is not None for turn in turns),
        "turns_without_target": sum(turn.target is None for turn in turns),
        "skipped_episodes": data.skipped,
    }
