"""The CPU time of a frame, ours and the baseline's in turn, and whether the boxes agree."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from ref_memory_ros.benchmarks.detection import count_matches
from ref_memory_ros.core.types import Detection, Frame
from ref_memory_ros.perception.detection_filter import pick_targets
from ref_memory_ros.session import Session

Baseline = Callable[[Frame], list[Detection]]


def run_clip(frames: Iterable[Frame], session: Session, baseline: Baseline) -> dict[str, Any]:
    """Give each frame to `baseline` and then to `session`, and compare their CPU time and boxes.

    Ours is all of `observe`, from an empty memory: depth, embeddings and identity too. People,
    furniture and doubled boxes are not counted among the baseline's, as we drop them.

    Returns:
        The milliseconds and boxes a frame on each side, and the share of the baseline's boxes that
        one of ours `matched`.
    """
    count = theirs = ours = matched = 0
    baseline_s = our_s = 0.0
    ids: set[int] = set()
    for frame in frames:
        start_s = time.process_time()
        found = baseline(frame)
        middle_s = time.process_time()
        seen = session.observe(frame.rgb, frame.depth_m, frame.intrinsics, frame.stamp_s)
        our_s += time.process_time() - middle_s
        baseline_s += middle_s - start_s
        boxes = [each.box for each in pick_targets(found, frame.rgb.shape)]
        matched += count_matches([each.box for each in seen], boxes)
        count, theirs, ours = count + 1, theirs + len(boxes), ours + len(seen)
        ids |= {each.id for each in seen}
    return {
        "frames": count,
        "baseline_ms": 1e3 * baseline_s / count,
        "our_ms": 1e3 * our_s / count,
        "speedup": baseline_s / our_s,
        "matched": matched / max(theirs, 1),
        "baseline_boxes": theirs / count,
        "our_boxes": ours / count,
        "object_ids": len(ids),
    }
