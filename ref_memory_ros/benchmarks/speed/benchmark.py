"""The CPU time of a new table, of one more thing and of a command, beside the baseline's."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from ref_memory_ros.benchmarks.detection import count_matches
from ref_memory_ros.benchmarks.speed.baseline import PlainPipeline
from ref_memory_ros.benchmarks.speed.real_frames import loneliest, without
from ref_memory_ros.benchmarks.tables import LabelledFrame
from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Box, Frame
from ref_memory_ros.models.loader import Models
from ref_memory_ros.session import Session

_LOOKS, _LOOK_GAP_S = 4, 0.3


class Stopwatch:
    """Adds up CPU times by name."""

    def __init__(self) -> None:
        self.times_s: dict[str, list[float]] = defaultdict(list)

    def time(self, name: str, work: Callable[[], object]) -> None:
        """Do some work, and note its CPU time under `name`."""
        start_s = time.process_time()
        work()
        self.times_s[name].append(time.process_time() - start_s)


def run(
    folder: Path, tables: Sequence[LabelledFrame], commands: Sequence[str], settings: Settings
) -> dict[str, Any]:
    """Show each table to both sides, give them its share of `commands`, and compare their times.

    Ours starts each table with an empty memory and empty caches of words.

    Args:
        folder: Has the tables' pictures.
        tables: The frames. The first is also played once before the timing starts.
        commands: People's requests, each of which is given once.
        settings: Our settings. The baseline has the same device and threads.
    """
    cv2.setNumThreads(settings.threads or -1)
    models = Models(settings)
    play = partial(
        _play, folder, PlainPipeline(models.runtime), lambda: Session(None, settings, models)
    )
    play(Stopwatch(), tables[0], ["hand me the thing over there"])
    watch, shown = Stopwatch(), tqdm(tables, "Tables", disable=None)
    found = [play(watch, table, commands[at :: len(tables)]) for at, table in enumerate(shown)]
    mean_s = {name: float(np.mean(each)) for name, each in watch.times_s.items()}
    return {
        "table_speedup": mean_s["baseline_table"] / mean_s["table"],
        "command_speedup": mean_s["baseline_command"] / mean_s["command"],
        "added_thing_share": mean_s["added_thing"] / mean_s["table"],
        "added_things_found": float(np.mean(found)),
        **{f"{name}_s": each for name, each in mean_s.items()},
        "tables": len(tables),
        "things_a_table": float(np.mean([len(each.objects) for each in tables])),
        "commands": len(commands),
        "runtime": str(models.runtime),
        "threads": models.runtime.threads,
    }


def _play(
    folder: Path,
    plain: PlainPipeline,
    new_session: Callable[[], Session],
    watch: Stopwatch,
    table: LabelledFrame,
    commands: Sequence[str],
) -> bool:
    """Time one table, and tell whether the thing that was added to it was found."""
    frame, boxes = table.read(folder), [each.box for each in table.objects]
    watch.time("baseline_table", partial(plain.see, frame.rgb, boxes))
    with new_session() as session:
        conversation = Conversation(session)
        conversation.warm_up()
        watch.time("table", partial(_settle, session, frame))
        for text in commands:
            watch.time("baseline_command", partial(plain.ground, text))
            watch.time("command", partial(conversation.respond, text))
            conversation.stop()
    added = loneliest(boxes)
    with new_session() as session:
        _settle(session, without(frame, added))
        watch.time(
            "added_thing", partial(_settle, session, replace(frame, stamp_s=_LOOKS * _LOOK_GAP_S))
        )
        return _holds(session, added)


def _settle(session: Session, frame: Frame) -> None:
    for look in range(_LOOKS):
        session.observe(
            frame.rgb, frame.depth_m, frame.intrinsics, frame.stamp_s + look * _LOOK_GAP_S
        )


def _holds(session: Session, box: Box) -> bool:
    return bool(count_matches([each.box for each in session.in_view], [box]))
