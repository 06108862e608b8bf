"""SAM 2.1's picture encoder: the tiny Hiera, and the neck that joins its scales."""

import numpy as np
from openvino import opset13 as ops

from ref_memory_ros.models.engines.graph import (
    Graph,
    Node,
    affine,
    attend,
    constant,
    heads,
    part,
    reshape,
)
from ref_memory_ros.models.graphs.places import Size, stretched, within

_BACKBONE = "vision_encoder.backbone"
_STAGES = (8,), (8, 4), (4, 14, 0, 14, 0, 14, 0), (14, 7)
"""The side of each block's attention window. 0 is the whole picture."""


def maps(graph: Graph, pixels: Node, *window: Node, whole: Size | None = None) -> list[Node]:
    """The three maps of `Encoding`, for one picture. The arguments are as for `dino.tokens`."""
    x = graph.patches(pixels, f"{_BACKBONE}.patch_embed.projection", 4, 3)
    columns, rows = np.floor_divide(whole or [*pixels.get_output_shape(0)][:1:-1], 4)
    broad, tile = (
        graph[f"{_BACKBONE}.pos_embed{each}"][0].transpose(1, 2, 0) for each in ("", "_window")
    )
    tiles = rows // len(tile), columns // len(tile), 1
    x = x + within(stretched(broad, rows, columns) + np.tile(tile, tiles), window)
    scales, blocks = [], (f"{_BACKBONE}.blocks.{each}" for each in range(12))
    for stage, sides in enumerate(_STAGES):
        for index, side in enumerate(sides):
            x = _block(graph, x, next(blocks), side, 2**stage, shrinks=stage > 0 and index == 0)
        scales.append(x)
    neck = [f"vision_encoder.neck.convs.{each}" for each in (3, 2, 1, 0)]
    fine, middle = (
        _folded(graph, scales[at], neck[at], f"mask_decoder.conv_s{at}") for at in (0, 1)
    )
    widest = graph.exact(scales[3], neck[3])
    for axis in (1, 2):
        widest = ops.gather(widest, np.arange(widest.get_output_shape(0)[axis]).repeat(2), axis)
    coarse = graph.exact(scales[2], neck[2]) + widest + constant(graph["no_memory_embedding"])
    return [ops.transpose(each, [0, 3, 1, 2]) for each in (fine, middle, coarse)]


def _block(graph: Graph, x: Node, at: str, side: int, count: int, shrinks: bool) -> Node:
    """One transformer block of `count` heads, on 1 x rows x columns x channels."""
    normed = graph.norm(x, f"{at}.layer_norm1")
    if shrinks:
        x = _halved(graph.linear(normed, f"{at}.proj"))
    _, rows, columns, _ = normed.get_output_shape(0)
    size = (side, side) if side else (rows, columns)
    # The model pads the picture to whole windows with zeros, which a linear layer turns into its
    # bias. Padding afterwards saves that work.
    bias = constant(graph[f"{at}.attn.qkv.bias"])
    projected, margin = (
        graph.linear(normed, f"{at}.attn.qkv"),
        [0, -rows % size[0], -columns % size[1], 0],
    )
    if any(margin):
        projected = ops.pad(projected - bias, [0] * 4, margin, "constant", constant(0)) + bias
    _, rows, columns, width = projected.get_output_shape(0)
    down, across, width = rows // size[0], columns // size[1], width // 3
    asking, known = (
        part(projected, 0, width, 3),
        _windows(part(projected, width, None, 3), down, across),
    )
    queries = _windows(_halved(asking) if shrinks else asking, down, across)
    seen = attend(*heads(queries, count), *heads(known, count, 2))
    size = (size[0] // 2, size[1] // 2) if shrinks else size
    seen = ops.transpose(reshape(seen, down, across, *size, width), [0, 2, 1, 3, 4])
    seen = reshape(seen, 1, down * size[0], across * size[1], width)
    _, rows, columns, _ = x.get_output_shape(0)
    x = x + graph.linear(part(part(seen, 0, rows, 1), 0, columns, 2), f"{at}.attn.proj")
    normed = graph.norm(x, f"{at}.layer_norm2")
    return x + graph.feed_forward(normed, f"{at}.mlp.proj_in", "erf", f"{at}.mlp.proj_out")


def _windows(x: Node, down: int, across: int) -> Node:
    """Cut a map into `down` x `across` windows: windows x tokens x channels."""
    _, rows, columns, width = x.get_output_shape(0)
    cut = reshape(x, down, rows // down, across, columns // across, width)
    return reshape(ops.transpose(cut, [0, 2, 1, 3, 4]), down * across, -1, width)


def _halved(x: Node) -> Node:
    """The greatest of each 2 x 2 cells."""
    _, rows, columns, width = x.get_output_shape(0)
    cells = reshape(x, rows // 2, 2, columns // 2, 2, width)
    return ops.unsqueeze(ops.reduce_max(cells, [1, 3]), 0)


def _folded(graph: Graph, x: Node, first: str, second: str) -> Node:
    """Two convolutions of 1 x 1 in a row are one."""
    inner, outer = (graph[f"{each}.weight"][..., 0, 0] for each in (first, second))
    return affine(x, outer @ inner, outer @ graph[f"{first}.bias"] + graph[f"{second}.bias"])
