"""Draws a network for OpenVINO, layer by layer, from the weights in a safetensors file."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from openvino import opset13 as ops
from safetensors import safe_open
from safetensors.numpy import load_file

from ref_memory_ros.core.types import Floats
from ref_memory_ros.models.engines.int8 import CALIBRATION, calibrated_layer, layer_after_gelu

Node = Any
"""An OpenVINO node. `+`, `-`, `*` and `/` work on it."""


class Graph:
    """The layers of one network. Each is named as its weights are, less ".weight" and ".bias".

    Args:
        weights: The safetensors file.
        calibration: The model's name in the int8 calibration.
        int8: Whether `linear` layers run in int8.

    Attributes:
        probes: The mean, the mean square, the least and the greatest of each input channel of each
            layer that could run in int8.
    """

    def __init__(self, weights: Path, calibration: str, int8: bool) -> None:
        self._file, self._model = safe_open(weights, "np"), calibration
        self._calibration = load_file(CALIBRATION) if int8 else None
        self.probes: dict[str, Node] = {}

    def __getitem__(self, name: str) -> Floats:
        """The tensor of this full name, in float32."""
        return np.asarray(self._file.get_tensor(name), np.float32)

    def linear(self, rows: Node, *names: str, gain: Floats | float = 1.0) -> Node:
        """Linear layers on a node of rank 3 or 4, with their outputs end to end and times `gain`.

        They are one layer, which runs in int8 if the graph does.
        """
        return self._in_layout(rows, lambda x: self._layer(x, names, gain))

    def feed_forward(
        self,
        rows: Node,
        first: str,
        gelu: str,
        second: str,
        gain: Floats | float = 1.0,
        is_sparse: bool = True,
    ) -> Node:
        """Two `linear` layers with a GELU between them, whose form is "erf" or "tanh".

        `gain` is for the second. Unless the GELU's output `is_sparse`, fixed int8 steps suit it.
        """
        in_int8 = layer_after_gelu if is_sparse else calibrated_layer

        def both(x: Node) -> Node:
            wide = ops.gelu(self._layer(x, [first], 1.0), gelu)
            return self._layer(wide, [second], gain, in_int8)

        return self._in_layout(rows, both)

    def exact(self, rows: Node, name: str) -> Node:
        """A linear layer, or a convolution of 1 x 1 on channels last, that never runs in int8."""
        weight = self[f"{name}.weight"]
        return affine(rows, weight.reshape(len(weight), -1), self[f"{name}.bias"])

    def norm(self, rows: Node, name: str, epsilon: float = 1e-6) -> Node:
        """Layer normalisation along the last axis."""
        centred = ops.mvn(rows, [-1], True, epsilon, "inside_sqrt")
        return centred * constant(self[f"{name}.weight"]) + constant(self[f"{name}.bias"])

    def patches(self, pixels: Node, name: str, stride: int, padding: int = 0) -> Node:
        """Embed the patches of N x 3 x height x width pixels, as N x rows x columns x channels."""
        maps = convolution(pixels, self[f"{name}.weight"], stride, padding)
        return ops.transpose(maps, [0, 2, 3, 1]) + constant(self[f"{name}.bias"])

    def _in_layout(self, rows: Node, draw: Callable[[Node], Node]) -> Node:
        """Layers in int8 take the channels first. OpenVINO moves nothing in memory for that."""
        if self._calibration is None:
            return draw(rows)
        if len(rows.get_output_partial_shape(0)) == 3:
            return ops.squeeze(self._in_layout(ops.unsqueeze(rows, 0), draw), 0)
        return ops.transpose(draw(ops.transpose(rows, [0, 3, 1, 2])), [0, 2, 3, 1])

    def _layer(
        self,
        x: Node,
        names: Sequence[str],
        gain: Floats | float,
        in_int8: Callable[..., Node] = calibrated_layer,
    ) -> Node:
        weight, bias = (
            np.concatenate([self[f"{name}.{part}"] for name in names])
            for part in ("weight", "bias")
        )
        weight, bias, key = (weight.T * gain).T, bias * gain, f"{self._model}/{names[0]}"
        if self._calibration is not None:
            return in_int8(x, weight, bias, self._calibration[key])
        rows = reshape(x, -1, weight.shape[1])
        measures = [ops.reduce_mean(each, [0], True) for each in (rows, rows * rows)]
        measures += [reduce(rows, [0], True) for reduce in (ops.reduce_min, ops.reduce_max)]
        self.probes[key] = ops.concat(measures, 0)
        return affine(x, weight, bias)


def constant(values: Any) -> Node:
    """A node of these numbers in float32."""
    return ops.constant(np.array(values, np.float32, order="C"))


def affine(rows: Node, weight: Floats, bias: Floats) -> Node:
    """`rows @ weight.T + bias`, with the weight stored in float16."""
    return ops.matmul(rows, _halved(weight), False, True) + constant(bias)


def convolution(maps: Node, kernel: Floats, stride: int, padding: int, gap: int = 1) -> Node:
    """A convolution of N x channels x rows x columns, whose taps are `gap` pixels apart."""
    return ops.convolution(
        maps, _halved(kernel), *([each] * 2 for each in (stride, padding, padding, gap))
    )


def reshape(node: Node, *shape: int) -> Node:
    """Reshape a node. A size of 0 keeps that of the same axis, and -1 is whatever is left."""
    return ops.reshape(node, list(shape), True)


def part(node: Node, start: int, stop: int | None, axis: int) -> Node:
    """The slice from `start` to `stop`, or to the end, along one axis."""
    return ops.slice(node, [start], [2**30 if stop is None else stop], [1], [axis])


def heads(rows: Node, count: int, parts: int = 1) -> Sequence[Node]:
    """Split N x tokens x channels into `parts`, each N x `count` heads x tokens x its channels."""
    width = rows.get_output_partial_shape(0)[2].get_length() // (count * parts)
    split = ops.transpose(reshape(rows, 0, 0, parts * count, width), [0, 2, 1, 3])
    return [part(split, at * count, (at + 1) * count, 1) for at in range(parts)]


def attention(queries: Node, keys: Node, bias: Node | None = None) -> Node:
    """How much each query attends to each key, from `heads` of both, with `bias` on the logits."""
    width = queries.get_output_partial_shape(0)[3].get_length()
    logits = ops.matmul(queries * constant(width**-0.5), keys, False, True)
    return ops.softmax(logits if bias is None else logits + bias, 3)


def gathered(weights: Node, values: Node) -> Node:
    """The `values` that `attention` gathers, with the heads joined: N x tokens x channels."""
    _, count, _, width = values.get_output_partial_shape(0)
    joined = ops.transpose(ops.matmul(weights, values, False, False), [0, 2, 1, 3])
    return reshape(joined, 0, 0, count.get_length() * width.get_length())


def attend(queries: Node, keys: Node, values: Node) -> Node:
    """`attention`, and then what it has `gathered`."""
    return gathered(attention(queries, keys), values)


def _halved(weight: Floats) -> Node:
    return ops.convert(ops.constant(np.ascontiguousarray(weight, np.float16)), np.float32)
