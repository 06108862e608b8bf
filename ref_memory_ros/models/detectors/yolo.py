"""YOLO through Ultralytics, which is AGPL-3.0 and so an optional install."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.types import Detection, Mask, Picture
from ref_memory_ros.models.engines.network import load_network
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import loading

COCO_URL = "https://github.com/ultralytics/assets/releases/download/v8.3.0/yolo11n.pt"
REMEDY = "Set detector_weights to a YOLO weights file, or detector to 'detr'."
_SAME_THING_IOU = 0.7  # Ultralytics' own.


class Yolo:
    """A `Detector` that also gives masks, if its weights are those of a segmentation model.

    Args:
        runtime: Gives the engine, the device and the precision.
        weights: A .pt file, or empty to download that for COCO.

    Raises:
        ModelError: Ultralytics or the file is missing, or it is no YOLO with upright boxes.
    """

    def __init__(self, runtime: Runtime, weights: str = "") -> None:
        with loading("the YOLO detector", REMEDY):
            import ultralytics
            from ultralytics.data.augment import LetterBox

            path = Path(weights).expanduser() if weights else _download_coco_weights()
            if not path.exists():
                raise ModelError(f"There is no YOLO weights file at {path}. {REMEDY}")
            loaded = ultralytics.YOLO(path)
            if path.suffix != ".pt" or loaded.task not in ("detect", "segment", "pose"):
                raise ModelError(f"{path} is no .pt file of a YOLO with upright boxes. {REMEDY}")
        model, stride = loaded.model, int(loaded.model.stride.max())
        self._names, self._end_to_end = loaded.names, getattr(model, "end2end", False)
        side = -(-int(np.max(loaded.overrides.get("imgsz", 640))) // stride) * stride
        self._letterbox = LetterBox((side, side), auto=True, stride=stride)
        example = np.zeros((1, 6 * stride, 8 * stride, 3), np.uint8)
        version = hashlib.sha256(path.read_bytes()).hexdigest()
        spec = NetworkSpec(
            "yolo-masks", version, partial(_Predictions, model), [example], [(0, 1), (0, 2)]
        )
        self._network = load_network(spec, runtime)

    def detect(self, rgb: Picture, min_score: float) -> list[Detection]:
        """Find what scores above `min_score`, from 0 to 1. Boxes are in the pixels of `rgb`."""
        from ultralytics.utils.nms import non_max_suppression
        from ultralytics.utils.ops import process_mask_native, scale_boxes

        padded = self._letterbox(image=rgb)
        predictions, *prototypes = map(torch.from_numpy, self._network(padded[None]))
        (found,) = non_max_suppression(
            predictions, min_score, _SAME_THING_IOU, nc=len(self._names), end2end=self._end_to_end
        )
        scale_boxes(padded.shape[:2], found[:, :4], rgb.shape[:2])
        masks: list[Mask | None] = [None] * len(found)
        if prototypes and len(found):
            drawn = process_mask_native(prototypes[0][0], found[:, 6:], found[:, :4], rgb.shape[:2])
            masks = [each if each.any() else None for each in drawn.bool().numpy()]
        rows = zip(found[:, :6].tolist(), masks, strict=True)
        return [
            Detection((x1, y1, x2, y2), self._names[int(label)], score, mask)
            for (x1, y1, x2, y2, score, label), mask in rows
        ]


class _Predictions(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model.float().fuse(verbose=False)
        head = self.model.model[-1]
        head.export, head.dynamic, head.format = True, True, "openvino"

    def forward(self, pictures: torch.Tensor) -> Any:
        """The predictions and, from a segmentation model, the prototypes of its masks."""
        return self.model(pictures.permute(0, 3, 1, 2).float() / 255)


def coco_weights() -> Path:
    """Where the default weights are kept, whether or not they have been downloaded."""
    # Ultralytics would download into the working directory, and again in each new one.
    return Path(torch.hub.get_dir(), "checkpoints", Path(COCO_URL).name)


def _download_coco_weights() -> Path:
    path = coco_weights()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.hub.download_url_to_file(COCO_URL, str(path), progress=False)
    return path
