"""All that the console has last heard from the robot."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict

import numpy as np

from ref_memory_ros.console.dialogue import Dialogue
from ref_memory_ros.console.liveness import Liveness
from ref_memory_ros.console.records import Situation
from ref_memory_ros.console.robot import Json

_NO_SITUATION = asdict(Situation())


class ConsoleState:
    """One thread tells it the news, and another may read it.

    Args:
        stale_after_s: An older picture is marked as old.
        clock: Gives the time in seconds.

    Attributes:
        dialogue: The recent lines.
        liveness: Which nodes still report.
        picture_jpeg: The newest camera picture, or no bytes before the first.
        size: The width and height, in pixels, of the picture that the boxes are in.
    """

    def __init__(self, stale_after_s: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._stale_after_s = stale_after_s
        self.dialogue, self.liveness = Dialogue(clock), Liveness(clock)
        self.picture_jpeg, self.size = b"", (1, 1)
        self._frames, self._arm, self._epoch = 0, "", ""
        self._objects: list[Json] = []
        self._situation = _NO_SITUATION

    def note_picture(self, jpeg: bytes) -> None:
        """A camera picture has come."""
        self.picture_jpeg = jpeg
        self._frames += 1
        self.liveness.note_picture()

    def note_objects(
        self, objects: Sequence[tuple[int, Sequence[float], bool]], size: tuple[int, int]
    ) -> None:
        """These are in view: each one's ID, its box in pixels, and whether it is uncertain."""
        self.size = max(size[0], 1), max(size[1], 1)
        self._objects = [
            {
                "id": object_id,
                "box": np.nan_to_num(np.divide(box, self.size * 2)).clip(0, 1).tolist(),
                "uncertain": is_uncertain,
            }
            for object_id, box, is_uncertain in sorted(objects, key=lambda each: each[0])
        ]

    def note_situation(self, situation: Json) -> None:
        """The grounding node has told how things stand, in the fields of `Situation`."""
        if self._epoch and situation["epoch"] not in ("", self._epoch):
            self.dialogue.clear()
            self.dialogue.note("The robot has started afresh, so the earlier lines are gone.")
        self._situation, self._epoch = situation, situation["epoch"] or self._epoch

    def note_arm(self, status: str) -> None:
        """The arm has begun this stage, or is `holding` or `idle`."""
        self._arm = status

    def note_report(self, node: str, fault: str) -> None:
        """A node has reported. What it told before a silence is not believed any more."""
        if self.liveness.is_gone(node) and node == "pick":
            self._arm = ""
        if self.liveness.is_gone(node) and node == "grounding":
            self._objects, self._situation = [], _NO_SITUATION
        self.liveness.note_report(node, fault)

    @property
    def situation(self) -> Json:
        """How things stand. It is empty while the grounding node is gone."""
        return _NO_SITUATION if self.liveness.is_gone("grounding") else self._situation

    @property
    def old_picture_s(self) -> float | None:
        """The age of the picture if it is too old to act on, and otherwise None."""
        age_s = self.liveness.picture_age_s
        return age_s if age_s is not None and age_s > self._stale_after_s else None

    def called(self, object_id: int) -> str:
        """The words for an object in a line of the dialogue: its title and its ID."""
        for title in self.situation["titles"]:
            if title["object_id"] == object_id:
                return f"{'' if title['is_name'] else 'the '}{title['text']} (object {object_id})"
        return f"object {object_id}"

    def as_json(self) -> Json:
        """What the page shows. Each object's box is in shares of the picture, from 0 to 1."""
        liveness = self.liveness
        if is_gone := liveness.is_gone("grounding"):
            self.dialogue.give_up()
        has_arm = liveness.is_alive("pick")
        return {
            "now_s": time.time(),
            "frames": self._frames,
            "objects": [] if is_gone else self._objects,
            "situation": self.situation,
            "dialogue": self.dialogue.lines(),
            "waiting_s": self.dialogue.waiting_s,
            "has_arm": has_arm,
            "arm": self._arm if has_arm else "",
            "old_picture_s": self.old_picture_s,
            "warnings": liveness.warnings(),
        }
