"""Pictures as the networks take them."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from ref_memory_ros.core.types import Floats, Picture

Scale = tuple[Sequence[float], Sequence[float]]
"""The mean and deviation of each channel, for values from 0 to 1."""
IMAGENET: Scale = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def as_batch(
    pictures: Sequence[Picture], size: tuple[int, int], resample: Image.Resampling, scale: Scale
) -> Floats:
    """Resize and normalise pictures into one float32 array of N x 3 x height x width.

    Args:
        pictures: Pictures of any size.
        size: The width and height that each is stretched to.
        resample: Pillow's filter for that.
        scale: The mean that is subtracted from each channel, and the deviation that divides it.
    """
    resized = np.array([Image.fromarray(each).resize(size, resample) for each in pictures])
    batch = resized.transpose(0, 3, 1, 2).astype(np.float32, order="C")
    mean, deviation = 255 * np.array(scale, np.float32)[..., None, None]
    batch -= mean
    batch /= deviation
    return batch
