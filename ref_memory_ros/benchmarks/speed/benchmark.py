"""Runs each part of the speed benchmark, and gathers the figures."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import torch
from tqdm import tqdm

from ref_memory_ros.benchmarks.speed import clips, commands
from ref_memory_ros.benchmarks.speed.baseline import DetrBaseline, YoloBaseline
from ref_memory_ros.benchmarks.speed.frames import Baseline, run_clip
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Frame
from ref_memory_ros.io.recordings import read_recording
from ref_memory_ros.models.loader import Models
from ref_memory_ros.session import Session

LEAST_MATCHED = 0.95
_COMMANDS = 48


def videos_in(folder: Path) -> list[Path]:
    """The video files in `folder`, sorted by name. Raises InputError if there are none."""
    suffixes = (".avi", ".mkv", ".mov", ".mp4", ".webm")
    if not (videos := sorted(p for p in folder.glob("[!.]*") if p.suffix.lower() in suffixes)):
        raise InputError(f"{folder} is no folder of videos ({', '.join(suffixes)}).")
    return videos


def run(
    videos: list[Path], weights: Path, settings: Settings, seed: int, frames: int
) -> dict[str, Any]:
    """Time commands and frames, ours and the baselines', and give the speed-ups.

    Args:
        videos: Real clips, on which both sides use DETR. There must be one or more.
        weights: Those of a YOLO that knows `clips.items(seed)`, for the simulated clips.
        settings: Our settings. The detector and the segmenter are overridden.
        seed: Seeds the simulated clips and the commands.
        frames: The most frames of each clip.
    """
    cv2.setNumThreads(settings.threads or -1)
    runtime = Models(settings).runtime
    # The baselines only detect and track, so ours finds things with the same detector alone.
    settings = settings.model_copy(update={"segmenter": "none"})
    with_yolo = settings.model_copy(update={"detector": "yolo", "detector_weights": str(weights)})
    with_detr = settings.model_copy(update={"detector": "detr", "detector_weights": ""})
    first = next(clips.clip(clips.moving_camera, seed, 1))
    figures: dict[str, Any] = commands.run(first, with_yolo, _COMMANDS, seed)
    rows = [
        _row(
            script.__name__,
            clips.clip(script, seed, frames),
            with_yolo,
            YoloBaseline(runtime, weights).track,
        )
        for script in clips.SCRIPTS
    ]
    for video in videos:
        shots = itertools.islice(read_recording(video), frames)
        baseline = DetrBaseline(runtime).track
        rows.append(_row(video.name, (shot.frame for shot in shots), with_detr, baseline))
    speedups = {f"frame_speedup_{name}": _speedup(rows, name) for name in ("yolo", "detr")}
    matched = min(row["matched"] for row in rows)
    return {
        "frame_speedup": min(speedups.values()),
        **figures,
        **speedups,
        "least_boxes_matched": matched,
        "enough_boxes_matched": matched >= LEAST_MATCHED,
        "runtime": str(runtime),
        "threads": runtime.threads,
        "clips": rows,
    }


def _row(
    name: str, frames: Iterable[Frame], settings: Settings, baseline: Baseline
) -> dict[str, Any]:
    frames = iter(frames)
    first = next(frames)
    # Neither side pays for loading, or for its first pass at this size.
    with Session(None, settings, Models(settings)) as session:
        run_clip([first], session, baseline)
    torch.set_num_threads(Models(settings).runtime.threads)  # Ultralytics has set its own.
    with Session(None, settings, Models(settings)) as session:
        shown = tqdm(itertools.chain([first], frames), name, unit=" frames", disable=None)
        return {"clip": name, "detector": settings.detector, **run_clip(shown, session, baseline)}


def _speedup(rows: list[dict[str, Any]], detector: str) -> float:
    """Over all frames of that detector's clips."""
    own = [row for row in rows if row["detector"] == detector]
    baseline_ms, our_ms = (
        sum(row[key] * row["frames"] for row in own) for key in ("baseline_ms", "our_ms")
    )
    return float(baseline_ms / our_ms)
