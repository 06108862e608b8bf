"""What a competent user writes today: eager PyTorch in float32, with the libraries' own calls."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from transformers import AutoModel, AutoProcessor

from ref_memory_ros.core.pictures import window
from ref_memory_ros.core.types import Box, Detection, Frame, Picture
from ref_memory_ros.models.detectors import detr
from ref_memory_ros.models.detectors.hub_detector import HubDetector
from ref_memory_ros.models.encoders import siglip
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub, hub_file, loading

_TRACKED_SCORE = 0.1  # What `YOLO.track` passes on to its tracker.
_REMEDY = "Install the 'yolo' extra."


def download_processors() -> None:
    """Fetch the files that the libraries' own pre-processing needs, and ours does not."""
    hub_file(detr.NAME, "preprocessor_config.json")
    for file in ("preprocessor_config.json", "tokenizer_config.json", "special_tokens_map.json"):
        hub_file(siglip.NAME, file)


class YoloBaseline:
    """Ultralytics' own detection and tracking, with these `weights`, on the runtime's device.

    Raises:
        ModelError: Ultralytics is not installed.
    """

    def __init__(self, runtime: Runtime, weights: Path) -> None:
        with loading("the YOLO baseline", _REMEDY):
            import ultralytics

        self._model, self._device = ultralytics.YOLO(weights), runtime.device

    def track(self, frame: Frame) -> list[Detection]:
        """The tracked boxes in the next frame of a clip."""
        (found,) = self._model.track(_bgr(frame), persist=True, device=self._device, verbose=False)
        return _tracked(found.boxes.data.tolist() if found.boxes.is_track else [], found.names)


class DetrBaseline:
    """DETR through Transformers in float32, followed by Ultralytics' tracker.

    It gets the same reduced picture as ours, at a third of the cost of its default.

    Raises:
        ModelError: DETR or Ultralytics cannot be loaded.
    """

    def __init__(self, runtime: Runtime) -> None:
        size = {"shortest_edge": detr.SHORT_SIDE, "longest_edge": detr.LONG_SIDE}
        self._detector = HubDetector(replace(runtime, dtype=torch.float32), detr.NAME, size=size)
        self._tracker = UltralyticsTracker()

    def track(self, frame: Frame) -> list[Detection]:
        """The tracked boxes in the next frame of a clip."""
        return self._tracker.update(frame, self._detector.detect(frame.rgb, _TRACKED_SCORE))


class UltralyticsTracker:
    """The tracker that `YOLO.track` uses, with its default settings.

    Raises:
        ModelError: Ultralytics is not installed.
    """

    def __init__(self) -> None:
        with loading("the baseline's tracker", _REMEDY):
            from ultralytics.trackers.track import TRACKER_MAP
            from ultralytics.utils import DEFAULT_CFG, YAML, IterableSimpleNamespace, checks

        options = IterableSimpleNamespace(**YAML.load(checks.check_yaml(DEFAULT_CFG.tracker)))
        self._tracker = TRACKER_MAP[options.tracker_type](args=options)
        self._classes: dict[str, int] = {}

    def update(self, frame: Frame, found: Sequence[Detection]) -> list[Detection]:
        """Take the next frame with what was `found` in it, and give the boxes that are tracked."""
        from ultralytics.engine.results import Boxes

        rows = [
            (*each.box, each.score, self._classes.setdefault(each.label, len(self._classes)))
            for each in found
        ]
        boxes = Boxes(np.array(rows, np.float32).reshape(-1, 6), frame.rgb.shape[:2])
        return _tracked(self._tracker.update(boxes, _bgr(frame)).tolist(), list(self._classes))


def _bgr(frame: Frame) -> cv2.typing.MatLike:
    return cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2BGR)


def _tracked(rows: Sequence[Sequence[float]], names: Any) -> list[Detection]:
    return [
        Detection((x1, y1, x2, y2), names[int(label)], score)
        for x1, y1, x2, y2, _, score, label, *_ in rows
    ]


class CommandBaseline:
    """Grounds a command with SigLIP2 through Transformers, and caches nothing between commands."""

    def __init__(self, runtime: Runtime) -> None:
        download_processors()
        self._device = runtime.device
        self._processor: Any = from_hub(AutoProcessor.from_pretrained, siglip.NAME)
        self._model = from_hub(AutoModel.from_pretrained, siglip.NAME).to(runtime.device)

    def ground(self, rgb: Picture, boxes: Sequence[Box], text: str) -> int:
        """The index of the best box, from one batched pass over the crops and the text."""
        batch = self._processor(
            text=[text.lower()],
            images=[rgb[window(box)] for box in boxes],
            padding="max_length",
            max_length=siglip.TRAINED_LENGTH,
            return_tensors="pt",
        )
        with torch.inference_mode():
            return int(self._model(**batch.to(self._device)).logits_per_text.argmax())
