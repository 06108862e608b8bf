"""torchvision's Faster R-CNN on MobileNetV3."""

from pathlib import Path

import torch
from torchvision.models import detection

from ref_memory_ros.core.types import Detection, Picture
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import loading

COCO = detection.FasterRCNN_MobileNet_V3_Large_320_FPN_Weights.COCO_V1
REMEDY = (
    f"Download {COCO.url} and set detector_weights to that file (or to another state dict of "
    "fasterrcnn_mobilenet_v3_large_320_fpn), or set detector to 'detr'."
)


class FasterRcnn:
    """A `Detector` that torch runs in float32.

    Args:
        runtime: Gives the device.
        weights: A file with the model's state dict, or empty to download that for COCO.

    Raises:
        ModelError: The weights cannot be downloaded or loaded.
    """

    def __init__(self, runtime: Runtime, weights: str = "") -> None:
        self._device = runtime.device
        with loading("the Faster R-CNN detector", REMEDY):
            if weights:
                state = torch.load(Path(weights).expanduser(), "cpu", weights_only=True)
            else:
                state = torch.hub.load_state_dict_from_url(COCO.url, progress=False)
            classes = len(state["roi_heads.box_predictor.cls_score.bias"])
            model = detection.fasterrcnn_mobilenet_v3_large_320_fpn(
                weights=None, weights_backbone=None, num_classes=classes
            )
            model.load_state_dict(state)
        self._model = model.eval().to(runtime.device)
        # A state dict holds no class names; a model with other classes gives unlabelled boxes.
        coco_names = COCO.meta["categories"]
        self._names = coco_names if classes == len(coco_names) else [""] * classes

    def detect(self, rgb: Picture, min_score: float) -> list[Detection]:
        """Find what scores at least `min_score`, from 0 to 1. Boxes are in the pixels of `rgb`."""
        pixels = torch.from_numpy(rgb.copy()).to(self._device).permute(2, 0, 1) / 255
        with torch.inference_mode():
            (found,) = self._model([pixels])
        rows = zip(*(found[key].tolist() for key in ("boxes", "labels", "scores")), strict=True)
        return [
            Detection(tuple(box), self._names[label], score)
            for box, label, score in rows
            if score >= min_score
        ]
