"""Means with intervals. Turns about the same pictures are not independent, so groups are drawn."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

import numpy as np

_RESAMPLES, _BINS = 2000, 10


class Estimate(TypedDict):
    """A mean with its 95% confidence interval.

    Attributes:
        value: The mean, or None if there was nothing to count.
        low: The interval's lower end, or None with fewer than two groups.
        high: The interval's upper end, or None with fewer than two groups.
        count: The number of samples.
    """

    value: float | None
    low: float | None
    high: float | None
    count: int


def estimate(samples: Iterable[tuple[str, float]], seed: int = 0) -> Estimate:
    """The mean of (group, value) pairs, with a 95% percentile bootstrap over the groups."""
    pairs = list(samples)
    result = Estimate(value=None, low=None, high=None, count=len(pairs))
    if not pairs:
        return result
    _, groups = np.unique([group for group, _ in pairs], return_inverse=True)
    sums, counts = np.bincount(groups, [float(value) for _, value in pairs]), np.bincount(groups)
    result["value"] = float(sums.sum() / counts.sum())
    if len(counts) > 1:
        random = np.random.default_rng(seed)
        draws = (random.integers(len(counts), size=len(counts)) for _ in range(_RESAMPLES))
        means = [sums[drawn].sum() / counts[drawn].sum() for drawn in draws]
        result["low"], result["high"] = map(float, np.percentile(means, [2.5, 97.5]))
    return result


def by_history(samples: Iterable[tuple[str, int, float]], seed: int = 0) -> dict[str, Estimate]:
    """Estimate a mean for each column of Roy et al.'s Table 2.

    Args:
        samples: Each is a group, the target's number of past expressions, and a value.
        seed: Seeds the bootstrap.

    Returns:
        An estimate for each of "0", "1" and "2+" past expressions, and one for "all".
    """
    rows = [(group, ("0", "1", "2+")[min(past, 2)], value) for group, past, value in samples]
    return {
        column: estimate(((g, value) for g, past, value in rows if column in (past, "all")), seed)
        for column in ("0", "1", "2+", "all")
    }


def calibration_error(confidences: Sequence[float], hits: Sequence[bool]) -> float:
    """The expected gap between confidence and accuracy, over ten bins of equal width.

    `confidences` and the result are from 0 to 1. `hits` says whether each answer was right.
    """
    bins = np.minimum((np.array(confidences) * _BINS).astype(int), _BINS - 1)
    gaps = np.bincount(bins, np.subtract(confidences, np.array(hits, dtype=float)))
    return float(np.abs(gaps).sum() / len(confidences))
