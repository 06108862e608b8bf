"""Scores how well objects keep their IDs through what happens on a simulated table."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from supervision import box_iou_batch

from ref_memory_ros.benchmarks.detection import MIN_IOU
from ref_memory_ros.benchmarks.identity.table_events import ON_TABLE, EventFrame, TableEvents
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Box, SeenObject, Track, TrackedFrame
from ref_memory_ros.perception.pipeline import Perceiver
from ref_memory_ros.session import Session
from ref_memory_ros.sim.generated import generate_items, twin_of
from ref_memory_ros.sim.items import Item

_ITEMS, _LOOK_ALIKES = 12, 3
_EPISODE = {
    "arrival": _ITEMS - ON_TABLE,
    "occlusion": 4,
    "leave_and_return": 2,
    "long_absence": 4,
    "move_while_hidden": 6,
    "swap_while_hidden": 2,
    "turn": 6,
    "pick": 2,
    "light": 2,
    "camera": 2,
    "restart_perception": 1,
    "restart_grounding": 1,
}
_TWIN_EPISODE = (
    *("light", "move_while_hidden", "shuffle_while_hidden", "camera"),
    *("restart_grounding", "occlusion", "restart_perception"),
)
_EVENTS_PER_TWIN_EPISODE = 50
_NAME = "my lucky one"


@dataclass(frozen=True, eq=False)
class PerceivedFrame:
    """What perception made of an `EventFrame`, beside the truth.

    Attributes:
        tracked: Perception's tracks.
        boxes: The true box of each visible item, by name, in pixels.
        event: The event that this frame ends. It is empty while the event is still going on.
        subjects: The names of the items that the event was about.
    """

    tracked: TrackedFrame
    boxes: Mapping[str, Box]
    event: str
    subjects: Sequence[str]


Episode = tuple[Sequence[str], Iterable[PerceivedFrame]]
"""The names of its twins, if it has any, and what happens in it."""


class Tally:
    """Counts what became of the IDs of the items that events were about.

    Attributes:
        counts: By event, how many were `kept`, `wrong`, `new_id`, `unseen` or `uncertain`, and
            `all` of them.
    """

    def __init__(self) -> None:
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._last: dict[str, int] = {}
        self._owners: dict[int, str] = {}

    def start_episode(self) -> None:
        """Forget which item has which ID, and keep the counts."""
        self._last, self._owners = {}, {}

    def add(self, perceived: PerceivedFrame, found: Mapping[str, SeenObject | Track]) -> None:
        """Count the outcome for each subject of the frame's event.

        `found` has the object or track that covers each item, by the item's name. An ID belongs to
        the first item that had it.
        """
        for name in perceived.subjects:
            thing = found.get(name)
            if thing is None:
                outcome = "unseen"
            elif self._owners.get(thing.id, name) != name:
                outcome = "wrong"
            else:
                outcome = "kept" if self._last.get(name) == thing.id else "new_id"
            row = self.counts[perceived.event if name in self._last else _first_event(perceived)]
            row.update([outcome, "all"])
            row["uncertain"] += isinstance(thing, SeenObject) and thing.uncertain
        for name, thing in found.items():
            self._last[name] = thing.id
            self._owners.setdefault(thing.id, name)

    def figures(self) -> dict[str, Any]:
        """The share of each outcome among reappearances, and of arrivals that took a known ID."""
        again = {key: row for key, row in self.counts.items() if key not in ("start", "arrival")}
        total, arrivals = sum(again.values(), Counter[str]()), self.counts["arrival"]
        return {
            "reappearances": total["all"],
            **{
                f"{key}_rate": total[key] / max(total["all"], 1)
                for key in ("kept", "wrong", "new_id", "unseen", "uncertain")
            },
            "arrivals": arrivals["all"],
            "new_taken_rate": arrivals["wrong"] / max(arrivals["all"], 1),
            "by_event": {key: dict(+row) for key, row in sorted(again.items())},
        }


def _first_event(perceived: PerceivedFrame) -> str:
    return "start" if perceived.event == "start" else "arrival"


def episodes(
    seed: int, events: int, scans: Sequence[Item], settings: Settings, models: ModelSet
) -> Iterator[Episode]:
    """Yield episodes at new tables, and then some with twins. Use each up before the next.

    Args:
        seed: Seeds the objects, their places and the order of events.
        events: At least this many happen before the twins. Each 50 bring one episode with twins.
        scans: The items to draw from. If there are none, items are generated.
        settings: Perception's settings.
        models: Perception's models.

    Raises:
        InputError: There are too few scans, or they do not fit on the table together.
    """
    if scans and len(scans) < ON_TABLE:
        raise InputError(f"There are {len(scans)} objects; the benchmark needs {ON_TABLE}.")
    random, happened = np.random.default_rng(seed), Counter[bool]()

    def table(count: int, look_alikes: int, twins: bool) -> tuple[TableEvents, list[Item]]:
        for _ in range(20):
            number = int(random.integers(2**31))
            pool = scans or generate_items(number, count, look_alikes)
            items = [pool[index] for index in random.permutation(len(pool))[:count]]
            items = [twin_of(items[0]), *items] if twins else items
            try:
                return TableEvents(items, number), items
            except InputError:
                continue
        raise InputError(f"No {ON_TABLE} of these objects fit on the table together.")

    def perceive(steps: Iterable[EventFrame]) -> Iterator[PerceivedFrame]:
        perceiver = None
        for step in steps:
            if perceiver is None or step.event == "restart_perception":
                perceiver = Perceiver(settings, models)
            happened[step.event not in ("", "start", "arrival")] += 1
            yield PerceivedFrame(
                perceiver.perceive(step.frame), step.boxes, step.event, step.subjects
            )

    while happened[True] < events:
        order = random.permutation(list(Counter(_EPISODE).elements())).tolist()
        yield (), perceive(table(_ITEMS, _LOOK_ALIKES, twins=False)[0].play(order))
    for _ in range(-(-events // _EVENTS_PER_TWIN_EPISODE)):
        made, items = table(2, 0, twins=True)
        yield [item.name for item in items[:2]], perceive(made.play(_TWIN_EPISODE))


def score(played: Iterable[Episode], settings: Settings, models: ModelSet) -> dict[str, Any]:
    """Show each episode to a new memory, and give the rates at which IDs were kept or confused.

    The same rates for the tracker's own IDs are under `tracker_alone`. The episodes with twins are
    counted apart, under `twins`.
    """
    memory, tracker, twin_counts, events = Tally(), Tally(), Counter[str](), 0
    for twins, frames in played:
        memory.start_episode()
        tracker.start_episode()
        twin_ids: dict[str, int] = {}
        for session, perceived in _shown_to_memory(frames, settings, models):
            found = _match(perceived.boxes, session.in_view)
            if twins:
                twin_counts += _score_twins(session, perceived, twins, twin_ids)
                continue
            events += perceived.event not in ("start", "arrival")
            memory.add(perceived, found)
            tracker.add(perceived, _match(perceived.boxes, perceived.tracked.tracks))
    alone = tracker.figures()
    outcomes = ("reappearances", "kept", "uncertain", "wrong", "lost", "asked", "settled")
    return {
        "events": events,
        **memory.figures(),
        "tracker_alone": {key: alone[key] for key in ("kept_rate", "wrong_rate", "new_taken_rate")},
        "twins": {key: twin_counts[key] for key in outcomes},
    }


def _shown_to_memory(
    frames: Iterable[PerceivedFrame], settings: Settings, models: ModelSet
) -> Iterator[tuple[Session, PerceivedFrame]]:
    """Show each frame to a memory on disk, and yield those that end an event."""
    now_s = 0.0
    with tempfile.TemporaryDirectory() as folder:
        start = partial(Session, Path(folder, "memory.db"), settings, models, clock=lambda: now_s)
        session = start()
        try:
            for perceived in frames:
                now_s = perceived.tracked.stamp_s
                if perceived.event == "restart_grounding":
                    session.close()
                    session = start()
                session.see(perceived.tracked)
                if perceived.event:
                    yield session, perceived
        finally:
            session.close()


def _match(boxes: Mapping[str, Box], things: Sequence[Any]) -> dict[str, Any]:
    """The thing that covers each item, one to one."""
    names = list(boxes)
    fits = box_iou_batch(np.array([*boxes.values()]), np.array([each.box for each in things]))
    pairs = zip(*linear_sum_assignment(fits, maximize=True), strict=True)
    return {names[row]: things[column] for row, column in pairs if fits[row, column] >= MIN_IOU}


def _score_twins(
    session: Session, perceived: PerceivedFrame, twins: Sequence[str], ids: dict[str, int]
) -> Counter[str]:
    """One twin is named. Whenever the robot is unsure, a person asks for it and answers."""
    counts, found = Counter[str](), _match(perceived.boxes, session.in_view)
    if not ids:
        if all(name in found for name in twins):
            ids |= {name: found[name].id for name in twins}
            session.correct(session.ground(_NAME, learn=False).id, ids[twins[0]])
        return counts
    for name in set(twins) & set(perceived.subjects):
        thing = found.get(name)
        if thing is None or thing.id not in ids.values():
            outcome = "lost"
        else:
            outcome = (
                "uncertain" if thing.uncertain else "kept" if thing.id == ids[name] else "wrong"
            )
        counts.update([outcome, "reappearances"])
    if (named := found.get(twins[0])) and named.uncertain:
        answer = session.ground(_NAME, learn=False)
        counts["asked"] += answer.status == "ambiguous"
        session.correct(answer.id, named.id)
        after = _match(perceived.boxes, session.in_view)[twins[0]]
        counts["settled"] += after.id == ids[twins[0]] and not after.uncertain
    return counts
