"""Deals out known objects to the things in a frame, one to one, and says how sure that is."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from ref_memory_ros.core.types import Floats

NEW = -1
_MIN_LOG_ODDS = -6.0


def assign(log_odds: Floats) -> tuple[list[int], Floats]:
    """The best column for each row, or `NEW`, and each row's chances of every choice.

    `log_odds` is things x objects, each against the thing being new. The chances have one more
    column, the last, for that. A choice is weighed by the best whole deal that includes it, so a
    thing that is surely another's does not stay in doubt.
    """
    things, objects = log_odds.shape
    gains = np.hstack([log_odds, np.zeros((things, things))])
    columns = linear_sum_assignment(gains, maximize=True)[1]
    totals = np.full((things, objects + 1), -np.inf)
    for row in range(things):
        rest = np.delete(gains, row, axis=0)
        rest_total, taken = _best_assignment(rest)
        for column in np.flatnonzero(log_odds[row] > _MIN_LOG_ODDS).tolist():
            others = (
                _best_assignment(np.delete(rest, column, axis=1))[0]
                if column in taken
                else rest_total
            )
            totals[row, column] = log_odds[row, column] + others
        totals[row, NEW] = rest_total
    return [each if each < objects else NEW for each in columns.tolist()], softmax(totals, axis=1)


def _best_assignment(gains: Floats) -> tuple[float, list[int]]:
    rows, columns = linear_sum_assignment(gains, maximize=True)
    return float(gains[rows, columns].sum()), columns.tolist()
