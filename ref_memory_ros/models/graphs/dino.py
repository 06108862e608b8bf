"""DINOv2, in its small size."""

import numpy as np
from openvino import opset13 as ops

from ref_memory_ros.models.engines.graph import Graph, Node, attend, constant, heads, reshape
from ref_memory_ros.models.graphs.places import Size, stretched, within

PATCH = 14
_LAYERS, _HEADS, _WIDTH, _TRAINED_GRID = 12, 6, 384, 37


def tokens(graph: Graph, pixels: Node, *window: Node, whole: Size | None = None) -> list[Node]:
    """The token of each whole picture, and then one for each of its patches.

    Args:
        graph: The graph to draw on.
        pixels: N x 3 x height x width.
        *window: If those are a part of a larger picture, its rows and its columns of patches.
        whole: The width and height of that larger picture.
    """
    count, _, *size = pixels.get_output_shape(0)
    width, height = whole or size[::-1]
    places = graph["embeddings.position_embeddings"][0]
    trained = places[1:].reshape(_TRAINED_GRID, _TRAINED_GRID, _WIDTH)
    x = graph.patches(pixels, "embeddings.patch_embeddings.projection", PATCH)
    x = reshape(
        x + within(stretched(trained, height // PATCH, width // PATCH), window), 0, -1, _WIDTH
    )
    first = np.tile(graph["embeddings.cls_token"] + places[0], (count, 1, 1))
    x = ops.concat([constant(first), x], 1)
    for at in (f"encoder.layer.{layer}" for layer in range(_LAYERS)):
        names = (f"{at}.attention.attention.{each}" for each in ("query", "key", "value"))
        seen = attend(*heads(graph.linear(graph.norm(x, f"{at}.norm1"), *names), _HEADS, 3))
        gains = [graph[f"{at}.layer_scale{each}.lambda1"] for each in (1, 2)]
        x = x + graph.linear(seen, f"{at}.attention.output.dense", gain=gains[0])
        normed = graph.norm(x, f"{at}.norm2")
        x = x + graph.feed_forward(
            normed, f"{at}.mlp.fc1", "erf", f"{at}.mlp.fc2", gains[1], is_sparse=False
        )
    return [graph.norm(x, "layernorm")]
