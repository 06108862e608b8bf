"""The position embeddings of a picture's patches."""

from collections.abc import Sequence

import cv2
import numpy as np
from openvino import opset13 as ops

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.engines.graph import Node, constant

Size = tuple[int, int]


def stretched(places: Floats, rows: int, columns: int) -> Floats:
    """A grid of position embeddings, with the channels last, resized bicubically."""
    planes = np.moveaxis(places, -1, 0)
    return np.stack(
        [cv2.resize(each, (columns, rows), interpolation=cv2.INTER_CUBIC) for each in planes], -1
    )


def within(places: Floats, window: Sequence[Node]) -> Node:
    """The rows and the columns of a grid that `window` has the indices of. With none, all of it."""
    node = constant(places)
    for axis, indices in enumerate(window):
        node = ops.gather(node, indices, axis)
    return node
