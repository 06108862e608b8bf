"""Linear layers in 8-bit integers, which are quick even on a CPU that has only AVX2.

Each is drawn as a convolution of 1 x 1 on N x channels x rows x columns, since OpenVINO has an int8
kernel for AVX2 only for convolutions.
"""

from typing import Any

import numpy as np
from openvino import opset13 as ops

from ref_memory_ros.core.types import Floats
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER

CALIBRATION = WEIGHTS_FOLDER / "int8.safetensors"
"""Holds the mean, the deviation, the least and the greatest of each input channel of each layer."""
_MARGIN = 1.2
"""Each channel has room for this many times the range that was seen."""
_BALANCED_SHARE = 0.94
"""This share of the channels fits within the step that balances its error with the weights'."""
_LEAST_GELU, _LEVELS_BELOW_ZERO = -0.17, 24


def calibrated_layer(maps: Any, weight: Floats, bias: Floats, calibration: Floats) -> Any:
    """A layer whose input channels each have a fixed step, from `ref-memory train int8`.

    A few of a transformer's channels are far larger than the rest, and would use up the 256 levels.
    The steps are folded into the weights, as in SmoothQuant (Xiao et al. 2023).

    Args:
        maps: The input node.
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
    sums, rounded = _product(maps, lows, lows + ranges, weight * ranges / 255)
    # At the mean input, this bias makes up for all that was rounded off the weights.
    usual = (255 * (mean - lows) / ranges).astype(float)
    return sums + channels(bias + weight @ mean - rounded @ usual)


def layer_after_gelu(maps: Any, weight: Floats, bias: Floats, calibration: Floats) -> Any:
    """The same for the output of a GELU, where each token gets a step of its own at run time.

    Each of these channels fires for few inputs, so no calibration could know its range, and to cut
    its peaks off would blur the very features that tell a stapler from a mouse.
    """
    above = 255 - _LEVELS_BELOW_ZERO
    least_peak = channels(-_LEAST_GELU * above / _LEVELS_BELOW_ZERO)
    peaks = ops.maximum(ops.reduce_max(maps, [1], True), least_peak)
    sums, rounded = _product(maps / peaks, -_LEVELS_BELOW_ZERO / above, 1, weight / above)
    sums = sums + channels(-_LEVELS_BELOW_ZERO * rounded.sum(1))
    return sums * peaks + channels(bias + (weight - rounded * above) @ calibration[0])


def channels(values: Any) -> Any:
    """A constant with a number for each channel, or one for all."""
    return ops.constant(np.reshape(values, (1, -1, 1, 1)).astype(np.float32))


def _product(maps: Any, low: Any, high: Any, weight: Floats) -> tuple[Any, Floats]:
    """`weight` times `maps` in levels from 0 at `low` to 255 at `high`, and that weight rounded."""
    unsigned = ops.fake_quantize(maps, *map(channels, (low, high, 0, 255)), 256)
    steps = np.abs(weight).max(1, keepdims=True).clip(1e-12) / 127
    levels = np.round(weight / steps)
    kernel = ops.convert(ops.constant(levels.astype(np.int8)[..., None, None]), np.float32)
    kernel = kernel * ops.constant(steps.astype(np.float32)[..., None, None])
    return ops.convolution(unsigned, kernel, [1, 1], [0, 0], [0, 0], [1, 1]), levels * steps
