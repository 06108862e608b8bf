"""The grid of cells that vote for boxes."""

import numpy as np

from ref_memory_ros.core.types import Floats

GRID = 64, 48
"""Columns and rows of cells."""
DEPTH_MAP_SIZE = 128, 96
UNIT_REACH, LONGEST_REACH = 0.04, 4.0
"""A box's side is `UNIT_REACH * exp(vote)` from its cell, with the vote at most `LONGEST_REACH`."""


def cell_middles() -> Floats:
    """The centre (x, y) of each cell, row by row, as cells x 2 in shares of the picture."""
    axes = [(np.arange(count, dtype=np.float32) + 0.5) / count for count in GRID]
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
