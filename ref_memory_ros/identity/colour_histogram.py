"""The colours of a thing, which change little with the side that it shows."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from ref_memory_ros.core.types import Floats, Mask, Picture

_HUES, _TONES, _GREYS = 18, 3, 6
BINS = 2 * _HUES * _TONES + _GREYS
_MAX_PIXELS = 1500
_HUE_RANGES_DEG = {
    "red": (-20, 0),
    "orange": (20, 40),
    "yellow": (40, 60),
    "green": (60, 180),
    "blue": (180, 260),
    "purple": (260, 320),
    "pink": (-60, 0),
    "brown": (20, 40),
}
_GREY_RANGES = {"black": np.s_[:2], "white": np.s_[3:], "grey": np.s_[1:5]}
_PALE_TONES = {"black": np.s_[:1], "white": np.s_[1:], "grey": np.s_[:2]}
_GREY_RANGES |= dict.fromkeys(("silver", "transparent"), np.s_[1:])
_PALE_TONES |= dict.fromkeys(("silver", "transparent"), np.s_[:])


def histogram(rgb: Picture, mask: Mask) -> Floats:
    """The colour histogram of the pixels in `mask`, which must not be empty.

    The colours are pale and vivid hues in three tones, and greys.

    Returns:
        The square roots of the shares of `BINS` colours, so that the dot product of two histograms
        is their Bhattacharyya coefficient.
    """
    inner = cv2.erode(mask.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    pixels = rgb[inner if inner.sum() > 0.3 * mask.sum() else mask]
    pixels = pixels[:: 1 + len(pixels) // _MAX_PIXELS]
    hue, saturation, value = (cv2.cvtColor(pixels[None], cv2.COLOR_RGB2HSV_FULL)[0] / 255).T
    # Warm or cold light tints white, and the hue of black is noise.
    grey, pale, vivid = _soft_bins((saturation * np.minimum(4 * value, 1) - 0.1) / 0.6, 3).T
    gap = np.abs((hue[:, None] * _HUES - np.arange(_HUES) + _HUES / 2) % _HUES - _HUES / 2)
    hues, tones = np.clip(1 - gap / 1.5, 0, 1) / 1.5, _soft_bins((value - 0.2) / 0.75, _TONES)
    votes = [((hues * each[:, None]).T @ tones).ravel() for each in (pale, vivid)]
    shares = np.concatenate([*votes, grey @ _soft_bins(value, _GREYS)])
    return np.asarray(np.sqrt(shares / shares.sum()), np.float32)


def named_shares(histograms: Floats, names: Sequence[str]) -> Floats:
    """The share of each thing's pixels that may fairly be called each colour.

    Args:
        histograms: Things x `BINS`, from `histogram`.
        names: Basic colour words such as "red" and "grey", or "silver" or "transparent".

    Returns:
        Things x names, from 0 to 1. The colours overlap, so a row need not sum to 1.
    """
    return np.asarray(np.square(histograms) @ np.array([_bins_of(name) for name in names]).T)


@cache
def _bins_of(name: str) -> Floats:
    hued, greys = np.zeros((2, _HUES, _TONES)), np.zeros(_GREYS)
    if name in _HUE_RANGES_DEG:
        low, high = _HUE_RANGES_DEG[name]
        hued[:, (np.arange(_HUES) * 360 / _HUES - low) % 360 <= high - low] = 1
        hued[0] *= 1 if name in ("pink", "brown") else 0.6
    else:  # Tinted light makes these pale colours.
        greys[_GREY_RANGES[name]] = 1
        hued[0, :, _PALE_TONES[name]] = 0.6
    return np.append(hued, greys)


def _soft_bins(values: Floats, bins: int) -> Floats:
    """Each value from 0 to 1, split between the two nearest of evenly spaced bins."""
    gaps = np.abs(values.clip(0, 1)[:, None] * (bins - 1) - np.arange(bins))
    return np.asarray(np.clip(1 - gaps, 0, 1))
