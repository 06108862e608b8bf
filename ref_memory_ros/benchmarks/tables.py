"""Scores finding, describing and knowing things again on labelled frames of real tables."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ref_memory_ros.benchmarks.detection import MIN_IOU, count_matches
from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.types import Box, Frame
from ref_memory_ros.grounding.types import Answer
from ref_memory_ros.io.json_lines import read_json_lines
from ref_memory_ros.io.rgbd_files import RgbdLine
from ref_memory_ros.session import Session

_LOOKS, _LOOK_GAP_S, _FRAME_GAP_S = 4, 0.3, 100.0
_ABSENT_REQUESTS = 3
_SYLLABLES = [start + end for start in "bdfgklmnprstvz" for end in ("a", "e", "i", "o", "u")]


class LabelledThing(BaseModel):
    """A labelled thing in one frame.

    Attributes:
        name: Identifies the thing across frames.
        category: The noun by which it is asked for.
        colour: The word that is added when the frame has others of its category.
        box: Where it is in the frame, in pixels.
        one_of_a_kind: False if it has a twin, in which case it is taught no name.
    """

    name: str
    category: str
    colour: str
    box: Box
    one_of_a_kind: bool


class LabelledFrame(RgbdLine):
    """A line of frames.jsonl: the files of one RGB-D frame, and the things in it."""

    objects: list[LabelledThing]


def read_tables(folder: Path) -> list[LabelledFrame]:
    """Read `folder`/frames.jsonl. Raises InputError if it is missing, empty or malformed."""
    return read_json_lines(folder / "frames.jsonl", LabelledFrame)


class Visit:
    """Shows the tables in turn to one empty session, and asks for their things as a user would.

    The labels reach the session only as a user's requests and corrections.

    Args:
        tables: All the frames. Their categories supply the requests for what is absent.
        seed: Seeds those requests, and the names that are taught.

    Attributes:
        now_s: The simulated time, which the session's clock must return.
    """

    def __init__(self, tables: Sequence[LabelledFrame], seed: int) -> None:
        self.now_s = 0.0
        self._kinds = {thing.category for table in tables for thing in table.objects}
        self._rng = random.Random(seed)
        self._names: dict[str, str] = {}
        self._counts = Counter[str]()
        self._looking_s = 0.0

    def play(
        self,
        session: Session,
        tables: Iterable[tuple[LabelledFrame, Frame]],
        on_table: Callable[[LabelledFrame, Frame], None] = lambda *_: None,
    ) -> dict[str, Any]:
        """Observe each frame, ask for things by description and by name, and give the figures.

        Args:
            session: An empty session whose clock returns `now_s`.
            tables: Each frame's labels, with the frame itself.
            on_table: Called once each frame has been observed, before anything is asked.
        """
        for number, (table, frame) in enumerate(tables):
            start_s = time.process_time()
            for look in range(_LOOKS):
                self.now_s = number * _FRAME_GAP_S + look * _LOOK_GAP_S
                seen = session.observe(frame.rgb, frame.depth_m, frame.intrinsics, self.now_s)
            self._looking_s += time.process_time() - start_s
            on_table(table, frame)
            boxes = [each.box for each in seen]
            matched = count_matches(boxes, [each.box for each in table.objects])
            self._counts.update(
                frames=1, found=len(boxes), labelled=len(table.objects), matched=matched
            )
            self._describe(session, table.objects)
            self._call_by_name(session, table.objects)
        return self._figures()

    def _describe(self, session: Session, things: Sequence[LabelledThing]) -> None:
        for thing in things:
            colours = [each.colour for each in things if each.category == thing.category]
            if colours.count(thing.colour) == 1:
                words = thing.category if len(colours) == 1 else f"{thing.colour} {thing.category}"
                self._ask(session, "described", f"the {words}", thing)
        for kind, count in Counter(each.category for each in things).items():
            if count > 1:
                acts = session.ground(f"the {kind}", learn=False).status == "grounded"
                self._counts.update(vague=1, vague_acted=acts)
        for kind in self._some(self._kinds - {each.category for each in things}):
            self._ask(session, "described_absent", f"the {kind}", None)

    def _call_by_name(self, session: Session, things: Sequence[LabelledThing]) -> None:
        for name in self._some(self._names.keys() - {each.name for each in things}):
            self._ask(session, "named_absent", self._names[name], None)
        for thing in (each for each in things if each.one_of_a_kind):
            if thing.name in self._names:
                answer, is_right = self._ask(session, "named", self._names[thing.name], thing)
                if not is_right and (meant_id := _id_of(thing, session)):
                    session.correct(answer.id, meant_id)
            elif meant_id := _id_of(thing, session):
                name = self._names[thing.name] = f"my {''.join(self._rng.sample(_SYLLABLES, 3))}"
                session.correct(session.ground(name, learn=False).id, meant_id)

    def _ask(
        self, session: Session, kind: str, text: str, thing: LabelledThing | None
    ) -> tuple[Answer, bool]:
        answer = session.ground(text, learn=False)
        outcome = "refused" if answer.status == "not_found" else "asked"
        if answer.status != "not_found":
            box = next(each.box for each in session.in_view if each.id == answer.ranking[0][0])
            fits = thing is not None and iou(box, thing.box) >= MIN_IOU
            self._counts[f"{kind}_offered"] += fits
            if answer.status == "grounded":
                is_near = thing is not None and _holds_middle(thing.box, box)
                outcome = "right" if fits else "neither" if is_near else "wrong"
        self._counts.update([kind, f"{kind}_{outcome}"])
        return answer, outcome == "right"

    def _some(self, choices: Iterable[str]) -> list[str]:
        ordered = sorted(choices)
        return self._rng.sample(ordered, min(_ABSENT_REQUESTS, len(ordered)))

    def _figures(self) -> dict[str, Any]:
        counts = self._counts
        figures: dict[str, Any] = {
            "f1": 2 * counts["matched"] / max(counts["found"] + counts["labelled"], 1),
            "precision": counts["matched"] / max(counts["found"], 1),
            "recall": counts["matched"] / max(counts["labelled"], 1),
            "offered_right": counts["named_offered"] / max(counts["named"], 1),
            "vague_acted": counts["vague_acted"] / max(counts["vague"], 1),
        }
        for kind in ("described", "described_absent", "named", "named_absent"):
            for outcome in ("right", "wrong", "asked", "refused")[kind.endswith("absent") :]:
                figures[f"{kind}_{outcome}"] = counts[f"{kind}_{outcome}"] / max(counts[kind], 1)
            figures[f"{kind}_requests"] = counts[kind]
        figures["cpu_s_a_table"] = self._looking_s / max(counts["frames"], 1)
        return figures | {"frames": counts["frames"], "labelled": counts["labelled"]}


def _id_of(thing: LabelledThing, session: Session) -> int | None:
    """The object that a user would click."""
    overlap, object_id = max(
        ((iou(each.box, thing.box), each.id) for each in session.in_view), default=(0.0, 0)
    )
    return object_id if overlap >= MIN_IOU else None


def _holds_middle(box: Box, other: Box) -> bool:
    x, y = (other[0] + other[2]) / 2, (other[1] + other[3]) / 2
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]
