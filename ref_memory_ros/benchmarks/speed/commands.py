"""The time of a command that has not been seen before, with a small and with a large memory."""

import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ref_memory_ros.benchmarks.speed.baseline import CommandBaseline
from ref_memory_ros.benchmarks.speed.unseen_commands import KINDS, OWNERS, USES, new_commands
from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Floats, Frame
from ref_memory_ros.memory.store import Store
from ref_memory_ros.models.loader import Models
from ref_memory_ros.session import Session

LARGE_OBJECTS, EXPRESSIONS_EACH = 10_000, 10
_BASELINE_EVERY = 8  # It takes seconds, and its time does not depend on the words.


def run(frame: Frame, settings: Settings, count: int, seed: int) -> dict[str, float]:
    """Time `count` new commands about the objects in `frame`, and give the means and their ratios.

    Times are wall time in milliseconds. Ours is from the words to the reply, with the guess stored.
    """
    models = Models(settings)
    baseline, encoders = CommandBaseline(models.runtime), (models.captions(), models.sentences())
    times_s: dict[str, list[float]] = defaultdict(list)

    def timed(name: str, work: Callable[[], object]) -> None:
        start_s = time.perf_counter()
        work()
        times_s[name].append(time.perf_counter() - start_s)

    def encode(phrase: str) -> list[Floats]:
        return [encoder.embed([phrase]) for encoder in encoders]

    with tempfile.TemporaryDirectory() as scratch:
        paths = Path(scratch, "small.db"), Path(scratch, "large.db")
        write_memories(*paths, frame, settings, seed)
        with (
            Session(paths[0], settings, models) as small,
            Session(paths[1], settings, models) as large,
        ):
            for session in (large, small):
                seen = session.observe(frame.rgb, frame.depth_m, frame.intrinsics)
            talks = Conversation(small), Conversation(large)
            for talk in talks:
                talk.warm_up()
                talk.respond("I would like the thing over there", "ana")
            boxes = [each.box for each in seen]
            baseline.ground(frame.rgb, boxes[:1], "the thing over there")
            for index, (reference, text) in enumerate(new_commands(count, seed).items()):
                if index % _BASELINE_EVERY == 0:
                    timed("baseline", partial(baseline.ground, frame.rgb, boxes, text))
                turns: list[tuple[str, Callable[[], object]]] = [
                    ("ours", partial(talks[0].respond, text, "ana")),
                    ("large", partial(talks[1].respond, text, "ana")),
                    ("bare", partial(encode, reference.lower())),
                ]
                # Whoever goes first finds the processor's caches cold.
                for name, work in turns[index % 3 :] + turns[: index % 3]:
                    timed(name, work)
    described = settings.model_copy(update={"describer": "shipped"})
    with Session(None, described, models) as session:
        session.observe(frame.rgb, frame.depth_m, frame.intrinsics)
        for index, use in enumerate(USES):
            session.hear(f"I keep my {use} things in a box.", "bo")
            ask = partial(session.ground, "Is that one free?", "ana", span=(3, 11), learn=False)
            timed("described" if index else "loading", ask)
    mean_ms = {name: 1e3 * float(np.mean(each)) for name, each in times_s.items()}
    return {
        "command_speedup": mean_ms["baseline"] / mean_ms["ours"],
        "command_overhead": mean_ms["ours"] / mean_ms["bare"],
        "large_memory_slowdown": mean_ms["large"] / mean_ms["ours"],
        "objects_in_view": len(boxes),
        "baseline_command_ms": mean_ms["baseline"],
        "command_ms": mean_ms["ours"],
        "described_command_ms": mean_ms["described"],
        "text_encoders_ms": mean_ms["bare"],
        "large_memory_command_ms": mean_ms["large"],
    }


def write_memories(small: Path, large: Path, frame: Frame, settings: Settings, seed: int) -> None:
    """Write a `small` memory file of the objects in `frame`, and a `large` one with many more.

    The objects in view are taught their names. The others, up to `LARGE_OBJECTS`, are copies of one
    of them with scrambled embeddings.
    """
    with Session(small, settings, Models(settings)) as session:
        seen = session.observe(frame.rgb, frame.depth_m, frame.intrinsics)
        for row, each in enumerate(seen):
            for column, owner in enumerate(OWNERS[:EXPRESSIONS_EACH]):
                use, kind = USES[(row + column) % len(USES)], KINDS[row % len(KINDS)]
                session.name(each.id, f"my {use} {kind}", owner)
    shutil.copy(small, large)
    random = np.random.default_rng(seed)

    def scrambled(embeddings: Mapping[str, Floats]) -> dict[str, Floats]:
        return {
            name: np.roll(each, random.integers(1, len(each))) for name, each in embeddings.items()
        }

    with closing(Store(large)) as store, store.transaction():
        view = store.views()[0]
        sighting, thumbnail = store.sightings()[view.object_id], store.thumbnail_jpeg(view.id)
        said = store.expressions(view.object_id)
        for _ in range(LARGE_OBJECTS - len(seen)):
            object_id = store.add_object(sighting)
            store.add_view(
                replace(view, object_id=object_id, embeddings=scrambled(view.embeddings), id=0),
                thumbnail,
            )
            for name in said:
                text = f"{name.text} {object_id}"
                store.add_expression(replace(name, object_id=object_id, text=text, id=0))
