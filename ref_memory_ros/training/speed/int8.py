"""Measures the inputs of each layer that runs in int8, on real pictures and people's words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from ref_memory_ros.core.types import Floats, Frame, Picture
from ref_memory_ros.identity import crops
from ref_memory_ros.models.encoders.dino import Dino
from ref_memory_ros.models.encoders.siglip import SiglipTexts
from ref_memory_ros.models.encoders.siglip_crops import SiglipCrops
from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.segmenter.networks import SegmenterNetworks
from ref_memory_ros.models.segmenter.sam_segmenter import SamSegmenter

_THINGS_A_PICTURE, _SURE = 3, 0.5


def calibrate(
    pictures: Sequence[Picture], phrases: Sequence[str], runtime: Runtime
) -> dict[str, Floats]:
    """The contents of `int8.CALIBRATION`, by layer.

    Args:
        pictures: Photos of things on tables.
        phrases: Descriptions of things.
        runtime: Gives the threads.
    """
    moments: dict[str, list[Floats]] = defaultdict(list)
    exact = replace(runtime, device_name="cpu", engine="openvino", precision="float32", int8=False)
    recording = replace(exact, record=lambda name, values: moments[name].append(values))
    segmenter, contexts, instances = (
        SamSegmenter(SegmenterNetworks(recording)),
        SiglipCrops(recording),
        Dino(recording),
    )
    for rgb in tqdm(pictures, "Pictures", leave=False, disable=None):
        for thing in segmenter.segment(Frame(rgb), _SURE)[:_THINGS_A_PICTURE]:
            assert thing.mask is not None
            contexts.embed([crops.in_context(rgb, thing.box)])
            instances.embed_cut_out(*crops.cut_out(rgb, thing.mask))
    SiglipTexts(recording).embed(phrases)
    return {name: _summary(np.array(each)) for name, each in moments.items()}


def _summary(probes: Floats) -> Floats:
    means, squares, least, greatest = probes.transpose(1, 0, 2)
    deviation = np.sqrt((squares.mean(0) - means.mean(0) ** 2).clip(0))
    return np.array([means.mean(0), deviation, least.min(0), greatest.max(0)], np.float16)
