"""Any object detector on the Hugging Face hub. Not all of them convert, so torch runs it."""

import torch
from transformers import AutoImageProcessor, AutoModelForObjectDetection

from ref_memory_ros.core.types import Detection, Picture
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub


class HubDetector:
    """A `Detector` made of a model for `AutoModelForObjectDetection` and its own processor.

    Args:
        runtime: Gives the device and the precision.
        name: The model's name on the hub, or a folder.
        **processor_options: Override the image processor's settings, such as `size`.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, runtime: Runtime, name: str, **processor_options: object) -> None:
        self._runtime = runtime
        self._processor = from_hub(AutoImageProcessor.from_pretrained, name, **processor_options)
        self._model = from_hub(AutoModelForObjectDetection.from_pretrained, name).to(runtime.device)

    def detect(self, rgb: Picture, min_score: float) -> list[Detection]:
        """Find what scores above `min_score`, from 0 to 1. Boxes are in the pixels of `rgb`."""
        device, dtype = self._runtime.device, self._runtime.dtype
        batch = self._processor(images=rgb, input_data_format="channels_last", return_tensors="pt")
        with torch.inference_mode():
            with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
                output = self._model(**batch.to(device))
            output.logits, output.pred_boxes = output.logits.float(), output.pred_boxes.float()
            (found,) = self._processor.post_process_object_detection(
                output, threshold=min_score, target_sizes=[rgb.shape[:2]]
            )
        names = self._model.config.id2label
        rows = zip(*(found[key].tolist() for key in ("boxes", "labels", "scores")), strict=True)
        return [Detection(tuple(box), names[label], score) for box, label, score in rows]
