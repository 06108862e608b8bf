"""A linear layer in 8-bit integers, which is quick even on a CPU that has only AVX2.

A few of a transformer's channels are far larger than the rest, and would use up the 256 levels. So
each input channel has a step of its own, which is folded into the weights, as in SmoothQuant (Xiao
et al. 2023). The steps come from what `ref-memory train int8` measured on real data.
"""

from typing import Any

import numpy as np
from openvino import opset13 as ops

from ref_memory_ros.core.types import Floats
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER

CALIBRATION = WEIGHTS_FOLDER / "int8.safetensors"
"""Holds the mean, the deviation, the least and the greatest of each input channel of each layer."""
_LARGEST_WEIGHT = 127
_MARGIN = 1.2
"""Each channel has room for this many times the range that was seen."""
_BALANCED_SHARE = 0.94
"""This share of the channels fits within the step that balances its error with the weights'."""
_WIDEST = 20


def suits_int8(calibration: Floats) -> bool:
    """False for the few layers in which some channel has `_WIDEST` times the range of most."""
    ranges = calibration[3].astype(np.float32) - calibration[2]
    return bool(ranges.max() < _WIDEST * np.quantile(ranges, 0.9))


def int8_linear(maps: Any, weight: Floats, bias: Floats, calibration: Floats) -> Any:
    """Draw a linear layer as a convolution of 1 x 1, since only that has an int8 kernel for AVX2.

    Args:
        maps: A node of N x channels x rows x columns.
        weight: Outputs x inputs.
        bias: One for each output.
        calibration: See `CALIBRATION`.
    """
    mean, deviation, least, greatest = calibration.astype(np.float32)
    deviation = np.maximum(deviation, np.median(deviation) + 1e-6)
    balanced = np.sqrt(deviation / (np.sqrt(np.square(weight).mean(0)) + 1e-6))
    needed = _MARGIN * (greatest - least)
    ranges = np.maximum(needed, balanced * np.quantile(needed / balanced, _BALANCED_SHARE))
    # Most of the room to spare goes to the side that has the longer tail.
    lows = mean - ranges * (mean - least + deviation) / (greatest - least + 2 * deviation)
    limits = _channels(lows), _channels(lows + ranges), _channels([0]), _channels([255])
    scaled = weight * ranges / 255
    steps = np.abs(scaled).max(1, keepdims=True).clip(1e-12) / _LARGEST_WEIGHT
    levels = np.round(scaled / steps)
    kernel = ops.convert(ops.constant(levels.astype(np.int8)[..., None, None]), np.float32)
    kernel = kernel * ops.constant(steps.astype(np.float32)[..., None, None])
    sums = ops.convolution(
        ops.fake_quantize(maps, *limits, 256), kernel, [1, 1], [0, 0], [0, 0], [1, 1]
    )
    # At the mean input, this bias makes up for all that was rounded off the weights.
    usual = (255 * (mean - lows) / ranges).astype(float)
    return sums + _channels(bias + weight @ mean - (levels * steps) @ usual)


def _channels(values: Any) -> Any:
    return ops.constant(np.reshape(values, (1, -1, 1, 1)).astype(np.float32))
