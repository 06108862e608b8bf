"""The segmenter's own network, as `segmenter/box_votes_module.py` trains it."""

import numpy as np
from openvino import opset13 as ops

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.engines.graph import Graph, Node, constant, convolution, part, reshape
from ref_memory_ros.models.segmenter.grid import LONGEST_REACH, UNIT_REACH, cell_middles


def votes(graph: Graph, middle: Node, coarse: Node, meaning: Node, depth_maps: Node) -> list[Node]:
    """What `BoxVotes.forward` gives, for a batch of one."""

    def conv(maps: Node, at: str, stride: int = 1, gap: int = 1) -> Node:
        kernel, (gain, shift) = graph[f"{at}.0.weight"], _standardiser(graph, f"{at}.1")
        maps = convolution(maps, kernel, stride, gap * (kernel.shape[-1] // 2), gap)
        weight, bias = graph[f"{at}.1.weight"], graph[f"{at}.1.bias"]
        return ops.relu(maps * _channels(gain * weight) + _channels(shift * weight + bias))

    def pointwise(maps: Node, at: str) -> Node:
        return convolution(maps, graph[f"{at}.weight"], 1, 0) + _channels(graph[f"{at}.bias"])

    def read(maps: Node, at: str) -> Node:
        gain, shift = map(_channels, _standardiser(graph, f"{at}.0"))
        return pointwise(maps * gain + shift, f"{at}.2")

    def residuals(maps: Node, at: str, gaps: tuple[int, ...], first: int = 0) -> Node:
        for index, gap in enumerate(gaps, first):
            maps = maps + conv(conv(maps, f"{at}.{index}.0", gap=gap), f"{at}.{index}.1")
        return maps

    relief = conv(conv(conv(depth_maps, "relief.0"), "relief.1", 2), "relief.2")
    near = conv(ops.concat([relief, read(middle, "middle")], 1), "near")
    maps = conv(near, "down", 2) + read(coarse, "coarse")
    maps = residuals(maps + _resized(read(meaning, "meaning"), maps), "first", (1, 2))
    far = residuals(conv(maps, "far.0", 2), "far", (1, 2, 3), 1)
    maps = conv(residuals(maps + _resized(far, maps), "second", (2, 1)), "second.2")
    maps = pointwise(conv(conv(near + _resized(maps, near), "last.0"), "last.1"), "votes")
    cells = ops.transpose(reshape(maps, 1, 6, -1), [0, 2, 1])
    reaches = ops.exp(ops.minimum(part(cells, 2, None, 2), constant(LONGEST_REACH)))
    boxes = constant(np.tile(cell_middles(), 2)) + reaches * constant(
        UNIT_REACH * np.repeat([-1, 1], 2)
    )
    return [*(reshape(part(cells, at, at + 1, 2), 1, -1) for at in (0, 1)), boxes]


def _standardiser(graph: Graph, at: str) -> tuple[Floats, Floats]:
    """The gain and the shift by which a batch normalisation standardises each channel."""
    gain = (graph[f"{at}.running_var"] + 1e-5) ** -0.5
    return gain, -gain * graph[f"{at}.running_mean"]


def _channels(values: Floats) -> Node:
    return constant(values[None, :, None, None])


def _resized(maps: Node, like: Node) -> Node:
    size = np.array([*like.get_output_shape(0)][2:])
    return ops.interpolate(maps, size, "linear_onnx", "sizes", axes=np.array([2, 3]))
