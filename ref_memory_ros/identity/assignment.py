"""Assigns known objects to the things in a frame, one to one, and says how sure that is."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from ref_memory_ros.core.types import Floats

NEW = -1
_MIN_LOG_ODDS = -6.0


def assign(log_odds: Floats) -> tuple[list[int], Floats]:
    """Find the likeliest one-to-one assignment, and each thing's chance of every choice.

    A choice is weighed by the best whole assignment that includes it, so an object that is surely
    one thing's leaves no doubt about another thing.

    Args:
        log_odds: Things x objects: that the thing is that object, against its being new.

    Returns:
        The column assigned to each thing, or `NEW`; and probabilities, things x (objects + 1),
        whose last column is for being new.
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
