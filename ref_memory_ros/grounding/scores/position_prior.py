"""Where in the picture loose wording points: "at 3 o'clock", "half out of view", "main guy".

The executor is exact, and knows only what the tagger has a label for. This is the opposite: a
linear map from a sentence embedding to a preference over a box's measures.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax

from ref_memory_ros.core.types import Box, Floats


def box_measures(boxes: Sequence[Box], picture_size: tuple[int, int]) -> Floats:
    """Describe where each box lies in a picture of this width and height, in pixels.

    Returns:
        A row for each box: its centre, lower edge and size as shares of the picture, their ranks
        among the boxes, how far off centre it is, which edges cut it, and how upright it is.
    """
    corners = np.array(boxes) / np.tile(picture_size, 2)
    centers, sides = (
        corners[:, :2] + corners[:, 2:] - 1,
        (corners[:, 2:] - corners[:, :2]).clip(1e-3),
    )
    own = np.column_stack([centers, corners[:, 3], np.sqrt(sides.prod(1))])
    ranks = np.sign(own[:, None] - own).sum(1) / max(len(boxes) - 1, 1)
    is_cut = np.column_stack([corners[:, :2] < 0.02, corners[:, 2:] > 0.98])
    upright = np.tanh(np.log(sides[:, 1] / sides[:, 0]))
    return np.column_stack([own, np.abs(centers), ranks, np.abs(ranks[:, 0]), is_cut, upright])


def framing_scores(
    sentence: Floats, boxes: Sequence[Box], picture_size: tuple[int, int], weights: Floats
) -> Floats:
    """The log probability that each box is meant, from the words and its position alone.

    Args:
        sentence: The sentence embedding of the words.
        boxes: The candidates' boxes, in pixels.
        picture_size: The picture's width and height, in pixels.
        weights: The trained map, embedding dimensions x the columns of `box_measures`.
    """
    return np.asarray(log_softmax(box_measures(boxes, picture_size) @ (sentence @ weights)))
