"""What a lab would write: eager PyTorch in float32, with the libraries' own calls and defaults."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from transformers import AutoModel, AutoProcessor

from ref_memory_ros.core.pictures import window
from ref_memory_ros.core.types import Box, Picture
from ref_memory_ros.models.detectors import detr
from ref_memory_ros.models.detectors.hub_detector import HubDetector
from ref_memory_ros.models.encoders import siglip
from ref_memory_ros.models.encoders.padding import POSITIONS
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub, hub_file


def download_processors() -> None:
    """Fetch the files that the libraries' own pre-processing needs, and ours does not."""
    hub_file(detr.NAME, "preprocessor_config.json")
    for file in ("preprocessor_config.json", "tokenizer_config.json", "special_tokens_map.json"):
        hub_file(siglip.NAME, file)


class PlainPipeline:
    """Runs DETR and SigLIP2 once on a new table, and only SigLIP2's text tower for a command."""

    def __init__(self, runtime: Runtime) -> None:
        download_processors()
        self._detector = HubDetector(replace(runtime, precision="float32"), detr.NAME)
        self._processor: Any = from_hub(AutoProcessor.from_pretrained, siglip.NAME)
        self._device = runtime.device
        self._model = from_hub(AutoModel.from_pretrained, siglip.NAME).to(self._device)
        self._crops = torch.zeros(0)

    @torch.inference_mode()
    def see(self, rgb: Picture, boxes: Sequence[Box]) -> None:
        """Detect, and embed the things' true `boxes` in one batch, as if DETR had found those."""
        self._detector.detect(rgb, 0.5)
        batch = self._processor(images=[rgb[window(box)] for box in boxes], return_tensors="pt")
        crops = self._model.vision_model(**batch.to(self._device)).pooler_output
        self._crops = torch.nn.functional.normalize(crops)

    @torch.inference_mode()
    def ground(self, text: str) -> int:
        """The index of the box that fits a command best."""
        batch = self._processor(
            text=[text.lower()],
            padding="max_length",
            max_length=POSITIONS,
            truncation=True,
            return_tensors="pt",
        )
        (words,) = self._model.text_model(**batch.to(self._device)).pooler_output
        return int((self._crops @ words).argmax())
