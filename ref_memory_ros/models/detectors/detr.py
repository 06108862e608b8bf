"""DETR with its COCO weights."""

import json

import numpy as np
import torch
from PIL import Image
from scipy.special import softmax

from ref_memory_ros.core.types import Detection, Picture
from ref_memory_ros.models.engines.network import load_network
from ref_memory_ros.models.engines.network_spec import NetworkSpec
from ref_memory_ros.models.engines.pixels import IMAGENET, as_batch
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub, hub_file, hub_version

NAME = "facebook/detr-resnet-50"
# DETR's own 800 x 1333 costs three times as much, and things on a table are large.
SHORT_SIDE, LONG_SIDE = 480, 864


class Detr:
    """A `Detector` of the COCO classes, which runs on the runtime's engine.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._names = json.loads(hub_file(NAME, "config.json").read_bytes())["id2label"]
        example = np.zeros((1, 3, 96, 128), np.float32)
        spec = NetworkSpec("detr", hub_version(NAME), _Rows, [example], [(0, 2), (0, 3)])
        self._network = load_network(spec, runtime)

    def detect(self, rgb: Picture, min_score: float) -> list[Detection]:
        """Find what scores above `min_score`, from 0 to 1. Boxes are in the pixels of `rgb`."""
        size = np.array(rgb.shape[1::-1])
        scale = min(SHORT_SIDE / size.min(), LONG_SIDE / size.max())
        width, height = np.maximum(size * scale + 1e-6, 1).astype(int).tolist()
        pixels = as_batch([rgb], (width, height), Image.Resampling.BILINEAR, IMAGENET)
        (rows,) = self._network(pixels)
        centers, sides = rows[:, :2] * size, rows[:, 2:4] * size
        boxes = np.hstack([centers - sides / 2, centers + sides / 2]).tolist()
        chances = softmax(rows[:, 4:], axis=1)[:, :-1]  # The last class is "nothing".
        return [
            Detection(tuple(box), self._names[str(label)], float(score))
            for box, label, score in zip(boxes, chances.argmax(1), chances.max(1), strict=True)
            if score > min_score
        ]


class _Rows(torch.nn.Module):
    """A row a query: its box's centre and sides as shares of the picture, then class logits."""

    def __init__(self) -> None:
        from transformers import DetrForObjectDetection

        super().__init__()
        self.model = from_hub(DetrForObjectDetection.from_pretrained, NAME)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        output = self.model(pixel_values=pixels)
        return torch.cat([output.pred_boxes[0], output.logits[0]], dim=1)
