"""Loads each model on first use, once a process."""

import logging
from functools import cache

from ref_memory_ros.core.interfaces import (
    Detector,
    InstanceEncoder,
    PictureEncoder,
    Segmenter,
    TextEncoder,
)
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.tagging import TaggerName, TextTagger
from ref_memory_ros.models.encoders.dino import Dino
from ref_memory_ros.models.encoders.multilingual import MultilingualEncoder
from ref_memory_ros.models.encoders.sentences import Sentences
from ref_memory_ros.models.encoders.siglip import SiglipPictures, SiglipTexts
from ref_memory_ros.models.encoders.siglip_crops import SiglipCrops
from ref_memory_ros.models.engines.runtime import Runtime, choose_runtime
from ref_memory_ros.models.hub import loading
from ref_memory_ros.models.segmenter.networks import SegmenterNetworks
from ref_memory_ros.models.segmenter.sam_segmenter import SamSegmenter
from ref_memory_ros.models.tagger import Tagger, shipped_files

log = logging.getLogger(__name__)


class Models:
    """The `ModelSet` that `settings` ask for. Each model loads on first use, once a process.

    Attributes:
        runtime: Where and how precisely the models run.

    Raises:
        ModelError: The runtime is not available or, from a method, the model cannot be loaded.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.runtime = choose_runtime(settings)

    def detector(self) -> Detector | None:
        """The chosen detector, or None if that is `none` or `external`."""
        settings = self._settings
        return _detector(self.runtime, settings.chosen_detector, settings.detector_weights)

    def segmenter(self) -> Segmenter | None:
        """A learned segmenter for one camera, or None if the setting is `none`."""
        if self._settings.segmenter == "none":
            return None
        return SamSegmenter(_segmenter(self.runtime, self._settings.segmenter_weights))

    def pictures(self) -> PictureEncoder:
        """SigLIP2's picture tower, which tells what a photo shows."""
        return _pictures(self.runtime)

    def crops(self) -> PictureEncoder:
        """The same for what a camera sees. It is cut down only where bfloat16 is no help."""
        is_cut_down = self.runtime.int8 and self.runtime.precision == "float32"
        return _crops(self.runtime) if is_cut_down else self.pictures()

    def instances(self) -> InstanceEncoder:
        """DINOv2, which tells individual things apart."""
        return _instances(self.runtime)

    def captions(self) -> TextEncoder:
        """SigLIP2's text tower, which embeds text into the space of `pictures`."""
        return _captions(self.runtime)

    def foreign_captions(self) -> TextEncoder:
        """The same with no guess at the padding, which was fitted to English."""
        return _captions(self.runtime).without_guessing()

    def sentences(self) -> TextEncoder:
        """MiniLM, which compares one expression with another."""
        return _sentences(self.runtime)

    def multilingual(self) -> MultilingualEncoder:
        """Multilingual MiniLM, which the taggers read and which compares across languages."""
        return _multilingual(self.runtime)

    def tagger(self, name: TaggerName) -> TextTagger:
        """The shipped tagger of this name."""
        return _tagger(self.runtime, name)


@cache
def _tagger(runtime: Runtime, name: TaggerName) -> TextTagger:
    return Tagger(_multilingual(runtime), *shipped_files(name))


@cache
def _detector(runtime: Runtime, kind: str, weights: str) -> Detector | None:
    if kind == "none":
        return None
    if kind == "external":
        log.info("Detector: external. Its boxes come with each frame.")
        return None
    detector = _load_detector(runtime, kind, weights)
    log.info("Detector: %s with %s.", kind, weights or "COCO weights")
    return detector


def _load_detector(runtime: Runtime, kind: str, weights: str) -> Detector:
    with loading(f"the detector '{kind}'", "Set detector to 'auto'."):
        from ref_memory_ros.models.detectors import detr, faster_rcnn, hub_detector, yolo

    if kind == "yolo":
        return yolo.Yolo(runtime, weights)
    if kind == "faster_rcnn":
        return faster_rcnn.FasterRcnn(runtime, weights)
    if weights in ("", detr.NAME):
        return detr.Detr(runtime)
    return hub_detector.HubDetector(runtime, weights)


_segmenter, _multilingual = cache(SegmenterNetworks), cache(MultilingualEncoder)
_pictures, _crops, _instances = cache(SiglipPictures), cache(SiglipCrops), cache(Dino)
_captions, _sentences = cache(SiglipTexts), cache(Sentences)
